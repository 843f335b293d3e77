// How near to zero an f32 can come without being zero. One that keeps clear of the subnormals needs no flushing, which
// holds for most steps of a polynomial. Triton takes its maths functions with `.ftz`, and compiles all else without.
import { encodeConstant } from "../../ptx-frontend/constants.js";
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { MirFunction } from "../mir/function.js";
import { forEachRegister, isLiteral } from "../mir/operands.js";
import type { Operation } from "../mir/statements.js";

/** A finite value other than zero is at least 2 to the power `exponent` in size. */
interface Gap {
  readonly exponent: number;
  readonly mayBeZero: boolean;
}

const [LEAST_NORMAL, LEAST_SUBNORMAL, LEAST_HALF] = [-126, -149, -24];
/** The significant bits of an exact product. */
const PRODUCT_BITS = 48;
/** In instructions. */
const FARTHEST = 32;

const atLeast = (exponent: number): Gap => ({ exponent, mayBeZero: true });
const UNKNOWN = atLeast(LEAST_SUBNORMAL);
const flushed = (gap: Gap): Gap => (gap.exponent < LEAST_NORMAL ? atLeast(LEAST_NORMAL) : gap);

export class Gaps {
  /** Each holds for all the writes of its register. */
  private readonly known = new Map<Register, Gap>();

  constructor(private readonly fn: MirFunction) {
    for (const param of fn.source.params) forEachRegister(param, (register) => this.known.set(register, UNKNOWN));
  }

  isNeverSubnormal(operand: Operand): boolean {
    return this.of(operand, 0).exponent >= LEAST_NORMAL;
  }

  /** Whether that holds for its result even before `.ftz` is applied to it. */
  neverUnderflows(instruction: Instruction): boolean {
    return (this.ofArithmetic(instruction, 0) ?? UNKNOWN).exponent >= LEAST_NORMAL;
  }

  private of(operand: Operand | undefined, distance: number): Gap {
    if (operand?.kind === "negated") return this.of(operand.operand, distance);
    if (isLiteral(operand)) return ofBits(encodeConstant(operand, typeNamed("b32")));
    if (operand?.kind !== "register" || operand.type.bits !== 32 || distance > FARTHEST) return UNKNOWN;
    let gap = this.known.get(operand);
    if (gap) return gap;
    // For a loop that leads back here.
    this.known.set(operand, UNKNOWN);
    for (const { statement } of this.fn.defUse.definitionsOf(operand)) {
      const written = this.ofResult(statement, distance + 1);
      gap = gap ? either(gap, written) : written;
    }
    this.known.set(operand, (gap ??= UNKNOWN));
    return gap;
  }

  private ofResult(statement: Operation, distance: number): Gap {
    if (statement.kind !== "instruction") return UNKNOWN;
    const { opcode, modifiers, properties } = statement.mnemonic;
    const [a, b] = statement.sources;
    if (properties.isCopy) return this.of(a, distance);
    if (opcode === "selp") return either(this.of(a, distance), this.of(b, distance));
    if (opcode === "cvt" && modifiers.to === "f32") return ofConversion(modifiers.type);
    const gap = this.ofArithmetic(statement, distance);
    return gap && modifiers.ftz ? flushed(gap) : (gap ?? UNKNOWN);
  }

  /** Rounding takes no value below a power of two that it has reached. */
  private ofArithmetic({ mnemonic, sources }: Instruction, distance: number): Gap | undefined {
    const { type, ftz, sat, narrow } = mnemonic.modifiers;
    if (type !== "f32" || sat || narrow) return undefined;
    const source = (index: number): Gap => {
      const gap = this.of(sources[index], distance);
      return ftz ? flushed(gap) : gap;
    };
    switch (mnemonic.opcode) {
      case "abs":
      case "neg":
        return source(0);
      case "add":
      case "sub":
        return sum(source(0), source(1));
      case "mul":
        return atLeast(product(source(0), source(1)).exponent);
      case "fma":
        return sum(product(source(0), source(1)), source(2));
      default:
        return undefined;
    }
  }
}

function ofBits(bits: bigint | undefined): Gap {
  if (bits === undefined) return UNKNOWN;
  const magnitude = Number(bits) & 0x7fffffff;
  if (magnitude === 0) return atLeast(Infinity);
  const biased = magnitude >> 23;
  return biased === 0 ? UNKNOWN : { exponent: biased + LEAST_NORMAL - 1, mayBeZero: false };
}

function ofConversion(from: string | undefined): Gap {
  return from === "f16" ? atLeast(LEAST_HALF) : typeNamed(from).kind === "float" ? UNKNOWN : atLeast(0);
}

function either(a: Gap, b: Gap): Gap {
  return { exponent: Math.min(a.exponent, b.exponent), mayBeZero: a.mayBeZero || b.mayBeZero };
}

function product(a: Gap, b: Gap): Gap {
  return { exponent: a.exponent + b.exponent, mayBeZero: a.mayBeZero || b.mayBeZero };
}

/** To cancel a term, the other must be about as large. Their sum is then a multiple of the last bit of either. */
function sum(a: Gap, b: Gap): Gap {
  const boundBy = (term: Gap, other: Gap): number =>
    Math.min(term.exponent - PRODUCT_BITS, term.mayBeZero ? other.exponent : Infinity);
  return atLeast(Math.max(boundBy(a, b), boundBy(b, a)));
}
