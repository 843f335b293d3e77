// The instructions that one texture fetch adds to a kernel. A native build has one, and a few to load its descriptors.
import { join } from "node:path";
import { NATIVE_DIRECTORY } from "../../scripts/native/cmake.js";
import { scratchFile } from "../../scripts/scratch.js";
import { ROOT } from "../../scripts/setup/commands.js";
import { buildC } from "../programs.js";
import type { Figure } from "../runs.js";
import { countCosts } from "./costs.js";

/** Each is a `CUarray_format` and its channels. */
const TEXELS = { float: [32, 1], float4: [32, 4], uchar: [1, 1], uchar4: [1, 4] };
const GOALS = { point: 40, bilinear: 120 };
const COORDINATES = ["clamped", "normalised and wrapped"];

const FETCHES = {
  none: "",
  one: "tex.2d.v4.f32.f32 {x, a, b, c}, [texture, {x, y}];",
  four: "tex.2d.v4.f32.f32 {x, y, z, w}, [texture, {x, y}];",
};

const kernel = ([name, fetch]: [string, string]): string => `
.entry ${name}(.param .u64 handle, .param .u64 data) {
  .reg .b64 texture, at; .reg .b32 thread, x, y, z, w, a, b, c;
  ld.param.u64 texture, [handle]; ld.param.u64 at, [data]; mov.u32 thread, %tid.x; mad.wide.u32 at, thread, 16, at;
  ld.volatile.global.v4.b32 {x, y, z, w}, [at]; ${fetch} st.volatile.global.v4.b32 [at], {x, y, z, w};
}`;

export async function textureFigures(target: string): Promise<Figure[]> {
  const ptx = scratchFile(
    `.version 8.0\n.target sm_86\n.address_size 64\n${Object.entries(FETCHES).map(kernel).join("")}`,
  );
  const source = join(ROOT, "bench/real-kernels/fetch.c");
  const program = buildC(`-I${ROOT}/runtime-shim`, source, join(NATIVE_DIRECTORY, "shim/libcuda.so.1"));
  const figures: Figure[] = [];
  for (const [isLinear, [filter, atMost]] of Object.entries(GOALS).entries()) {
    for (const [isNormalized, coordinates] of COORDINATES.entries()) {
      for (const [texel, format] of Object.entries(TEXELS)) {
        const args = [...format, isLinear, isNormalized].map(String);
        const [without, withFetch] = await countCosts(target, { command: [program, ptx, ...args], env: {} });
        const value = (withFetch?.instructions ?? NaN) - (without?.instructions ?? NaN);
        figures.push({
          name: `${target}, instructions of a ${filter} fetch of ${texel}, ${coordinates}`,
          value,
          atMost,
        });
      }
    }
  }
  return figures;
}
