import image from "../../../ptx-frontend/instructions/image.js";
import type { Access } from "../../llvm/ir/builder.js";
import { constant, f32, FALSE, i32, i64, int, TRUE, type Type, type Value, vector } from "../../llvm/ir/values.js";
import { HALF_NAN, narrowToF16 } from "../float/formats.js";
import { isNan } from "../float/operations.js";
import type { InstructionContext } from "../instruction-context.js";
import { variablePointer } from "../memory/addresses.js";
import { atomicRmw } from "../memory/atomics.js";
import { IN_EITHER_MODE, lowering } from "../rules.js";
import { CUBE, type Descriptor, ENCODING } from "../textures/descriptor.js";
import { gatherQuad, lookUp } from "../textures/lookups.js";
import { imageOf } from "../textures/operands.js";
import { withElement, writeTexel } from "../textures/surfaces.js";
import { irType } from "../value-types.js";

/** The predicate after the channels says that the texel is resident, as all are. */
function resultsOf({ ir, type }: InstructionContext, texel: Value): Value[] {
  if (type.element !== "f16") return [...ir.unpack(texel, irType(type)), TRUE];
  const halves = ir.unpack(texel, f32).map((each) => ir.select(isNan(ir, each), HALF_NAN, narrowToF16(ir, each)));
  return [...ir.unpack(ir.pack(halves), int(type.bits)), TRUE];
}

/** NVIDIA's driver answers no other query for CUDA either. */
function extentOf(context: InstructionContext, descriptor: Descriptor): Value {
  const { query } = context.modifiers;
  if (query === "width") return descriptor.get("width");
  return descriptor.get(query === "height" ? "reportedHeight" : query === "depth" ? "reportedDepth" : context.refuse());
}

function rawTransfer({ modifiers, type }: InstructionContext): { type: Type; shift: Value; access: Access } {
  const bits = type.bits * Number(modifiers.vector?.slice(1) ?? 1);
  return {
    type: bits > 64 ? vector(i32, bits / 32) : int(bits),
    shift: constant(i32, Math.log2(bits / 8)),
    access: { volatile: ["cg", "cv", "wt"].includes(modifiers.cache ?? "") },
  };
}

export default lowering(
  image,
  {
    tex: (context) => resultsOf(context, lookUp(context)),
    tld4: (context) => resultsOf(context, gatherQuad(context)),
    query: (context) => extentOf(context, imageOf(context)),
    queryLevel: (context) => {
      const { ir, b, modifiers } = context;
      const texture = imageOf(context);
      const size = extentOf(context, texture);
      // What lies beyond a layer's own dimensions is the number of layers.
      const axis = ["width", "height", "depth"].indexOf(modifiers.query ?? "");
      const shrinks = ir.icmp("ult", axis, ir.select(texture.is("dimensions", CUBE), 2, texture.get("dimensions")));
      const atLevel = ir.select(shrinks, ir.max(ir.lshr(size, ir.and(b, 31)), 1), size);
      return ir.select(ir.icmp("ult", b, texture.get("levels")), atLevel, 0);
    },
    istypep: ({ ir, fn, a, type }) => {
      const references = fn.source.module.variables.filter((variable) => variable.type === type);
      const matches = references.map((each) => ir.icmp("eq", ir.load(i64, variablePointer(fn, each)), a));
      return matches.reduce((any, match) => ir.or(any, ir.and(match, ir.icmp("ne", a, 0))), FALSE);
    },
    suld: (context) => {
      const { ir } = context;
      const { type, shift, access } = rawTransfer(context);
      const loaded = ir.stackSlot(type);
      loaded.set(constant(type, 0));
      withElement(context, imageOf(context), shift, (pointer) => loaded.set(ir.load(type, pointer, access)));
      return ir.unpack(loaded.get(), irType(context.type));
    },
    sust: (context) => {
      const { ir } = context;
      const { type, shift, access } = rawTransfer(context);
      const value = ir.bitcast(ir.concatenate(context.values(1)), type);
      withElement(context, imageOf(context), shift, (pointer) => ir.store(value, pointer, access));
    },
    sustFormatted: (context) => {
      const { ir, fn } = context;
      const surface = imageOf(context);
      const values = ir.pack([...context.values(1), ...new Array<Value>(3).fill(constant(i32, 0))].slice(0, 4));
      withElement(context, surface, surface.get("texelShift"), (pointer) => {
        writeTexel.call(ir, fn.environment, [surface.pointer, pointer, values]);
      });
    },
    sured: (context) => {
      const { ir, modifiers } = context;
      const { operation = "" } = modifiers;
      const surface = imageOf(context);
      const value = ir.concatenate(context.values(1));
      withElement(context, surface, rawTransfer(context).shift, (pointer) => {
        const reduce = (name: string) => (): Value =>
          atomicRmw(ir, { pointer, scope: "gpu", ordering: "monotonic" }, name, value);
        const isSigned = modifiers.p ? surface.is("encoding", ENCODING.signed) : context.signed ? TRUE : FALSE;
        if (operation === "min" || operation === "max")
          ir.choose(isSigned, value.type, reduce(operation), reduce(`u${operation}`));
        else reduce(operation)();
      });
    },
  },
  // Filtering is inexact by far more than a subnormal.
  IN_EITHER_MODE,
);
