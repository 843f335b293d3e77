// PTX ISA, "Data Movement and Conversion Instructions": loads, stores, and hints to the caches.
import { form, having, type Effects, type Modifiers } from "../forms.js";
import { PURE } from "../properties.js";
import { typeNamed } from "../types.js";

const DATA = "vector?=v2|v4|v8 type=b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64";
const SHARED = "shared|shared::cta|shared::cluster";
const COHERENT_SPACE = `space?=global|${SHARED}`;
const SCOPE = "scope=cta|cluster|gpu|sys";
const EVICTION = [
  "first?=L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate",
  "second?=L2::evict_normal|L2::evict_first|L2::evict_last",
  "hint?=L2::cache_hint",
].join(" ");
const LOADED = `${EVICTION} prefetch?=L2::64B|L2::128B|L2::256B ${DATA}`;
const PRIORITIES = [
  "primary=L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged",
  "secondary?=L2::evict_first|L2::evict_unchanged",
].join(" ");

/** `shape` has `$` for the data. */
function access(shape: string): (modifiers: Modifiers) => string | undefined {
  return ({ vector = "v1", type, hint }) => {
    const length = Number(vector.slice(1));
    if (length * typeNamed(type).bits > 256) return undefined;
    return shape.replace("$", `type*${length}+`) + (hint ? ", b64" : "");
  };
}

const load = access("=$, []");
const store = access("[], $");

/** The parameters of a device function lie on its stack. */
function isPrivate(space: string | undefined): boolean {
  return space === "local" || space === "param::func";
}

/** Programs poll with `.cg` and `.cv` as they do with `.volatile`. */
const ofLoad: Effects = ({ space, nc, volatile, sem, cache }) => {
  if (isPrivate(space)) return { result: "perLane", reads: "weakly" };
  if (nc || space === "const" || space?.startsWith("param")) return { reads: "constants" };
  return { reads: volatile || sem || cache === "cg" || cache === "cv" ? "coherently" : "weakly" };
};

export default {
  load: having(ofLoad, [
    form(
      "ld",
      `weak? space?=const|global|local|param|param::entry|param::func|${SHARED} cache?=ca|cg|cs|lu|cv ${LOADED}`,
      load,
    ),
    form("ld", `space=global nc cache?=ca|cg|cs ${LOADED}`, load),
    form("ld", `volatile ${COHERENT_SPACE}|local ${LOADED}`, load),
    form("ld", `sem=relaxed|acquire ${SCOPE} ${COHERENT_SPACE} ${LOADED}`, load),
    form("ld", `volatile=mmio relaxed sys space?=global ${DATA}`, load),
    form("ldu", `space?=global ${DATA}`, load),
  ]),
  store: having(
    ({ space }) => ({ writesMemory: !isPrivate(space) && space !== "param" }),
    [
      form("st", `weak? space?=global|local|param|param::func|${SHARED} cache?=wb|cg|cs|wt ${EVICTION} ${DATA}`, store),
      form("st", `volatile ${COHERENT_SPACE}|local ${DATA}`, store),
      form("st", `sem=relaxed|release ${SCOPE} ${COHERENT_SPACE} ${EVICTION} ${DATA}`, store),
      form("st", `volatile=mmio relaxed sys space?=global ${DATA}`, store),
    ],
  ),
  cacheHint: having(PURE, [
    form("prefetch", "space?=global|local level=L1|L2", "[]"),
    form("prefetch", "space?=global level=L2::evict_last|L2::evict_normal", "[]"),
    form("prefetch", "space?=const|param tensormap", "[]"),
    form("prefetchu", "L1", "[]"),
    form("applypriority", "global? L2::evict_normal", "[], #"),
    form("discard", "global? L2", "[], #"),
  ]),
  createpolicy: having(PURE, [
    form("createpolicy", `range global? ${PRIORITIES} b64`, "=b64, [], u32, u32"),
    form("createpolicy", `fractional ${PRIORITIES} b64`, "=b64, f32?"),
    form("createpolicy", "cvt L2 b64", "=b64, b64"),
  ]),
};
