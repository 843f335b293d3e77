// Keeps the sums that a loop carries in the matrix unit's tiles until it ends. They then change to NVIDIA's layout once, and not
// in each iteration.
//
//   LOOP: mma {s}, {a}, {b}, {s};  !carried-to(EXIT)
//         @more bra LOOP;
//   EXIT:
import type { Instruction } from "../../ptx-frontend/index.js";
import { parseShape } from "../../ptx-frontend/matrix-shapes.js";
import { findAccumulators } from "../analysis/carried-accumulators.js";
import { fitsTiles } from "../analysis/matrix-products.js";
import type { CarriedTiles } from "../mir/annotations.js";
import { Loop } from "../mir/cfg.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { soleExit } from "../mir/loops.js";
import { mapFunctions } from "../mir/program.js";
import type { MatrixUnit } from "../targets.js";
import type { Pass } from "./pass.js";

export const mmaAccumulators: Pass<MatrixUnit | undefined> = {
  name: "mma-accumulators",
  settingFor: ({ matrixUnit }) => matrixUnit,
  run: (program, { mnemonics }, unit) =>
    unit && [...mnemonics].some((each) => fitsTiles(each, unit))
      ? mapFunctions(program, (fn) => carry(fn, unit))
      : program,
};

/** Half of them. */
const MOST_CARRIED_REGISTERS = 128;

function carry(fn: MirFunction, unit: MatrixUnit): MirFunction {
  const carried = new Map(fn.nodes.flatMap((node) => (node instanceof Loop ? [...carryIn(node, fn, unit)] : [])));
  return annotate(fn, { carried });
}

function carryIn(
  loop: Loop,
  { defUse, partners, hasWideTiles }: MirFunction,
  unit: MatrixUnit,
): Map<Instruction, CarriedTiles> {
  const all = findAccumulators(loop, defUse, unit);
  const exit = all.length > 0 && soleExit(loop);
  const carried = new Map<Instruction, CarriedTiles>();
  if (!exit) return carried;
  const numbers = new Map(all.flatMap(({ products }, number) => products.map((product) => [product, number] as const)));
  const seconds = new Set(Array.from(numbers.keys(), (product) => partners?.get(product)?.instruction));

  // Products share tiles if they have as many rows and columns, and add to the same accumulators.
  const shared = new Map<string, CarriedTiles>();
  for (const first of numbers.keys()) {
    if (seconds.has(first)) continue;
    const second = partners?.get(first)?.instruction;
    const group = second ? [first, second] : [first];
    const own = group.flatMap((product) => numbers.get(product) ?? []);
    const { m, n } = parseShape(first.mnemonic.modifiers.shape);
    const key = [m, n, ...own].join();
    const tiles = shared.get(key) ?? { accumulators: own.flatMap((number) => all[number] ?? []), exit };
    shared.set(key, tiles);
    for (const product of group) carried.set(product, tiles);
  }
  const registersOfTile = unit === "wmma" || hasWideTiles ? 8 : 4;
  if (shared.size * registersOfTile > MOST_CARRIED_REGISTERS) carried.clear();
  return carried;
}
