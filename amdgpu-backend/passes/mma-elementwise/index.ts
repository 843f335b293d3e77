// Keeps a product's sums in AMD's layout through the arithmetic that scales them and adds them up. The scales change
// layout instead, which is less work, since many products share them.
//
//   mma {d0, d1, d2, d3}, {a}, {b}, {0};        mma {d0, d1, d2, d3}, {a}, {b}, {0};
//   fma s0, d0, scale, s0;                ->    tile.gather x, y, d0, d2;  tile.gather p, q, scale, scale;
//   fma s2, d2, scale, s2;                      fma u, x, p, u;  fma v, y, q, v;
//
// Lowering finds the first gather's results in the tile. A loop carries u and v, and spreads them to s0 and s2 at its end.
import type { Operand } from "../../../ptx-frontend/index.js";
import { peakPressure } from "../../analysis/loop-pressure.js";
import { fitsTiles, productsOf } from "../../analysis/matrix-products.js";
import { Ssa } from "../../analysis/ssa.js";
import { registerMaker } from "../../mir/builder.js";
import type { Block } from "../../mir/cfg.js";
import { annotate, type MirFunction, withReplacements } from "../../mir/function.js";
import { mapFunctions } from "../../mir/program.js";
import { isTerminator, type MirStatement } from "../../mir/statements.js";
import type { MatrixUnit } from "../../targets.js";
import type { Pass } from "../pass.js";
import { Rewriter } from "./rewrite.js";
import { TwinSearch } from "./twins.js";

export const mmaElementwise: Pass<MatrixUnit | undefined> = {
  name: "mma-elementwise",
  settingFor: ({ matrixUnit }) => matrixUnit,
  run: (program, { mnemonics }, unit) =>
    unit && [...mnemonics].some((each) => fitsTiles(each, unit))
      ? mapFunctions(program, (fn) =>
          (unit === "wmma" || fn.hasWideTiles) && !fn.schedule ? keepInTiles(fn, unit) : fn,
        )
      : program,
};

/** As a share of the saving. A smaller gain is not worth the registers that the scales then take. */
const MOST_COST = 0.75;

/** Three quarters of RDNA's. Factors in WMMA's layout, addresses and what outlives the block take the rest. */
const CROWDED_REGISTERS = 192;
const FEW_REGISTERS = 4;

function keepInTiles(fn: MirFunction, unit: MatrixUnit): MirFunction {
  const { defUse, partners, wholeWave, hasWideTiles } = fn;
  const [ssa, newRegister] = [new Ssa(fn), registerMaker(defUse)];
  // The first of a pair of products reads these, though it does not name them.
  const fixed = new Set<Operand>([...(partners?.values() ?? [])].flatMap(({ b, c = [] }) => [...b, ...c]));
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  const flushedOnUse = new Set(fn.flushedOnUse);
  for (const block of fn.blocks) {
    const products = productsOf(block, unit);
    // Threads may end in a call, and all of a warp's must be there for each change of layout.
    if (products.length === 0 || block.statements.some(isCall)) continue;
    const search = new TwinSearch(block, products, defUse, ssa, fixed);
    if (search.sums.length === 0) continue;
    const entry = entryOf(block);
    const { before, body, after, originals, cost, saving } = new Rewriter(search, entry, ssa, newRegister);
    if (cost >= MOST_COST * saving || (unit === "wmma" && maySpill(block.statements, body.statements))) continue;
    for (const [twin, original] of originals) if (flushedOnUse.delete(original)) flushedOnUse.add(twin);
    const label = entry ? labelOfLoop(block) : [];
    const statements = [...before.statements, ...label, ...body.statements, ...after.statements];
    [...label, ...block.statements].forEach((old, index) => replacements.set(old, index === 0 ? statements : []));
  }
  return annotate(withReplacements(fn, replacements), { flushedOnUse, partners, wholeWave, hasWideTiles });
}

function maySpill(before: readonly MirStatement[], after: readonly MirStatement[]): boolean {
  const peak = peakPressure(after);
  return peak > CROWDED_REGISTERS && peak > peakPressure(before) + FEW_REGISTERS;
}

const isCall = ({ kind }: MirStatement): boolean => kind === "call";

/** If the block is a whole loop, into which control falls and out of which it falls, the block that it comes from. */
function entryOf(block: Block): Block | undefined {
  const { predecessors, successors, next } = block;
  const entry = predecessors.find((each) => each !== block);
  if (predecessors.length !== 2 || !predecessors.includes(block) || entry?.next !== block) return undefined;
  const jump = entry.statements.at(-1);
  if (jump && isTerminator(jump) && !jump.guard) return undefined;
  return successors.length === 2 && next && block.statements.at(-1)?.guard && labelOfLoop(block).length === 1
    ? entry
    : undefined;
}

function labelOfLoop({ statements }: Block): MirStatement[] {
  const last = statements.at(-1);
  return last?.kind === "branch" ? last.targets.map(({ label }) => label) : [];
}
