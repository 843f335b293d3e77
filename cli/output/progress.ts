// Shows progress on standard error: a bar on a terminal, and an occasional plain line in a pipe.
import type { ProgressEvent } from "../../pipeline/options.js";
import { counted, formatSeconds } from "../../support/quantities.js";
import { formatLines } from "./format.js";

type PhaseProgress = Exclude<ProgressEvent, { type: "note" }>;

const PHASES = { scan: ["Scanning", "file"], read: ["Reading", "module"], compile: ["Compiling", "kernel"] } as const;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 5000;
const BAR_WIDTH = 30;
/** Room for the longest usual text, so that the bar keeps its width as the figures change. */
const TEXT_WIDTH = 56;
const ERASE_LINE = "\r\x1b[K";

export class ProgressDisplay {
  private readonly isTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  /** Keeps the clock moving through a long batch. */
  private readonly ticker = setInterval(() => this.refresh(), 1000).unref();
  private step?: PhaseProgress;
  private phaseStart = 0;
  private stepTime = 0;
  private shownTime = performance.now();
  private barShown = false;

  constructor(private readonly quiet: boolean) {}

  readonly onProgress = (event: ProgressEvent): void => {
    if (event.type === "note") this.print(`note: ${event.message}`);
    else this.advance(event);
  };

  close(): void {
    clearInterval(this.ticker);
    this.step = undefined;
    this.eraseBar();
  }

  private advance(event: PhaseProgress): void {
    this.stepTime = performance.now();
    if (event.type !== this.step?.type) this.phaseStart = this.stepTime;
    this.step = event;
    if (event.type === "compile" && event.done === 0 && !this.isTerminal) {
      this.print(`Compiling ${counted(event.total, "kernel")}`);
    }
    this.refresh();
  }

  private print(line: string): void {
    if (this.quiet) return;
    this.eraseBar();
    process.stderr.write(formatLines([line]));
  }

  private refresh(): void {
    const now = performance.now();
    if (this.quiet || !this.step || now - this.shownTime < (this.isTerminal ? REDRAW_MS : PLAIN_LINE_MS)) return;
    this.shownTime = now;
    const { type, done, total, fraction } = this.step;
    const [verb, noun] = PHASES[type];
    const figures = `${Math.floor(fraction * 100)}% ${done}/${counted(total, noun)}${this.timeLeft(this.step, now)}`;
    if (this.isTerminal) this.drawBar(verb, fraction, figures);
    else this.print(`${verb}: ${figures}`);
  }

  private drawBar(verb: string, fraction: number, figures: string): void {
    // A line that wraps could not be erased.
    const columns = (process.stderr.columns || 80) - 1;
    const width = Math.max(0, Math.min(BAR_WIDTH, columns - TEXT_WIDTH));
    const bar = width > 0 ? `[${"=".repeat(Math.round(fraction * width)).padEnd(width)}] ` : "";
    process.stderr.write(ERASE_LINE + `${verb} ${bar}${figures}`.slice(0, columns));
    this.barShown = true;
  }

  private timeLeft({ fraction }: PhaseProgress, now: number): string {
    const measured = this.stepTime - this.phaseStart;
    if (fraction === 0 || fraction === 1 || measured < 500) return "";
    const end = this.phaseStart + measured / fraction;
    return `, ${formatSeconds(Math.max(1, (end - now) / 1000))} left`;
  }

  private eraseBar(): void {
    if (this.barShown) process.stderr.write(ERASE_LINE);
    this.barShown = false;
  }
}
