import { elementsOf } from "../../../ptx-frontend/ast.js";
import type { Operand } from "../../../ptx-frontend/index.js";
import move from "../../../ptx-frontend/instructions/move.js";
import { FALSE, i1, i16, i32, i64, int, POINTERS, poison, type Value, vector } from "../../llvm/ir/values.js";
import { MOVE_FORMS } from "../../mir/instructions.js";
import { isGlobalLoad } from "../../mir/hoisting.js";
import { parameterLayout } from "../abi/layout.js";
import { select } from "../float/held-literals.js";
import type { InstructionContext } from "../instruction-context.js";
import {
  fromShortAddress,
  isShortAddress,
  kernelArguments,
  pointerType,
  toInteger,
  toPointer,
  variablePointer,
} from "../memory/addresses.js";
import { allocate, arenaOf } from "../memory/alloca.js";
import { IN_EITHER_MODE, lowering } from "../rules.js";
import { reconverge } from "../warp/lanes.js";

/** Global, constant and kernel-parameter addresses are generic as they are; only these two have a window. */
function windowOf({ fn, modifiers }: InstructionContext): "shared" | "local" | undefined {
  const type = pointerType(fn, modifiers.space === "param" ? "param::entry" : modifiers.space);
  return type === POINTERS.shared ? "shared" : type === POINTERS.local ? "local" : undefined;
}

function isInSpace(context: InstructionContext): Value {
  const { ir, fn, modifiers } = context;
  const a = ir.resize(context.a, i64);
  const isIn = (space: string): Value => ir.intrinsic(i1, `amdgcn.is.${space}`, toPointer(ir, a, POINTERS.generic));
  const isWithin = (start: Value, size: number): Value => ir.icmp("ult", ir.sub(a, toInteger(ir, start, i64)), size);
  const window = windowOf(context);
  if (window) return isIn(window === "shared" ? "shared" : "private");
  if (modifiers.space === "global") return ir.not(ir.or(isIn("shared"), isIn("private")));
  if (modifiers.space === "const") {
    const constants = fn.plan.kernel.module.variables.filter(({ space }) => space === "const");
    const tests = constants.map((variable) => isWithin(variablePointer(fn, variable), variable.size));
    return tests.reduce((any, test) => ir.or(any, test), FALSE);
  }
  return isWithin(kernelArguments(fn), parameterLayout(fn.plan.kernel).size);
}

/** CUDA's headers unpack both halves of a pair to use one, so only the elements that something reads are taken. */
function unpack(context: InstructionContext): Value[] {
  const { ir, fn, instruction } = context;
  const elements = elementsOf(instruction.destinations[0]);
  const held = context.asHeld(0);
  const whole = held.origin ?? held;
  // LLVM widens a bf16 with one instruction only if it sees these operations on the word.
  if (whole.type === i32 && elements.length === 2) return [0, 16].map((shift) => ir.resize(ir.lshr(whole, shift), i16));
  const type =
    whole.type.length === elements.length ? whole.type : vector(int(held.type.bits / elements.length), elements.length);
  const packed = ir.bitcast(whole, type);
  return elements.map((element, index) =>
    fn.mir.defUse.isRead(element) ? ir.extract(packed, index) : poison(type.element ?? type),
  );
}

/** LLVM would load an upper half straight into the register of the lower, and so wait for that before it starts. */
function pack(context: InstructionContext): Value {
  const { ir, fn } = context;
  const values = context.values(0);
  const isLoaded = (element: Operand): boolean => {
    const statement = element.kind === "register" ? fn.mir.defUse.definitionInBlock(element, fn)?.statement : undefined;
    return statement?.kind === "instruction" && isGlobalLoad(statement);
  };
  const isPair = values.length === 2 && values[0]?.type.bits === 16;
  if (!isPair || !elementsOf(context.operand(0)).every(isLoaded)) return ir.concatenate(values);
  const [low, high] = values.map((value) => ir.resize(ir.bits(value), i32)) as [Value, Value];
  return ir.or(low, ir.shl(high, 16));
}

export default lowering(
  { ...move, ...MOVE_FORMS },
  {
    hold: (context) => {
      reconverge(context.ir);
      return context.asHeld(0);
    },
    hide: ({ ir, a }) => ir.opaque(a),
    pin: ({ ir, a }) => ir.pinned(a),
    unset: ({ type }) => poison(int(type.bits)),
    mov: (context) => (context.operand(0).kind === "vector" ? context.values(0) : context.asHeld(0)),
    pack,
    unpack,
    endRegion: ({ ir }) => ir.endRegion(),
    selp: select,
    toGeneric: (context) => {
      const { ir, fn, modifiers, a } = context;
      if (a.type !== i64) context.refuse("32-bit generic addresses, which ptxas refuses too");
      const window = windowOf(context);
      const source = context.operand(0);
      if (!window && modifiers.space !== "global" && source.kind === "register" && isShortAddress(fn, source))
        return toInteger(ir, fromShortAddress(fn, a, modifiers.space), i64);
      if (!window) return a;
      return toInteger(ir, ir.cast("addrspacecast", toPointer(ir, a, POINTERS[window]), POINTERS.generic), i64);
    },
    fromGeneric: (context) => (windowOf(context) ? context.ir.and(context.a, 0xffffffff) : context.a),
    isspacep: isInSpace,
    alloca: (context) => {
      const align = context.has(1) ? context.constant(1) : 8;
      if (align < 1 || (align & (align - 1)) !== 0) context.refuse("an alignment that is no power of two");
      return allocate(context.fn, context.a, align);
    },
    stacksave: ({ fn }) => arenaOf(fn).used.get(),
    stackrestore: ({ ir, fn, a }) => arenaOf(fn).used.set(ir.resize(a, i32)),
  },
  // Floats only pass through.
  IN_EITHER_MODE,
);
