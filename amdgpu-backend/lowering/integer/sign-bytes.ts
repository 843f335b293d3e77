// LLVM 22 loses track of the bytes that a signed shift or conversion fills with the sign, once bytes are taken out of its
// result or joined with others. It then makes a wrong `v_perm_b32`, or a wrong SDWA operand. So such a result is hidden.
import type { Instruction, Operand } from "../../../ptx-frontend/index.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import { int, type Value } from "../../llvm/ir/values.js";
import type { DefUse } from "../../mir/def-use.js";
import type { InstructionContext } from "../instruction-context.js";
import { variationOf } from "../per-function.js";

/** With more uses to follow than this, the result is hidden unseen. */
const MOST_USES = 64;

const below = (bits: number): bigint => (1n << BigInt(bits)) - 1n;

/** A result whose bits from `width` on are copies of its sign. Only whole bytes mislead LLVM. */
export function signExtended({ ir, fn, instruction }: InstructionContext, value: Value, width: number): Value {
  const [result] = instruction.destinations;
  if (width < 0 || width % 8 !== 0 || width % 32 === 0 || result?.kind !== "register" || width >= result.type.bits)
    return value;
  if (value.constant !== undefined || !isTakenApart(fn.mir.defUse, result, ~below(width))) return value;
  // A conversion's register may be wider than its result.
  const whole = ir.resize(value, int(result.type.bits), instruction.mnemonic.destinations[0]?.type?.kind === "signed");
  // An opaque value would take a uniform one out of the scalar unit, with all that is computed from it.
  const isScalar = value.type.bits >= 32 && !variationOf(fn).mayVary(result);
  return isScalar ? ir.add(whole, ir.opaqueZero(whole.type)) : ir.opaque(whole);
}

function isTakenApart(defUse: DefUse, result: Operand, signBits: bigint): boolean {
  const pending: [Operand | undefined, bigint][] = [[result, signBits]];
  let uses = 0;
  for (const [holder, bits] of pending) {
    if (holder?.kind !== "register") return true;
    for (const { statement } of defUse.usesOf(holder)) {
      if (statement.kind !== "instruction" || ++uses > MOST_USES) return true;
      const passed = signBitsAfter(statement, bits);
      if (passed === undefined) return true;
      if (passed !== 0n) pending.push([statement.destinations[0], passed]);
    }
  }
  return false;
}

/** Which bits of its result are still those copies. Undefined if it may cut them off or join them with other bytes. */
function signBitsAfter({ mnemonic, sources, destinations }: Instruction, before: bigint): bigint | undefined {
  const { opcode, modifiers } = mnemonic;
  if (!modifiers.type || (opcode !== "st" && sources.some(({ kind }) => kind === "vector"))) return undefined;
  const type = typeNamed(modifiers.type);
  const bits = before & below(type.bits);
  const constant = sources[1]?.kind === "integer" ? sources[1].value : undefined;
  if (bits === 0n) return 0n;
  switch (opcode) {
    case "and":
      return constant !== undefined && (bits & constant) === 0n ? 0n : undefined;
    case "shl":
      return constant === undefined ? 0n : (bits << (constant & 63n)) & below(type.bits);
    case "shr":
      return type.kind === "signed" ? bits | (bits >> ((constant ?? 0n) & 63n)) : undefined;
    case "cvt": {
      if (type.kind !== "signed" && type.bits < 32) return undefined;
      const [to, [result]] = [typeNamed(modifiers.to), destinations];
      if (to.kind === "float") return 0n;
      const fitsRegister = result?.kind === "register" && result.type.bits === to.bits;
      return fitsRegister ? before : undefined;
    }
    case "mov":
    case "selp":
    case "min":
    case "max":
      return type.kind === "unsigned" && type.bits < 32 ? undefined : bits;
    case "add":
    case "sub":
    case "mul":
    case "mad":
    case "setp":
    case "dp4a":
      return type.kind === "signed" || type.bits >= 32 ? 0n : undefined;
    case "ld":
      return 0n;
    case "st":
      return type.bits >= 32 ? 0n : undefined;
    default:
      return undefined;
  }
}
