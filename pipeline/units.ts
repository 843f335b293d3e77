// Joins the modules that were found into what the shim will load: each alone, or the inputs of a device link together.
import { readCubinSymbols } from "../fatbin/index.js";
import { type Image, InputError } from "../scanner/index.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { sha256 } from "../support/sha256.js";
import type { Problem } from "./report.js";
import type { ModuleLocator, PtxImage } from "./workers/protocol.js";

export interface UnitOccurrence {
  /** In the order of their keys. Only a link has more than one. */
  readonly inputs: readonly [PtxImage, ...PtxImage[]];
  /** The directory whose store it belongs in. */
  readonly root: string;
}

/** What is compiled and stored under one key. */
export interface Unit {
  readonly key: string;
  readonly occurrences: [UnitOccurrence, ...UnitOccurrence[]];
}

export class Units {
  private readonly byKey = new Map<string, Unit>();

  /** Gives the unit's key, unless there are no inputs. */
  add(unsorted: readonly PtxImage[], root: string): string | undefined {
    const [first, ...rest] = unsorted.toSorted(compareKeys);
    if (!first) return undefined;
    const occurrence = { inputs: [first, ...rest], root } as const;
    const key = rest.length === 0 ? (first.bodyKey ?? first.key) : linkKey(occurrence.inputs);
    const known = this.byKey.get(key);
    if (known) known.occurrences.push(occurrence);
    else this.byKey.set(key, { key, occurrences: [occurrence] });
    return key;
  }

  list(): Unit[] {
    return [...this.byKey.values()];
  }
}

/** The key is specified in docs/store-format.md, and the shim computes it too. */
function linkKey(sorted: readonly PtxImage[]): string {
  const lines = ["link", ...sorted.map(({ key }) => key)];
  return sha256(`${lines.join("\n")}\n`);
}

export function compareKeys(a: PtxImage | Unit, b: PtxImage | Unit): number {
  return Number(a.key > b.key) - Number(a.key < b.key);
}

export function locatorOf({ key, occurrences }: Unit): ModuleLocator {
  return { key, inputs: occurrences[0].inputs };
}

export function positionOf({ file, member, kind, index }: Image): Pick<Problem, "file" | "member" | "fatbin"> {
  return { file, member, fatbin: kind === "fatbin" || index > 1 ? index : undefined };
}

/** Adds to a diagnostic the file and image that its line is in. */
export function locate({ part = 0, ...diagnostic }: Diagnostic, { inputs }: UnitOccurrence): Problem {
  return { ...diagnostic, ...positionOf((inputs[part] ?? inputs[0]).image) };
}

/**
 * Splits what the scanner took for one device link. The module IDs of two links run together where their objects were
 * neighbours on the host linker's command line. `results` are the fatbins that may be a link's output. Each input goes
 * with the only result that defines one of its symbols, or else with the input before it.
 */
export function separateLinks(inputs: readonly Image[], results: readonly Image[]): Image[][] {
  if (results.length < 2) return [[...inputs]];
  const symbols = results.map((image) => new Set(symbolsOf(image)));
  const owners = inputs.map((input) =>
    symbolsOf(input)
      .map((name) => symbols.filter((set) => set.has(name)))
      .find((sets) => sets.length === 1)
      ?.at(0),
  );
  const links = new Map<unknown, Image[]>();
  let owner = owners.find(Boolean);
  inputs.forEach((input, at) => {
    owner = owners[at] ?? owner;
    links.set(owner, [...(links.get(owner) ?? []), input]);
  });
  return [...links.values()];
}

function symbolsOf(image: Image): string[] {
  try {
    return readCubinSymbols(image);
  } catch (error) {
    // Cubins are never compiled, so a damaged one is no error. It only gives no hint of its link.
    if (error instanceof InputError) return [];
    throw error;
  }
}
