// The recorded cases. The build packs them from test/instructions/, with test/instructions/pack.js.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Slot } from "./compare.js";

/** A kernel named `test`, whose parameters are its input, its output and then `integers`. */
export interface Case {
  readonly name: string;
  readonly ptx: string;
  readonly block: readonly [number, number, number];
  readonly blocks: number;
  readonly shared: number;
  readonly integers?: readonly number[];
  readonly threads: number;
  readonly slots: readonly Slot[];
  /** Both in base64. */
  readonly input: string;
  readonly expected: string;
}

/** Those whose names hold `only`. */
export function readCases(folder: string, only: string): Case[] {
  const cases = JSON.parse(gunzipSync(readFileSync(join(folder, "cases.json.gz"))).toString()) as Case[];
  return cases.filter(({ name }) => name.includes(only));
}
