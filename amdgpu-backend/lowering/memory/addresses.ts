// Addresses are integers in PTX. They become pointers only at an access, in the space that the access names.
import type { Address, Register, Variable } from "../../../ptx-frontend/index.js";
import { quote } from "../../../ptx-frontend/source.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { array, constant, i32, i64, int, POINTERS, type Type, type Value } from "../../llvm/ir/values.js";
import { segmentLayouts, segmentOf } from "../abi/layout.js";
import type { FunctionContext } from "../function-context.js";
import { FRAME_ADDRESS, wordOfFrame } from "./small-frame.js";

const KERNARG_ADDRESS = 40;

export function toPointer(ir: Builder, address: Value, type: Type): Value {
  return ir.asPointer(ir.resize(address, int(type.bits)), type);
}

export function toInteger(ir: Builder, pointer: Value, type: Type): Value {
  return ir.resize(ir.cast("ptrtoint", pointer, int(pointer.type.bits)), type);
}

/**
 * In a function that is really called, LLVM 22 works a frame's address out just before the scalar instruction that uses
 * it, and so spoils the condition of a select or the carry of a sum. This hides from it where such an address comes from.
 */
function hideFrame({ ir, plan, source }: FunctionContext, pointer: Value): Value {
  if (pointer.type !== POINTERS.local || source.isKernel || !plan.graph.hasRealCalls) return pointer;
  return toPointer(ir, ir.opaque(toInteger(ir, pointer, i32)), POINTERS.local);
}

/** An address that PTX may compute with. */
export function addressOf(fn: FunctionContext, pointer: Value, type: Type): Value {
  return toInteger(fn.ir, hideFrame(fn, pointer), type);
}

/** The same for a pointer into a variable. */
export function addressInVariable(fn: FunctionContext, variable: Variable, pointer: Value, type: Type): Value {
  if (variable !== fn.plan.smallFrame) return addressOf(fn, pointer, type);
  const { ir } = fn;
  const start = variablePointer(fn, variable);
  if (pointer === start) return constant(type, FRAME_ADDRESS);
  return ir.add(ir.sub(toInteger(ir, pointer, type), toInteger(ir, start, type)), FRAME_ADDRESS);
}

export function sharedPointer(ir: Builder, offset: number): Value {
  return toPointer(ir, constant(i32, offset), POINTERS.shared);
}

/** `space` is a modifier as written, or absent for the generic space. A cluster is one block, so its window is too. */
export function pointerType(fn: FunctionContext, space: string | undefined): Type {
  if (space === undefined) return POINTERS.generic;
  if (space.startsWith("shared")) return POINTERS.shared;
  if (!space.startsWith("param")) return POINTERS[space as "global" | "const" | "local"];
  // The parameters of a device function are on its stack.
  return space === "param::entry" || (space === "param" && fn.source.isKernel) ? POINTERS.const : POINTERS.local;
}

export function variablePointer(fn: FunctionContext, variable: Variable): Value {
  const { ir, plan } = fn;
  if (variable.space === "shared") return sharedPointer(ir, plan.shared.offsets.get(variable) ?? 0);
  if (variable.space === "global" || variable.space === "const") return inSegment(fn, variable);
  let pointer = fn.variables.get(variable);
  if (!pointer) {
    pointer = ir.alloca(array(i32, Math.ceil(variable.size / 4)), Math.max(variable.align, 4));
    fn.variables.set(variable, pointer);
  }
  return pointer;
}

/** Only a kernel is handed their address. A callee reads it from HSA's dispatch packet. */
export function kernelArguments({ ir, source }: FunctionContext): Value {
  if (source.isKernel) return ir.intrinsic(POINTERS.const, "amdgcn.kernarg.segment.ptr");
  return ir.load(POINTERS.const, ir.offset(ir.intrinsic(POINTERS.const, "amdgcn.dispatch.ptr"), KERNARG_ADDRESS));
}

/** Whether a register has only the low bits of an address, as under Clang's `-fcuda-short-ptr`. */
export function isShortAddress({ mir }: FunctionContext, register: Register): boolean {
  if (register.type.bits < 64) return true;
  const statement = mir.defUse.isWrittenOnce(register) ? mir.defUse.definitionsOf(register)[0]?.statement : undefined;
  const source = statement?.kind === "instruction" && statement.mnemonic.opcode === "cvt" && statement.sources[0];
  return Boolean(source && source.kind === "register" && source.type.bits < 64);
}

/** The low bits of a constant's or parameter's address tell how far it is from the first one. */
export function fromShortAddress(fn: FunctionContext, address: Value, space: string | undefined): Value {
  const { ir, plan } = fn;
  const first = plan.kernel.module.variables.find((each) => each.space === "const");
  const start = space === "const" && first ? variablePointer(fn, first) : kernelArguments(fn);
  const low = address.type === i64 ? ir.resize(address, i32) : address;
  const distance = ir.sub(low, toInteger(ir, start, low.type));
  return ir.offset(start, ir.resize(distance, i64, low.type === i32));
}

export function operandPointer(
  fn: FunctionContext,
  { base, offset, element }: Address,
  space: string | undefined,
): Value {
  const { ir } = fn;
  const type = pointerType(fn, space);
  if (!base) return toPointer(ir, constant(int(type.bits), offset), type);
  if (base.kind === "register") {
    const address = fn.read(base, int(base.type.bits));
    const frame = space === "local" && fn.plan.smallFrame;
    if (frame) return wordOfFrame(ir, variablePointer(fn, frame), ir.add(ir.resize(address, i32), offset));
    const isShort = type === POINTERS.const && isShortAddress(fn, base);
    return ir.offset(isShort ? fromShortAddress(fn, address, space) : toPointer(ir, address, type), offset);
  }
  // LLVM may merge two accesses into one whose address it selects. Parameters must stay fit for registers.
  const start = variablePointer(fn, base);
  let pointer = ir.offset(base.space === "local" ? hideFrame(fn, start) : start, offset);
  if (element?.index) {
    const { bits, kind } = element.index.type;
    const index = ir.resize(fn.read(element.index, int(bits)), int(pointer.type.bits), kind === "signed");
    pointer = ir.offset(pointer, ir.mul(index, element.size));
  }
  if (space === undefined) return ir.cast("addrspacecast", pointer, type);
  if (space.startsWith(base.space)) return pointer;
  // A device function may name its parameters as local.
  if (space === "local" && pointer.type === type) return pointer;
  throw fn.error("type-error", `${quote(base.name)} is not in the .${space} space`);
}

function inSegment(fn: FunctionContext, variable: Variable): Value {
  const { ir, environment, plan } = fn;
  const segment = segmentOf(variable);
  const offset = segmentLayouts(plan.kernel.module)[segment].offsets.get(variable);
  if (offset === undefined) {
    const remedy = "use a build of the application in which this variable is linked into the module";
    throw fn.error("undefined-symbol", `a use of ${quote(variable.name)}, which is not defined`, remedy);
  }
  const pointer = ir.offset(environment.address(ir, segment), offset);
  return ir.cast("addrspacecast", pointer, pointerType(fn, variable.space));
}
