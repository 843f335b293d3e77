import { constant, i32, i64, POINTERS, type Value, VOID } from "../../llvm/ir/values.js";
import { CUDA_ERROR_ILLEGAL_ADDRESS } from "../abi/environment.js";
import type { InstructionContext } from "../instruction-context.js";
import { routine } from "../routines.js";
import { clampIndex } from "./coordinates.js";
import { Descriptor } from "./descriptor.js";
import { coordinatesOf } from "./operands.js";
import { mapChannels, TEXEL } from "./texels.js";

const CUDA_ERROR_MISALIGNED_ADDRESS = 716;
const ZERO = constant(i32, 0);

/** Runs `access` on the element of `1 << shift` bytes that the instruction names, unless its clamp mode says not to. */
export function withElement(
  context: InstructionContext,
  image: Descriptor,
  shift: Value,
  access: (pointer: Value) => void,
): void {
  const { ir, fn, modifiers } = context;
  const { layer, axes } = coordinatesOf(context);
  const [first = ZERO, y, z = layer && ir.and(layer, 0xffff)] = axes;
  if (modifiers.b) {
    const isMisaligned = ir.icmp("ne", ir.and(first, ir.sub(ir.shl(1, shift), 1)), 0);
    ir.when(isMisaligned, () => fn.environment.fail(ir, CUDA_ERROR_MISALIGNED_ADDRESS));
  }
  const level = image.base;
  // The slices of a volume also serve as layers.
  let isInside = axes.length === 2 ? ir.icmp("uge", image.get("dimensions"), 2) : image.is("dimensions", axes.length);
  const bound = (index: Value | undefined, size: Value): Value => {
    if (!index) return ZERO;
    const bounded = modifiers.clamp === "clamp" ? clampIndex(ir, index, size) : index;
    isInside = ir.and(isInside, ir.icmp("ult", bounded, size));
    return bounded;
  };
  const elements = ir.lshr(ir.shl(level.width, image.get("texelShift")), shift);
  const x = bound(modifiers.b ? ir.ashr(first, shift) : first, elements);
  const row = image.row(level, bound(y, level.height), bound(z, level.depth));
  const traps = (modifiers.clamp ?? "trap") === "trap";
  ir.when(
    isInside,
    () => access(ir.offset(row, ir.resize(ir.shl(x, shift), i64))),
    traps ? () => fn.environment.fail(ir, CUDA_ERROR_ILLEGAL_ADDRESS) : undefined,
  );
}

export const writeTexel = routine(
  "write_texel",
  VOID,
  [POINTERS.const, POINTERS.global, TEXEL],
  (ir, [pointer, texel, values]) =>
    mapChannels(new Descriptor(ir, pointer), (channel, index) => {
      channel.write(texel, ir.extract(values, index));
      return undefined;
    }),
);
