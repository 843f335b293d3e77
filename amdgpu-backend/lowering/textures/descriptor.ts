// A texture's or surface's handle is the address of a descriptor that the shim fills in: docs/store-format.md,
// "Image descriptors", and runtime-shim/images/descriptor.h.
import type { Builder } from "../../llvm/ir/builder.js";
import { type Argument, constant, i32, i64, POINTERS, type Value } from "../../llvm/ir/values.js";
import { kernelContext } from "../device-runtime/fields.js";
import type { FunctionContext } from "../function-context.js";
import { toInteger, toPointer } from "../memory/addresses.js";
import { constantWords } from "../routines.js";

/** The words that follow the image's address. */
const WORDS = [
  ...(["texelShift", "direct1", "direct2", "direct4", "dimensions", "width", "height", "depth"] as const),
  ...(["encoding", "channelShift", "channels", "isNormalized", "blendsTexels", "blendsLevels"] as const),
  ...(["border", "border1", "border2", "border3", "modeX", "modeY", "modeZ", "bitsXY", "bitsZ"] as const),
  ...(["pitch", "levels", "lodBias", "minLod", "maxLod", "reportedHeight", "reportedDepth"] as const),
];
const FIRST_WORD = 2;

export const ENCODING = { unsigned: 0, signed: 1, float: 2, unorm: 3, snorm: 4, srgb: 5 } as const;
export const ADDRESS_MODE = { wrap: 0, clamp: 1, mirror: 2, border: 3 } as const;
/** The value of `dimensions` for a texture of cubes. */
export const CUBE = 4;
const ROW_ALIGNMENT = 16;

/** The words of short-cuts.ts follow these. */
export const SHORT_CUTS_OFFSET = 4 * (FIRST_WORD + WORDS.length);
const DESCRIPTOR_WORDS = 48;
export type ChannelCount = 1 | 2 | 4;

/** With no dimensions it matches no instruction, so every lookup gives zeros, as NVIDIA's does. */
const unbound = constantWords("unbound", new Array<number>(DESCRIPTOR_WORDS).fill(0));

/** One mipmap level. Its layers count as depth. */
export interface Level {
  readonly index: Value;
  readonly start: Value;
  readonly pitch: Value;
  readonly width: Value;
  readonly height: Value;
  readonly depth: Value;
}

export class Descriptor {
  constructor(
    readonly ir: Builder,
    readonly pointer: Value,
  ) {}

  static of({ ir, environment }: FunctionContext, handle: Value): Descriptor {
    const pointer = toPointer(ir, handle, POINTERS.const);
    return new Descriptor(ir, ir.select(ir.icmp("eq", handle, 0), unbound(environment), pointer));
  }

  get start(): Value {
    return kernelContext(this.ir, this.pointer, [0, POINTERS.global]);
  }

  /** The border colour, as a texel of the image's own format. */
  get border(): Value {
    const address = toInteger(this.ir, this.pointer, i64);
    return this.ir.offset(toPointer(this.ir, address, POINTERS.global), 4 * (FIRST_WORD + WORDS.indexOf("border")));
  }

  /** Only a volume needs `bitsZ`, and it has no anisotropic filter. */
  get anisotropy(): Value {
    return this.ir.max(this.get("bitsZ"), 1);
  }

  get(name: (typeof WORDS)[number]): Value {
    return kernelContext(this.ir, this.pointer, [4 * (FIRST_WORD + WORDS.indexOf(name)), i32]);
  }

  is(name: (typeof WORDS)[number], value: Argument = 1): Value {
    return this.ir.icmp("eq", this.get(name), value);
  }

  get base(): Level {
    const [pitch, width, height, depth] = [this.get("pitch"), this.get("width"), this.get("height"), this.get("depth")];
    return { index: constant(i32, 0), start: this.start, pitch, width, height, depth };
  }

  /** Each level follows the one before. */
  level(index: Value): Level {
    const { ir, base } = this;
    const halve = (size: Value, times: Value): Value => ir.max(ir.lshr(size, times), 1);
    const shape = (start: Value, at: Value): Level => {
      const width = halve(base.width, at);
      const padded = ir.and(ir.add(ir.shl(width, this.get("texelShift")), ROW_ALIGNMENT - 1), -ROW_ALIGNMENT);
      const depth = ir.select(this.is("dimensions", 3), halve(base.depth, at), base.depth);
      return {
        index: at,
        start,
        pitch: ir.select(ir.icmp("eq", at, 0), base.pitch, padded),
        width,
        height: halve(base.height, at),
        depth,
      };
    };
    const [start, passed] = [ir.stackSlot(POINTERS.global), ir.stackSlot(i32)];
    start.set(base.start);
    passed.set(constant(i32, 0));
    ir.when(ir.icmp("ne", index, 0), () =>
      ir.repeatUntil(() => {
        const level = shape(start.get(), passed.get());
        start.set(this.row(level, constant(i32, 0), level.depth));
        passed.set(ir.add(passed.get(), 1));
        return ir.icmp("eq", passed.get(), index);
      }),
    );
    return shape(start.get(), index);
  }

  row({ start, pitch, height }: Level, y: Value, z: Value): Value {
    const { ir } = this;
    const rows = z.constant === 0n ? y : ir.add(ir.mul(z, height), y);
    return ir.offset(start, ir.mul(ir.resize(pitch, i64), ir.resize(rows, i64)));
  }

  texel(row: Value, x: Value): Value {
    const { ir } = this;
    return ir.offset(row, ir.resize(ir.shl(x, this.get("texelShift")), i64));
  }
}
