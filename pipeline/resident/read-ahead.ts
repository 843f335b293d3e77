// Work that will probably be wanted, done meanwhile by workers of its own at the lowest priority. Being a guess, it may
// fail or be forgotten without harm.
import { setTimeout } from "node:timers/promises";
import { LRUCache } from "lru-cache";

interface Started<Result> {
  readonly since: number;
  readonly result: Promise<Result>;
}

const MOST_KEPT = 256;

export class ReadAhead<Result> {
  /** The latest guesses are the best, so when there are too many the oldest go. */
  private readonly queued = new LRUCache<string, () => Promise<Result>>({ max: MOST_KEPT });
  private readonly started = new LRUCache<string, Started<Result>>({ max: MOST_KEPT });
  private running = 0;

  /** `width` pieces of work run at once, and with 0 none ever does. */
  constructor(private readonly width: number) {}

  get isBusy(): boolean {
    return this.running > 0;
  }

  add(id: string, work: () => Promise<Result>): void {
    if (!this.started.has(id) && !this.queued.has(id)) this.queued.set(id, work);
    this.startNext();
  }

  /**
   * The result, which is now wanted. A priority cannot be raised again, so work that has not ended `patienceMs` after
   * its start may be starved. `now` then races it.
   */
  async take(id: string, patienceMs: number, now: () => Promise<Result>): Promise<Result> {
    this.queued.delete(id);
    const started = this.started.get(id);
    if (!started) return now();
    const overdue = setTimeout(Math.max(0, started.since + patienceMs - performance.now()), undefined, { ref: false });
    const inTime = await Promise.race([started.result.catch(() => undefined), overdue]);
    if (inTime !== undefined) return inTime;
    const hedge = now();
    return Promise.race([hedge, started.result.catch(() => hedge)]);
  }

  private startNext(): void {
    const [id] = this.queued.rkeys();
    const work = this.running < this.width && id !== undefined && this.queued.pop();
    if (!work) return;
    this.running++;
    const result = work();
    this.started.set(id, { since: performance.now(), result });
    const next = (): void => {
      this.running--;
      this.startNext();
    };
    result.then(next, next);
  }
}
