// Gives each module its stores, and finds out what those already hold of it.
import { resolve } from "node:path";
import type { Target } from "../amdgpu-backend/targets.js";
import { InputError } from "../scanner/index.js";
import { compilerVersion } from "../store/compiler-version.js";
import { type Coverage, coverageOf } from "../store/coverage.js";
import { type Manifest, manifestOf, type ModuleFiles } from "../store/manifest.js";
import type { Condition, Store, StoredPart } from "../store/store.js";
import type { Diagnostic } from "../support/diagnostic.js";
import type { Inventory } from "./inventory.js";
import type { CheckOptions } from "./options.js";
import type { Problem } from "./report.js";
import { eachStep } from "./steps.js";
import { type ChosenStore, StoreChoice } from "./store-choice.js";
import { locate, locatorOf, type Unit, type UnitOccurrence } from "./units.js";
import type { WorkerPool } from "./workers/pool.js";

/** One module in one store, for one target. */
export interface TargetEntry {
  readonly store: Store;
  readonly target: Target;
  /** The stored parts, as they were when the run began. */
  readonly parts: readonly StoredPart[];
  /** The verdict on each kernel so far. It grows as kernels are compiled. */
  readonly coverage: Coverage;
  /** The kernels that this run has stored, whether as code or as failures. */
  readonly written: Set<string>;
}

/** One module in one store. */
export interface ModuleEntry extends ChosenStore {
  readonly occurrences: readonly [UnitOccurrence, ...UnitOccurrence[]];
  /** The condition of the stored manifest, after this run has written it, if it does. */
  readonly condition: Condition;
  readonly targetEntries: readonly TargetEntry[];
}

/** A unit, with its manifest and an entry for each store that it belongs in. */
export interface PlacedModule {
  readonly unit: Unit;
  readonly manifest: Manifest;
  readonly entries: readonly ModuleEntry[];
}

interface InspectedEntry extends ModuleEntry {
  readonly manifest?: Manifest;
}

export const reportedEntries = ({ entries }: PlacedModule): ModuleEntry[] =>
  entries.filter((entry) => !entry.isForOwner);

/** With a pool to read them, each store is given a current manifest for each of its modules. Else nothing is written. */
export async function placeModules(
  inventory: Inventory,
  targets: readonly Target[],
  options: CheckOptions & { readonly onPlaced?: (module: PlacedModule) => void },
  pool?: WorkerPool,
): Promise<PlacedModule[]> {
  const names = targets.map(({ name }) => name);
  const choice = new StoreChoice(names, options, pool !== undefined);

  function inspect({ key, occurrences }: Unit): InspectedEntry[] {
    const byStore = new Map<string, ChosenStore & { occurrences: [UnitOccurrence, ...UnitOccurrence[]] }>();
    for (const occurrence of occurrences) {
      for (const chosen of choice.storesFor(key, occurrence.root)) {
        const known = byStore.get(resolve(chosen.store.path));
        if (known) known.occurrences.push(occurrence);
        else byStore.set(resolve(chosen.store.path), { ...chosen, occurrences: [occurrence] });
      }
    }
    return [...byStore.values()].map((entry) => ({
      ...entry,
      ...entry.store.readManifest(key, entry.trust),
      targetEntries: targets.map((target) => readTargetEntry(entry, key, target)),
    }));
  }

  async function place(unit: Unit): Promise<PlacedModule | Problem> {
    const entries = inspect(unit);
    const lacking = entries.filter(({ condition }) => condition !== "current");
    const stored = entries.find(({ condition }) => condition === "current")?.manifest;
    if (stored && !options.strict && (lacking.length === 0 || !pool)) return { unit, manifest: stored, entries };
    // A module with no manifest has kernels to compile, and a core is idle while the first is read.
    if (!stored) pool?.prestart(1);
    const files = await describeUnit(unit, options.strict, pool);
    if ("code" in files) return files;
    const manifest = manifestOf(files);
    if (!pool) return { unit, manifest, entries };
    // A strict verdict is for this run alone.
    if (!options.strict || !manifest.error) for (const { store } of lacking) store.writeModule(unit.key, files);
    return { unit, manifest, entries: entries.map((entry) => ({ ...entry, condition: "current" })) };
  }

  const outcomes = new Map<Unit, PlacedModule | Problem>();
  const step = async (unit: Unit): Promise<void> => {
    const outcome = await place(unit);
    outcomes.set(unit, outcome);
    if (!("code" in outcome)) options.onPlaced?.(outcome);
  };
  await eachStep("read", inventory.units, options, step, pool?.jobsInFlight);
  const placed: PlacedModule[] = [];
  for (const outcome of inventory.units.flatMap((unit) => outcomes.get(unit) ?? [])) {
    if ("code" in outcome) inventory.problems.push(outcome);
    else placed.push(outcome);
  }
  inventory.problems.push(...choice.problems.values());
  return placed;
}

async function describeUnit(unit: Unit, isStrict = false, pool?: WorkerPool): Promise<ModuleFiles | Problem> {
  const [module, scrutiny] = [locatorOf(unit), isStrict ? "strict" : "outline"] as const;
  try {
    // A check that finds every manifest never loads the parser.
    const files: ModuleFiles | Diagnostic = pool
      ? await pool.describe(module, scrutiny)
      : (await import("./outline.js")).describe({ module, scrutiny, compiler: compilerVersion() });
    return "code" in files ? locate(files, unit.occurrences[0]) : files;
  } catch (error) {
    if (error instanceof InputError) return error.problem;
    throw error;
  }
}

function readTargetEntry({ store, trust }: ChosenStore, key: string, target: Target): TargetEntry {
  const parts = store.readParts(key, target.name, trust);
  return { store, target, parts, coverage: coverageOf(parts), written: new Set() };
}
