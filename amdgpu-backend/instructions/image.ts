import image from "../../ptx-frontend/instructions/image.js";
import { atomicRmw } from "../idioms/atomics.js";
import { HALF_NAN, narrowToF16 } from "../idioms/float-formats.js";
import { isNan } from "../idioms/floats.js";
import { CUBE, type Descriptor, ENCODING } from "../images/descriptor.js";
import { gatherQuad, lookUp } from "../images/lookups.js";
import { imageOf } from "../images/operands.js";
import { withElement, writeTexel } from "../images/surfaces.js";
import type { Access } from "../llvm/ir/builder.js";
import { constant, f32, FALSE, i32, i64, int, TRUE, type Type, type Value, vector } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";
import { irType } from "../lowering/value-types.js";

/** The predicate after the channels says that the texel is resident, as all are. */
function resultsOf({ ir, type }: Site, texel: Value): Value[] {
  if (type.element !== "f16") return [...ir.unpack(texel, irType(type)), TRUE];
  const halves = ir.unpack(texel, f32).map((each) => ir.select(isNan(ir, each), HALF_NAN, narrowToF16(ir, each)));
  return [...ir.unpack(ir.pack(halves), int(type.bits)), TRUE];
}

/** NVIDIA's driver answers no other query for CUDA either. */
function extentOf(site: Site, descriptor: Descriptor): Value {
  const { query } = site.modifiers;
  if (query === "width") return descriptor.get("width");
  return descriptor.get(query === "height" ? "reportedHeight" : query === "depth" ? "reportedDepth" : site.refuse());
}

function rawTransfer({ modifiers, type }: Site): { type: Type; shift: Value; access: Access } {
  const bits = type.bits * Number(modifiers.vector?.slice(1) ?? 1);
  return {
    type: bits > 64 ? vector(i32, bits / 32) : int(bits),
    shift: constant(i32, Math.log2(bits / 8)),
    access: { volatile: ["cg", "cv", "wt"].includes(modifiers.cache ?? "") },
  };
}

export default lowering(image, {
  tex: (site) => resultsOf(site, lookUp(site)),
  tld4: (site) => resultsOf(site, gatherQuad(site)),
  query: (site) => extentOf(site, imageOf(site)),
  queryLevel: (site) => {
    const { ir, b, modifiers } = site;
    const texture = imageOf(site);
    const size = extentOf(site, texture);
    // What lies beyond a layer's own dimensions is the number of layers.
    const axis = ["width", "height", "depth"].indexOf(modifiers.query ?? "");
    const shrinks = ir.icmp("ult", axis, ir.select(texture.is("dimensions", CUBE), 2, texture.get("dimensions")));
    const atLevel = ir.select(shrinks, ir.max(ir.lshr(size, ir.and(b, 31)), 1), size);
    return ir.select(ir.icmp("ult", b, texture.get("levels")), atLevel, 0);
  },
  istypep: ({ ir, frame, a, type }) => {
    const references = frame.fn.module.variables.filter((variable) => variable.type === type);
    const matches = references.map((each) => ir.icmp("eq", ir.load(i64, frame.addresses.ofVariable(each)), a));
    return matches.reduce((any, match) => ir.or(any, ir.and(match, ir.icmp("ne", a, 0))), FALSE);
  },
  suld: (site) => {
    const { ir } = site;
    const { type, shift, access } = rawTransfer(site);
    const loaded = ir.cell(type);
    loaded.set(constant(type, 0));
    withElement(site, imageOf(site), shift, (pointer) => loaded.set(ir.load(type, pointer, access)));
    return ir.unpack(loaded.get(), irType(site.type));
  },
  sust: (site) => {
    const { ir } = site;
    const { type, shift, access } = rawTransfer(site);
    const value = ir.bitcast(ir.concatenate(site.values(1)), type);
    withElement(site, imageOf(site), shift, (pointer) => ir.store(value, pointer, access));
  },
  sustFormatted: (site) => {
    const { ir, frame } = site;
    const surface = imageOf(site);
    const values = ir.pack([...site.values(1), ...new Array<Value>(3).fill(constant(i32, 0))].slice(0, 4));
    withElement(site, surface, surface.get("texelShift"), (pointer) => {
      writeTexel.call(ir, frame.environment, [surface.pointer, pointer, values]);
    });
  },
  sured: (site) => {
    const { ir, modifiers } = site;
    const { operation = "" } = modifiers;
    const surface = imageOf(site);
    const value = ir.concatenate(site.values(1));
    withElement(site, surface, rawTransfer(site).shift, (pointer) => {
      const reduce = (name: string) => (): Value =>
        atomicRmw(ir, { pointer, scope: "gpu", ordering: "monotonic" }, name, value);
      const isSigned = modifiers.p ? surface.is("encoding", ENCODING.signed) : site.signed ? TRUE : FALSE;
      if (operation === "min" || operation === "max")
        ir.choose(isSigned, value.type, reduce(operation), reduce(`u${operation}`));
      else reduce(operation)();
    });
  },
});
