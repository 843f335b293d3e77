// Joins the modules that were found into what the shim will load: each alone, or the parts of a device link together.
import { createHash } from "node:crypto";
import { readCubinSymbols } from "../fatbin/index.js";
import { type Image, InputError } from "../scanner/index.js";
import type { Diagnostic } from "../support/diagnostic.js";
import type { Problem } from "./report.js";
import type { ModuleLocator } from "./workers/protocol.js";

/** An image with PTX, and that PTX's key. */
export interface Part {
  readonly key: string;
  readonly image: Image;
}

export interface UnitOccurrence {
  /** In the order of their keys. Only a link has more than one. */
  readonly parts: readonly [Part, ...Part[]];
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

  /** Gives the unit's key, unless there are no parts. */
  add(unsorted: readonly Part[], root: string): string | undefined {
    const [first, ...rest] = unsorted.toSorted(compareKeys);
    if (!first) return undefined;
    const occurrence = { parts: [first, ...rest], root } as const;
    const key = rest.length === 0 ? first.key : linkKey(occurrence.parts);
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
function linkKey(sorted: readonly Part[]): string {
  const lines = ["link", ...sorted.map(({ key }) => key)];
  return createHash("sha256")
    .update(`${lines.join("\n")}\n`)
    .digest("hex");
}

export function compareKeys(a: Part | Unit, b: Part | Unit): number {
  return Number(a.key > b.key) - Number(a.key < b.key);
}

export function locatorOf({ key, occurrences }: Unit): ModuleLocator {
  return { key, parts: occurrences[0].parts };
}

export function positionOf({ file, member, kind, index }: Image): Pick<Problem, "file" | "member" | "fatbin"> {
  return { file, member, fatbin: kind === "fatbin" || index > 1 ? index : undefined };
}

/** Names the image that the diagnostic's line is in. */
export function locate({ part = 0, ...diagnostic }: Diagnostic, { parts }: UnitOccurrence): Problem {
  return { ...diagnostic, ...positionOf((parts[part] ?? parts[0]).image) };
}

/**
 * The module IDs of two links run together where their objects were neighbours on the host linker's command line. So
 * each part goes with the one of the possible `results` that has a symbol of its own, or else with its predecessor.
 */
export function separateLinks(parts: readonly Image[], results: readonly Image[]): Image[][] {
  if (results.length < 2) return [[...parts]];
  const symbols = results.map((image) => new Set(symbolsOf(image)));
  const owners = parts.map((part) =>
    symbolsOf(part)
      .map((name) => symbols.filter((set) => set.has(name)))
      .find((sets) => sets.length === 1)
      ?.at(0),
  );
  const links = new Map<unknown, Image[]>();
  let owner = owners.find(Boolean);
  parts.forEach((part, at) => {
    owner = owners[at] ?? owner;
    links.set(owner, [...(links.get(owner) ?? []), part]);
  });
  return [...links.values()];
}

function symbolsOf(image: Image): string[] {
  try {
    return readCubinSymbols(image);
  } catch (error) {
    // Machine code is never compiled, so damage to it costs only this hint.
    if (error instanceof InputError) return [];
    throw error;
  }
}
