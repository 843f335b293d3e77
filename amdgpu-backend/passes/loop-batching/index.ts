// Lets the loads of several iterations start together, in a short loop that would wait for memory in each. The loop is
// unrolled, and all that depends on its loads moves to after the last copy, where flags tell which parts were reached.
//
//   LOOP: ld.global.f32 v, [p];      LOOP: mov.pred f, 0;  mov.pred g, 0;
//         add.f32 s, s, v;                 mov.pred f, 1;  ld.global.f32 a, [p];  ...  mov.pred left, !more;  @!more bra REST;
//         ...                   ->         mov.pred g, 1;  ld.global.f32 b, [p];  ...  mov.pred left, !more;
//         @more bra LOOP;            REST: @f add.f32 s, s, a;  @g add.f32 s, s, b;  @!left bra LOOP;
import { Loop } from "../../mir/cfg.js";
import { type MirFunction, withReplacements } from "../../mir/function.js";
import { mapFunctions } from "../../mir/program.js";
import type { Pass } from "../pass.js";
import { rewriteLoop } from "./rewrite.js";
import { sliceLoop } from "./slices.js";

export const loopBatching: Pass = { name: "loop-batching", run: (program) => mapFunctions(program, batchLoops) };

/** No two such loops overlap, since neither may have a load in an inner loop. */
function batchLoops(fn: MirFunction): MirFunction {
  const sliced = fn.nodes.flatMap((node) => (node instanceof Loop && sliceLoop(node, fn)) || []);
  return withReplacements(fn, new Map(sliced.flatMap((slices) => [...rewriteLoop(slices)])));
}
