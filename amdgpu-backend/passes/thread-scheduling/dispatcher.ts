// The loop that a region runs in. In each round every segment gets a turn, with the lanes that are ready for it.
// Between segments all the lanes of the region are active, so a vote there can tell who has come.
//
// Its exit is a vote of the wave, so it relies on nothing but the execution mask. Every lane that can run does so in
// each round, so none starves.
import type { Operand, Register } from "../../../ptx-frontend/index.js";
import { type MirBuilder, newLabel, newRegister, not } from "../../mir/builder.js";
import type { Rendezvous } from "./rendezvous.js";
import type { Segment, Wait } from "./segments.js";

/** A lane's state. From FIRST_RENDEZVOUS on, it is the one at which the lane waits; barriers come first. */
const [RUNNING, LINGERING, LEFT, FIRST_RENDEZVOUS] = [0, 1, 2, 3];
/** How many rounds lanes linger after the last one has joined them. Inside a critical section, these are wasted. */
const PATIENCE = 4;
/** How many rounds lanes wait at a bounded rendezvous: enough for a whole wave to pass through a lock one by one. */
const LONGEST_WAIT = 1024;
/** More segments than this are grouped, and a round skips the groups that no lane is in. */
const GROUP_SIZE = 8;

export class Dispatcher {
  /** The number of the segment, or of the exit after them, at which a lane goes on. */
  readonly position = newRegister("u32", "position");
  private readonly state = newRegister("u32", "state");
  private readonly lastPosition = newRegister("u32", "lastPosition");
  private readonly roundsLingered = newRegister("u32", "roundsLingered");
  private readonly states: ReadonlyMap<Rendezvous, number>;

  constructor(
    private readonly code: MirBuilder,
    private readonly segments: readonly Segment[],
  ) {
    const all = [...new Set(segments.flatMap(({ wait }) => (typeof wait === "object" ? wait : [])))];
    all.sort((a, b) => Number(b.isBarrier) - Number(a.isBarrier));
    this.states = new Map(all.map((rendezvous, index) => [rendezvous, FIRST_RENDEZVOUS + index]));
  }

  moveTo({ number, wait }: Segment): void {
    const { code } = this;
    code.copy(this.position, number);
    if (wait) code.copy(this.state, wait === "stragglers" ? LINGERING : this.stateOf(wait));
    if (wait === "stragglers" || wait?.isBounded) code.copy(this.roundsLingered, 0);
  }

  leaveBy(exit: number): void {
    this.code.copy(this.position, this.segments.length + exit);
    this.code.copy(this.state, LEFT);
  }

  /** Expects `position` to be set. `scratch` holds nothing yet, and is cleared so that it is not live before. */
  write(scratch: readonly Register[], writeSegment: (segment: Segment) => void): void {
    const { code } = this;
    const start = newLabel();
    code.emit("wave.join");
    code.copy(this.state, RUNNING);
    code.copy(this.lastPosition, -1);
    const operands = [...this.states.keys()].flatMap(({ registers }) => registers);
    for (const register of [...scratch, ...operands, this.roundsLingered]) code.copy(register, 0);
    code.keep(start);
    this.writeTurns(this.segments, writeSegment);
    this.breakDeadlock();
    code.jump(start, this.anyInWave(not(this.isIn(LEFT))));
  }

  private writeTurns(segments: readonly Segment[], writeSegment: (segment: Segment) => void): void {
    const { code, position } = this;
    if (segments.length > GROUP_SIZE) {
      let size = GROUP_SIZE;
      while (size * GROUP_SIZE < segments.length) size *= GROUP_SIZE;
      for (let first = 0; first < segments.length; first += size) {
        const group = segments.slice(first, first + size);
        const offset = code.compute("u32", "sub.u32", position, group[0]?.number ?? 0);
        const isInGroup = code.compute("pred", "setp.lt.u32", offset, group.length);
        code.when(this.anyInWave(isInGroup), () => this.writeTurns(group, writeSegment));
      }
      return;
    }
    for (const segment of segments) {
      if (segment.wait) this.release(segment.wait, this.readyFor(segment.wait, segment.number));
      const isDue = code.compute("pred", "setp.eq.and.u32", position, segment.number, this.isIn(RUNNING));
      code.when(isDue, () => writeSegment(segment));
    }
  }

  private readyFor(wait: Wait, number: number): Operand {
    const { code } = this;
    if (wait === "stragglers") return this.hasLingered(number);
    const isWaiting = this.isIn(this.stateOf(wait));
    const isAway = code.compute("pred", "setp.ne.and.u32", this.state, LEFT, not(isWaiting));
    if (wait.isBarrier) return this.both(isWaiting, not(this.anyInWave(isAway)));
    const isMissing = wait.mask.kind === "register" ? this.orUnderOtherMask(isAway, wait.mask) : isAway;
    const missing = code.compute("b32", "and.b32", this.lanesWhere(isMissing), wait.mask);
    const isComplete = code.compute("pred", "setp.eq.and.u32", missing, 0, isWaiting);
    return wait.isBounded ? code.compute("pred", "or.pred", isComplete, this.hasWaitedLong(isWaiting)) : isComplete;
  }

  private hasWaitedLong(isWaiting: Operand): Operand {
    const { code, roundsLingered } = this;
    code.emit("add.u32", roundsLingered, roundsLingered, code.compute("u32", "selp.u32", 1, 0, isWaiting));
    const isOverdue = code.compute("pred", "setp.gt.and.u32", roundsLingered, LONGEST_WAIT, isWaiting);
    return this.both(isWaiting, this.anyInWave(isOverdue));
  }

  /**
   * A member that waits under another mask has not come yet. Each lane compares its own with the next member's, in a
   * ring.
   */
  private orUnderOtherMask(isAway: Operand, mask: Register): Operand {
    const { code } = this;
    const isStaying = not(this.isIn(LEFT));
    const members = code.compute("b32", "and.b32", this.lanesWhere(isStaying), mask);
    const lower = code.compute("b32", "and.b32", members, { kind: "special", name: "%lanemask_lt" });
    const ring = code.compute("b32", "selp.b32", members, lower, code.compute("pred", "setp.eq.u32", lower, 0));
    const theirs = code.compute("b32", "shfl.idx.b32", mask, code.compute("u32", "bfind.u32", ring), 31);
    return code.compute("pred", "or.pred", isAway, code.compute("pred", "setp.ne.and.u32", theirs, mask, isStaying));
  }

  /** A lock lets lanes through one by one. So that each does not then run a loop alone, they wait there for a while. */
  private hasLingered(number: number): Operand {
    const { code, position, roundsLingered } = this;
    const isHere = code.compute("pred", "setp.eq.u32", position, number);
    const isPatient = code.compute("pred", "setp.lt.and.u32", roundsLingered, PATIENCE, isHere);
    code.emit("add.u32", roundsLingered, roundsLingered, code.compute("u32", "selp.u32", 1, 0, isHere));
    const mayGrow = this.both(
      this.anyInWave(isPatient),
      this.anyInWave(code.compute("pred", "setp.lt.u32", position, number)),
    );
    return this.both(isHere, not(mayGrow));
  }

  private release(wait: Wait, isReady: Operand): void {
    const { code, state } = this;
    const instruction = wait === "stragglers" ? undefined : wait.instruction;
    if (instruction) code.when(isReady, () => code.keep(instruction));
    code.emit("selp.u32", state, RUNNING, state, isReady);
  }

  /**
   * If a whole round has moved no lane of a warp, those at the earliest collective go on without the rest, as they
   * would in lockstep. That is right for one without a mask, and better than a hang for a mask that names too many
   * lanes.
   */
  private breakDeadlock(): void {
    const { code, state, position } = this;
    const ofWarps = [...this.states.keys()].filter(({ isBarrier }) => !isBarrier);
    if (!ofWarps[0]) return;
    const hasMoved = code.compute("pred", "setp.ne.u32", position, this.lastPosition);
    code.copy(this.lastPosition, position);
    const moving = this.lanesWhere(code.compute("pred", "setp.le.or.u32", state, LINGERING, hasMoved));
    const isStill = code.compute("pred", "setp.eq.u32", moving, 0);
    const isStuck = code.compute("pred", "setp.ge.and.u32", state, this.stateOf(ofWarps[0]), isStill);
    code.when(this.anyInWave(isStuck), () => {
      const earliest = code.compute(
        "u32",
        "redux.sync.min.u32",
        code.compute("u32", "selp.u32", position, -1, isStuck),
        -1,
      );
      const isChosen = code.compute("pred", "setp.eq.and.u32", position, earliest, isStuck);
      for (const wait of ofWarps.filter(({ instruction }) => instruction))
        this.release(wait, this.both(isChosen, this.isIn(this.stateOf(wait))));
      code.emit("selp.u32", state, RUNNING, state, isChosen);
    });
  }

  private stateOf(rendezvous: Rendezvous): number {
    return this.states.get(rendezvous) as number;
  }

  private isIn(state: number): Register {
    return this.code.compute("pred", "setp.eq.u32", this.state, state);
  }

  private both(a: Operand, b: Operand): Register {
    return this.code.compute("pred", "and.pred", a, b);
  }

  private anyInWave(predicate: Operand): Register {
    return this.code.compute("pred", "wave.any", predicate);
  }

  private lanesWhere(predicate: Operand): Register {
    return this.code.compute("b32", "vote.ballot.b32", predicate);
  }
}
