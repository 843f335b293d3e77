// Which values and branches are the same for all the threads of a warp or of a block, whenever those run them together.
// A value varies unless it is proved not to. This is an optimistic fixed point over SSA, as in Coutinho and others,
// "Divergence Analysis and Optimizations", and it looks only at what a question depends on.
import { encodeConstant } from "../../ptx-frontend/constants.js";
import type { Instruction, Operand, Variable } from "../../ptx-frontend/index.js";
import warp from "../../ptx-frontend/instructions/warp.js";
import type { PtxType } from "../../ptx-frontend/types.js";
import type { Point } from "../mir/cfg.js";
import { Block, conditionsOf, endOf, Loop } from "../mir/cfg.js";
import type { Definition } from "../mir/def-use.js";
import { loopsAround, loopsLeft } from "../mir/loops.js";
import { applyBitRule } from "./bit-rules.js";
import type { ControlDependence } from "./control-dependence.js";
import * as known from "./known-bits.js";
import { type Bits, UNIFORM, VARYING } from "./known-bits.js";
import { specialBits, type Threads } from "./special-bits.js";
import { type Phi, type Ssa, type SsaValue } from "./ssa.js";

/** A block stands for its branch, and a loop for the iteration in which a thread leaves it. */
type Subject = SsaValue | Block | Loop;

/** Undefined until something is known: a value in a loop starts from what enters the loop. */
type Estimate = Bits | undefined;

const ZERO = known.fixed(0n);
/** The last operand of `shfl.idx` for a whole warp, in the bits that count. */
const [WHOLE_WARP_BOUNDS, BOUNDS_MASK] = [0x1fn, 0x1f1fn];

export class Uniformity {
  private readonly estimates = new Map<Subject, Estimate>();
  private readonly readers = new Map<Subject, Set<Subject>>();
  private readonly pending: Subject[] = [];
  private current: Subject | undefined;

  constructor(
    private readonly kernel: { readonly ssa: Ssa; readonly control: ControlDependence },
    private readonly threads: Threads,
    /** Whether threads may run it at different times, or with different partners. Then only their operands count. */
    readonly isOutOfStep: (definition: Definition) => boolean,
  ) {}

  diverges(branch: Block): boolean {
    return this.settle(() => this.use(branch)).varying !== 0n;
  }

  bitsOf(operand: Operand, point: Point): Bits {
    return this.settle(() => this.read(operand, point));
  }

  private get ssa(): Ssa {
    return this.kernel.ssa;
  }

  private settle(ask: () => Estimate): Bits {
    for (;;) {
      this.current = undefined;
      const answer = ask();
      if (this.pending.length === 0) return answer ?? VARYING;
      while ((this.current = this.pending.pop())) this.update(this.current);
    }
  }

  private update(subject: Subject): void {
    const [before, found] = [this.estimates.get(subject), this.evaluate(subject)];
    const after = before && found ? known.either(before, found) : found;
    if (!after || (before && known.areEqual(before, after))) return;
    const isCarried = "kind" in subject && subject.kind === "phi" && subject.block.loop?.header === subject.block;
    this.estimates.set(subject, before && isCarried ? known.widened(before, after) : after);
    for (const reader of this.readers.get(subject) ?? []) this.pending.push(reader);
  }

  /** Notes that the subject at hand depends on another. */
  private use(subject: Subject): Estimate {
    let readers = this.readers.get(subject);
    if (!readers) {
      this.readers.set(subject, (readers = new Set()));
      this.pending.push(subject);
    }
    if (this.current) readers.add(this.current);
    return this.estimates.get(subject);
  }

  private anyDiverges(subjects: readonly (Block | Loop)[]): boolean {
    return subjects.some((subject) => this.use(subject)?.varying);
  }

  private evaluate(subject: Subject): Estimate {
    if (subject instanceof Block)
      return uniformIfAll(conditionsOf(subject).map((each) => this.read(each, endOf(subject))));
    if (!(subject instanceof Loop)) return subject.kind === "phi" ? this.ofPhi(subject) : this.ofDefinition(subject);
    return !subject.isReducible || this.anyDiverges(this.kernel.control.exitBranchesOf(subject)) ? VARYING : UNIFORM;
  }

  /** After a loop that threads leave at different times, each has the value of its own last iteration. */
  private seenFrom(block: Block, value: SsaValue | undefined): Estimate {
    if (!value) return ZERO;
    const bits = this.use(value);
    return bits && this.anyDiverges(loopsLeft(value.block, block)) ? known.diverged(bits) : bits;
  }

  private ofPhi(phi: Phi): Estimate {
    const { block } = phi;
    const values = this.ssa.incomingOf(phi);
    const incoming = values.flatMap((value) => this.seenFrom(block, value) ?? []);
    if (incoming.length === 0) return undefined;
    const bits = incoming.reduce(known.either);
    const choosers = this.kernel.control.choosersAmong(block, values);
    const isTangled = loopsAround(block).some(({ isReducible }) => !isReducible);
    return isTangled || this.anyDiverges(choosers) ? known.diverged(bits) : bits;
  }

  private ofDefinition(definition: Definition): Estimate {
    const { statement, location } = definition;
    const result = this.resultOf(definition);
    const written = result && location.kind === "register" ? known.fit(result, location.type.bits) : result;
    if (!statement.guard) return written;
    const [guard, before] = [this.read(statement.guard, definition), this.read(location, definition)];
    if (!written || !guard || !before) return undefined;
    return guard.varying ? known.diverged(known.either(written, before)) : known.either(written, before);
  }

  private resultOf(definition: Definition): Estimate {
    const { ssa } = this;
    const { statement, location } = definition;
    const copied = ssa.copiedBy(definition);
    if (copied?.kind === "integer" && location.kind === "register")
      return this.readAs(copied, location.type, definition);
    if (copied) return this.read(copied, definition);
    const readAll = (operands: readonly (Operand | Variable)[]): Estimate =>
      uniformIfAll(operands.map((operand) => this.read(operand, definition)));
    if (statement.kind === "copy") return readAll([ssa.followed(statement.from) ?? statement.from]);
    if (statement.kind !== "instruction") return VARYING;
    const parameter = ssa.parameterOf(statement);
    if (parameter) return readAll([parameter, ...statement.sources.slice(1), ...indexOf(statement.sources[0])]);

    const { form, properties } = statement.mnemonic;
    const dependsOnOthers =
      properties.result !== "lanewise" || properties.reads === "weakly" || properties.reads === "coherently";
    if (location.kind === "variable" || (dependsOnOthers && this.isOutOfStep(definition))) return VARYING;
    if (properties.result === "lanewise") return this.ofLanewise(statement, definition);
    if (properties.isBarrier)
      return statement.sources[1]?.kind === "sink" || this.threads.scope === "warp" ? UNIFORM : VARYING;
    // CUTLASS broadcasts what its whole block has in common, to tell NVIDIA's compiler that it is uniform.
    const isBroadcast = warp.shfl.includes(form) && statement.mnemonic.modifiers.mode === "idx";
    if (this.threads.scope === "block")
      return isBroadcast && location === statement.destinations[0] ? readAll(statement.sources.slice(0, 1)) : VARYING;
    // Lanes with other masks take part in other collectives.
    const masks = properties.convergence === "masked" ? statement.sources.slice(-1) : [];
    if (properties.result === "common") return readAll(masks);
    return warp.shfl.includes(form) ? this.ofShuffle(statement, definition) : VARYING;
  }

  private ofLanewise({ mnemonic, sources }: Instruction, point: Point): Estimate {
    const operands = sources.map((source, index) => this.readAs(source, mnemonic.sources[index]?.type, point));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const result = applyBitRule(mnemonic, operands);
    const type = mnemonic.destinations[0]?.type;
    return result && type ? known.fit(result, type.bits, type.kind === "signed") : uniformIfAll(operands);
  }

  /** Uniform if all lanes read the same lane of the whole warp. */
  private ofShuffle({ mnemonic, sources: [, lane, bounds] }: Instruction, point: Point): Estimate {
    if (mnemonic.modifiers.mode !== "idx" || !lane || !bounds) return VARYING;
    const [chosen, limits] = [this.read(lane, point), this.read(bounds, point)];
    if (!chosen || !limits) return undefined;
    const spansWarp = known.valueOf(known.and(limits, known.fixed(BOUNDS_MASK))) === WHOLE_WARP_BOUNDS;
    return spansWarp && chosen.varying === 0n ? UNIFORM : VARYING;
  }

  private readAs(operand: Operand, type: PtxType | undefined, point: Point): Estimate {
    const bits = this.read(operand, point);
    if (!bits || !type || operand.kind === "vector" || operand.kind === "image") return bits;
    const value = operand.kind === "integer" ? encodeConstant(operand, type) : undefined;
    return known.fit(value === undefined ? bits : known.fixed(value), type.bits, type.kind === "signed");
  }

  private read(operand: Operand | Variable, point: Point): Estimate {
    const readAll = (parts: readonly (Operand | undefined)[]): Estimate =>
      uniformIfAll(parts.map((part) => (part ? this.read(part, point) : ZERO)));
    switch (operand.kind) {
      case "register":
      case "variable":
        return this.seenFrom(point.block, this.ssa.valueAt(operand, point));
      case "integer":
        return known.fixed(operand.value);
      case "sink":
        return ZERO;
      case "float":
        return UNIFORM;
      case "special":
        return specialBits(operand.name, operand.component, this.threads);
      case "symbol":
        return operand.symbol.kind === "variable" ? this.addressOf(operand.symbol) : UNIFORM;
      case "address": {
        const { base, element } = operand;
        if (base?.kind !== "variable") return readAll([base, element?.index]);
        return uniformIfAll([this.addressOf(base), readAll([element?.index])]);
      }
      case "image": {
        const handles = [operand.image, operand.sampler].filter((each) => each?.kind === "register");
        return readAll([...handles, ...operand.coordinates]);
      }
      case "vector":
        return readAll(operand.elements);
      default:
        return readAll([operand.operand]);
    }
  }

  /** An address on the stack means other bytes in each thread. */
  private addressOf(variable: Variable): Bits {
    const isOnStack =
      variable.space === "local" || (variable.space === "param" && !this.ssa.kernel.params.includes(variable));
    return isOnStack ? VARYING : UNIFORM;
  }
}

function indexOf(address: Operand | undefined): Operand[] {
  return address?.kind === "address" && address.element?.index ? [address.element.index] : [];
}

/** One operand that varies settles it, even before the others are known. */
function uniformIfAll(operands: readonly Estimate[]): Estimate {
  if (operands.some((operand) => operand?.varying)) return VARYING;
  return operands.includes(undefined) ? undefined : UNIFORM;
}
