import { elementsOf, isRead } from "../../ptx-frontend/ast.js";
import move from "../../ptx-frontend/instructions/move.js";
import { allocate, arenaOf } from "../idioms/arena.js";
import { FALSE, i1, i32, i64, int, POINTERS, poison, type Value, vector } from "../llvm/ir/values.js";
import { toInteger, toPointer } from "../lowering/addresses.js";
import { parameterLayout } from "../lowering/layout.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

/** Global, constant and kernel-parameter addresses are generic as they are; only these two have a window. */
function windowOf({ frame, modifiers }: Site): "shared" | "local" | undefined {
  const type = frame.addresses.pointerType(modifiers.space === "param" ? "param::entry" : modifiers.space);
  return type === POINTERS.shared ? "shared" : type === POINTERS.local ? "local" : undefined;
}

function isInSpace(site: Site): Value {
  const { ir, frame, modifiers, a } = site;
  const isIn = (space: string): Value => ir.intrinsic(i1, `amdgcn.is.${space}`, toPointer(ir, a, POINTERS.generic));
  const isWithin = (start: Value, size: number): Value => ir.icmp("ult", ir.sub(a, toInteger(ir, start, i64)), size);
  const window = windowOf(site);
  if (window) return isIn(window === "shared" ? "shared" : "private");
  if (modifiers.space === "global") return ir.not(ir.or(isIn("shared"), isIn("private")));
  if (modifiers.space === "const") {
    const constants = frame.plan.kernel.module.variables.filter(({ space }) => space === "const");
    const tests = constants.map((variable) => isWithin(frame.addresses.ofVariable(variable), variable.size));
    return tests.reduce((any, test) => ir.or(any, test), FALSE);
  }
  if (!frame.fn.isKernel) site.refuse("outside a kernel");
  return isWithin(ir.intrinsic(POINTERS.const, "amdgcn.kernarg.segment.ptr"), parameterLayout(frame.fn).size);
}

/** CUDA's headers unpack both halves of a pair to use one, so only the elements that something reads are taken. */
function unpack(site: Site): Value[] {
  const { ir, instruction } = site;
  const elements = elementsOf(instruction.destinations[0]);
  const held = site.asHeld(0);
  const whole = held.origin ?? held;
  const type =
    whole.type.length === elements.length ? whole.type : vector(int(held.type.bits / elements.length), elements.length);
  const packed = ir.bitcast(whole, type);
  return elements.map((element, index) => (isRead(element) ? ir.extract(packed, index) : poison(type.element ?? type)));
}

export default lowering(move, {
  mov: (site) => (site.operand(0).kind === "vector" ? site.values(0) : site.asHeld(0)),
  pack: (site) => site.ir.concatenate(site.values(0)),
  unpack,
  selp: ({ ir, a, b, c }) => ir.select(c, a, b),
  toGeneric: (site) => {
    const { ir, a } = site;
    if (a.type !== i64) site.refuse("32-bit generic addresses");
    const window = windowOf(site);
    if (!window) return a;
    return toInteger(ir, ir.cast("addrspacecast", toPointer(ir, a, POINTERS[window]), POINTERS.generic), i64);
  },
  fromGeneric: (site) => (windowOf(site) ? site.ir.and(site.a, 0xffffffff) : site.a),
  isspacep: isInSpace,
  alloca: (site) => {
    const align = site.has(1) ? site.constant(1) : 8;
    if (align < 1 || (align & (align - 1)) !== 0) site.refuse("an alignment that is no power of two");
    return allocate(site.frame, site.a, align);
  },
  stacksave: ({ frame }) => arenaOf(frame).used.get(),
  stackrestore: ({ ir, frame, a }) => arenaOf(frame).used.set(ir.resize(a, i32)),
});
