// Moves each `ldmatrix` of a crowded block down to its first use. A compiler may load all of a tile's factors before the
// first product, and leave the order to NVIDIA's assembler. A long run of products keeps our order, and so would spill.
//
//   ldmatrix {a}, [p];  ldmatrix {b}, [q];         ldmatrix {a}, [p];  mma {s}, {a}, ...;
//   mma {s}, {a}, ...;  mma {t}, {b}, ...;    ->   ldmatrix {b}, [q];  mma {t}, {b}, ...;
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Register } from "../../ptx-frontend/index.js";
import { at, range } from "../../support/collections.js";
import { CROWDED_WORDS, peakPressure } from "../analysis/loop-pressure.js";
import { isProduct, loadsFactor } from "../analysis/matrix-products.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { separatesLoads } from "../mir/hoisting.js";
import { forEachMention, forEachRead, forEachWrite } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const factorSinking: Pass<boolean> = {
  name: "factor-sinking",
  settingFor: ({ hasLargeRegisterFile = false }) => hasLargeRegisterFile,
  run: (program, { mnemonics }, hasRoom) =>
    !hasRoom && [...mnemonics].some(loadsFactor) ? mapFunctions(program, sinkFactors) : program,
};

/** Fewer words than this are worth loading early, to hide the time that they take. */
const MANY_WORDS = 48;

function sinkFactors(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const { statements } of fn.blocks) {
    if (mostWordsAtOnce(statements) < MANY_WORDS || peakPressure(statements) <= CROWDED_WORDS) continue;
    withLateLoads(statements).forEach((each, index) => replacements.set(at(statements, index), [each]));
  }
  return withReplacements(fn, replacements);
}

/** That are loaded with no product between them. */
function mostWordsAtOnce(statements: readonly Operation[]): number {
  let [words, most] = [0, 0];
  for (const statement of statements) {
    if (statement.kind !== "instruction") continue;
    if (loadsFactor(statement.mnemonic)) most = Math.max(most, (words += elementsOf(statement.destinations[0]).length));
    else if (words > 0 && isProduct(statement.mnemonic)) words = 0;
  }
  return most;
}

/** Each load comes just before the first statement that it may not pass. */
function withLateLoads(statements: readonly Operation[]): Operation[] {
  const places = range(statements.length);
  const [nextMentions, nextWrites] = [new Map<Register, number>(), new Map<Register, number>()];
  let nextSeparator = statements.length;
  for (const index of places.toReversed()) {
    const statement = at(statements, index);
    if (separatesLoads(statement)) nextSeparator = index;
    else if (statement.kind === "instruction" && loadsFactor(statement.mnemonic)) {
      let obstacle = nextSeparator;
      const stopAt = (next: Map<Register, number>) => (register: Register) =>
        (obstacle = Math.min(obstacle, next.get(register) ?? Infinity));
      forEachMention(statement, stopAt(nextWrites), stopAt(nextMentions));
      places[index] = obstacle - 0.5;
    }
    forEachRead(statement, (register) => nextMentions.set(register, index));
    forEachWrite(statement, (register) => {
      nextMentions.set(register, index);
      nextWrites.set(register, index);
    });
  }
  return range(statements.length)
    .sort((a, b) => at(places, a) - at(places, b))
    .map((index) => at(statements, index));
}
