// PTX ISA, "Texture Instructions" and "Surface Instructions".
import { form, having, type Modifiers } from "../forms.js";
import { PURE } from "../properties.js";
import { typeNamed } from "../types.js";

/** A layer or a sample's number comes first. */
const COORDINATES = { "1d": 1, "2d": 2, "3d": 3, a1d: 2, a2d: 3, cube: 3, acube: 4, "2dms": 3, a2dms: 4 };
const OFFSETS = { "1d": 1, "2d": 2, "3d": 4, a1d: 1, a2d: 2, cube: 4, acube: 4, "2dms": 2, a2dms: 2 };
export type Geometry = keyof typeof COORDINATES;

const TEXTURE = `mipmap?=base|level|grad geometry=${Object.keys(COORDINATES).join("|")}`;
const SURFACE = "geometry=1d|2d|3d|a1d|a2d clamp?=trap|clamp|zero";
const RAW = "vector?=v2|v4 type=b8|b16|b32|b64";
const EXTENTS = "width|height|depth";
const PROPERTIES = `${EXTENTS}|channel_data_type|channel_order|array_size`;
const SAMPLING = "normalized_coords|force_unnormalized_coords|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2";

/** Coordinates are bits here, since a layer is an integer among floats. */
function image({ geometry }: Modifiers): string {
  return `[b32*${COORDINATES[geometry as Geometry]}]`;
}

/** The sources end with an offset and a depth to compare, each optional. */
function lookup(modifiers: Modifiers): string | undefined {
  const { geometry = "", mipmap, vector, ctype } = modifiers;
  if (geometry.endsWith(ctype === "s32" ? "cube" : "ms")) return undefined;
  const length = OFFSETS[geometry as Geometry];
  const detail = mipmap === "level" ? ", ctype" : mipmap === "grad" ? `, f32*${length}, f32*${length}` : "";
  return `=type*${vector === "v2" ? 2 : 4}, |pred, ${image(modifiers)}${detail}, s32*${length}?, f32?`;
}

/** `shape` has `@` for the surface and `$` for the data. */
function access(shape: string): (modifiers: Modifiers) => string | undefined {
  return (modifiers) => {
    const length = Number(modifiers.vector?.slice(1) ?? 1);
    if (length * typeNamed(modifiers.type).bits > 128) return undefined;
    return shape.replace("@", image(modifiers)).replace("$", `type*${length}+`);
  };
}

const LOOKS_UP = { reads: "constants" } as const;
const WRITES = { writesMemory: true };

export default {
  tex: having(LOOKS_UP, [
    form("tex", `${TEXTURE} vector=v4 type=u32|s32|f16|f32 ctype=s32|f32`, lookup),
    form("tex", `${TEXTURE} vector=v2 type=f16x2 ctype=s32|f32`, lookup),
  ]),
  tld4: having(
    LOOKS_UP,
    form("tld4", "channel=r|g|b|a geometry=2d|a2d|cube|acube vector=v4 type=u32|s32|f32 ctype=f32", lookup),
  ),
  query: having(LOOKS_UP, [
    form("txq", `query=${PROPERTIES}|${SAMPLING}|num_mipmap_levels|num_samples b32`, "=b32, []"),
    form("suq", `query=${PROPERTIES}|memory_layout b32`, "=b32, []"),
  ]),
  queryLevel: having(LOOKS_UP, form("txq", `level query=${EXTENTS} b32`, "=b32, [], b32")),
  istypep: having(PURE, form("istypep", "type=texref|samplerref|surfref", "=pred, u64")),
  suld: having(
    ({ cache }) => ({ reads: cache === "cg" || cache === "cv" ? "coherently" : "weakly" }),
    form("suld", `b ${SURFACE} cache?=ca|cg|cs|cv ${RAW}`, access("=$, @")),
  ),
  sust: having(WRITES, form("sust", `b ${SURFACE} cache?=wb|cg|cs|wt ${RAW}`, access("@, $"))),
  sustFormatted: having(WRITES, form("sust", `p ${SURFACE} vector?=v2|v4 type=b32`, access("@, $"))),
  sured: having(WRITES, [
    form("sured", `b operation=add ${SURFACE} type=u32|s32|u64`, access("@, $")),
    form("sured", `b operation=min|max ${SURFACE} type=u32|s32|u64|s64`, access("@, $")),
    form("sured", `b operation=and|or ${SURFACE} type=b32`, access("@, $")),
    form("sured", `p operation=add|min|max|and|or ${SURFACE} type=b32`, access("@, $")),
    form("sured", `p operation=min|max ${SURFACE} type=b64`, access("@, $")),
  ]),
};
