// The loop that a region runs in. In each round every lane that can runs from where it left off to its next yield, and
// then the lanes whose partners have all come run their meeting.
import type { Instruction, Label, Operand, Register } from "../../ptx-frontend/index.js";
import { newLabel, newRegister, not, type Listing } from "./listing.js";
import { maskOf, roleOf } from "./roles.js";

/** A lane's state. Those from FIRST_WAIT up are the things that it may wait at. */
const [RUNNING, LINGERING, LEFT, GATHERING, FIRST_WAIT] = [0, 1, 2, 3, 4];
/** How many rounds lanes linger after the last one has joined them. Inside a critical section, these are wasted. */
const PATIENCE = 4;

export class Dispatcher {
  private readonly state = newRegister("u32");
  /** The number of the label, in the region or after it, at which a lane goes on. */
  private readonly position = newRegister("u32");
  private readonly start = newLabel();
  private readonly roundEnd = newLabel();
  private readonly resumptions = new Map<Label, number>();
  private readonly exits = new Map<Label, number>();
  private readonly waits = new Map<Instruction, number>();
  private readonly roundsLingered = newRegister("u32");
  private lingers = false;
  private gathers = false;

  constructor(private readonly code: Listing) {}

  enter(label: Label): void {
    this.stop(RUNNING, numberOf(this.resumptions, label), this.start);
  }

  leave(label: Label): void {
    this.stop(LEFT, numberOf(this.exits, label));
  }

  yieldTo(label: Label): void {
    this.stop(RUNNING, numberOf(this.resumptions, label));
  }

  /** A yield at which the lanes that a lock lets through one by one fall into step again. */
  lingerAt(label: Label): void {
    this.lingers = true;
    this.code.copy(this.roundsLingered, 0);
    this.stop(LINGERING, numberOf(this.resumptions, label));
  }

  /** Goes on once `shared` has run for this lane. */
  waitAt(shared: Instruction): void {
    this.pause(FIRST_WAIT + numberOf(this.waits, shared));
  }

  /** Goes on once no other lane of the warp can. */
  gather(): void {
    this.gathers = true;
    this.pause(GATHERING);
  }

  /**
   * LLVM neither copies nor moves a convergent instruction, and a round starts and ends with one. So it cannot thread a
   * yield straight to its resumption, or give the loop a second back edge; and lanes join before that edge.
   */
  writeLoop(): void {
    const { code } = this;
    code.keep(this.start);
    code.emit("bar.warp.sync", -1);
    code.jump(this.roundEnd, not(this.isIn(RUNNING)));
    this.goOn(this.resumptions);

    code.keep(this.roundEnd);
    const staying = this.lanesWhere(not(this.isIn(LEFT)));
    for (const [shared, index] of this.waits) {
      const isWaiting = this.isIn(FIRST_WAIT + index);
      const isReady =
        roleOf(shared) === "barrier" ? this.hasWaveCome(isWaiting) : this.haveMembersCome(isWaiting, shared, staying);
      this.release(isWaiting, isReady, shared);
    }
    if (this.lingers) this.releaseLingering();
    if (this.gathers) {
      const mayGoOn = code.compute("pred", "setp.le.u32", this.state, LINGERING);
      this.release(this.isIn(GATHERING), this.isEmpty(this.lanesWhere(mayGoOn)));
    }
    code.jump(this.start, this.anyInWave(not(this.isIn(LEFT))));
    this.goOn(this.exits);
  }

  private stop(state: number, position: number, next = this.roundEnd): void {
    this.code.copy(this.state, state);
    this.code.copy(this.position, position);
    this.code.jump(next);
  }

  private pause(state: number): void {
    const label = newLabel();
    this.stop(state, numberOf(this.resumptions, label));
    this.code.keep(label);
  }

  private goOn(labels: ReadonlyMap<Label, number>): void {
    const { code } = this;
    for (const [label, index] of labels) {
      const isLast = index === labels.size - 1;
      code.jump(label, isLast ? undefined : code.compute("pred", "setp.eq.u32", this.position, index));
    }
    if (labels.size === 0) code.keep({ kind: "ret", at: 0, guard: undefined });
  }

  private release(isWaiting: Operand, isReady: Operand, shared?: Instruction): void {
    const { code } = this;
    code.when(code.compute("pred", "and.pred", isWaiting, isReady), () => {
      if (shared) code.keep(shared);
      code.copy(this.state, RUNNING);
    });
  }

  private releaseLingering(): void {
    const { code, roundsLingered } = this;
    const isLingering = this.isIn(LINGERING);
    const isPatient = code.compute("pred", "setp.lt.and.u32", roundsLingered, PATIENCE, isLingering);
    code.emit("add.u32", roundsLingered, roundsLingered, 1);
    this.release(
      isLingering,
      not(code.compute("pred", "and.pred", this.anyInWave(this.isIn(RUNNING)), this.anyInWave(isPatient))),
    );
  }

  private hasWaveCome(isWaiting: Operand): Operand {
    const { code } = this;
    const isAccountedFor = code.compute("pred", "or.pred", isWaiting, this.isIn(LEFT));
    return not(this.anyInWave(not(isAccountedFor)));
  }

  /** A member that waits under another mask has not come yet. */
  private haveMembersCome(isWaiting: Operand, shared: Instruction, staying: Register): Operand {
    const { code } = this;
    const mask = maskOf(shared);
    const peers = this.lanesWhere(isWaiting);
    if (mask.kind === "register") code.when(isWaiting, () => code.emit("match.any.sync.b32", peers, mask, -1));
    const members = code.compute("b32", "and.b32", staying, mask);
    return this.isEmpty(code.compute("b32", "and.b32", members, code.compute("b32", "not.b32", peers)));
  }

  private isIn(state: number): Register {
    return this.code.compute("pred", "setp.eq.u32", this.state, state);
  }

  private isEmpty(lanes: Register): Register {
    return this.code.compute("pred", "setp.eq.u32", lanes, 0);
  }

  private anyInWave(predicate: Operand): Register {
    return this.code.compute("pred", "wave.any", predicate);
  }

  private lanesWhere(predicate: Operand): Register {
    return this.code.compute("b32", "vote.ballot.b32", predicate);
  }
}

function numberOf<Key>(numbers: Map<Key, number>, key: Key): number {
  const number = numbers.get(key) ?? numbers.size;
  numbers.set(key, number);
  return number;
}
