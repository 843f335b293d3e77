// On RDNA 3, keeps the factors that a loop takes from outside compact, if they are too many to hold in WMMA's layout.
// That has every element in both halves of a warp, and so takes at least twice the registers.
//
//         ldmatrix {q}, [p];  !compact
//   LOOP: mma {s}, {q}, {k}, {s};
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { groupBy } from "../../support/collections.js";
import { loadsFactor, productsOf } from "../analysis/matrix-products.js";
import type { Block, Loop, Point } from "../mir/cfg.js";
import type { DefUse, Definition } from "../mir/def-use.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { copiedOperand } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { Pass } from "./pass.js";

export const mmaFactors: Pass<boolean> = {
  name: "mma-factors",
  settingFor: ({ rdna }) => rdna === 3,
  run: (program, { mnemonics }, isDoubled) =>
    isDoubled && [...mnemonics].some(loadsFactor) ? mapFunctions(program, markCompact) : program,
};

/** WMMA takes this many registers for one step along k, of one band or of two. */
const WORDS_PER_STEP = 4;
/** Up to here they may fit beside the sums, and then each product is spared their widening. */
const MOST_HELD_WORDS = 96;

type Load = Definition & { readonly statement: Instruction };

function markCompact(fn: MirFunction): MirFunction {
  const compactFactors = new Set<Instruction>();
  for (const [loop, blocks] of groupBy(fn.blocks, (block) => block.loop)) {
    const held = new Set(loop && blocks.flatMap((block) => stepsFromOutside(loop, block, fn)));
    if (WORDS_PER_STEP * held.size > MOST_HELD_WORDS) for (const { statement } of held) compactFactors.add(statement);
  }
  return annotate(fn, { compactFactors });
}

/** Of each step that the block's products take, the load of its first band. */
function stepsFromOutside(loop: Loop, block: Block, { defUse, partners }: MirFunction): Load[] {
  const products = productsOf(block, "wmma");
  const seconds = new Set(products.map(({ instruction }) => partners?.get(instruction)?.instruction));
  const loads: Load[] = [];
  for (const product of products) {
    if (seconds.has(product.instruction)) continue;
    const [a, b] = product.instruction.sources;
    // A's registers alternate between its two bands.
    for (const step of [...elementsOf(a).filter((_, index) => index % 2 === 0), ...elementsOf(b)]) {
      const load = loadOf(step, product, defUse);
      if (load && !loop.contains(load.block)) loads.push(load);
    }
  }
  return loads;
}

function loadOf(operand: Operand, point: Point, defUse: DefUse): Load | undefined {
  let definition: Definition | undefined;
  for (let held: Operand | undefined = operand; held?.kind === "register";) {
    definition = defUse.certainDefinition(held, definition ?? point);
    held = definition && copiedOperand(definition.statement);
  }
  const statement = definition?.statement;
  return statement?.kind === "instruction" && loadsFactor(statement.mnemonic) ? (definition as Load) : undefined;
}
