// What a run's kernels cost, from the simulator's counts of what they executed. This is a model, and no timing.
import { readFileSync } from "node:fs";
import { scratchFile, scratchTree } from "../../scripts/scratch.js";
import type { Command } from "../../scripts/setup/commands.js";
import { findLibLlvm } from "../../support/toolchain.js";
import { mustRun } from "../measure.js";
import { LAUNCHER } from "../programs.js";

export interface Build {
  /** What follows the launcher's choice of a target. */
  readonly command: Command;
  readonly env: NodeJS.ProcessEnv;
}

export interface Device {
  readonly target: string;
  /** Where the application sizes its grids by them. */
  readonly multiprocessors?: number;
}

/** An application's cases. A build's command is followed by a file for its floats, and the words of a case. */
export interface Suite {
  readonly name: string;
  /** Those of the compiler's main targets that the native build has. */
  readonly devices: readonly Device[];
  readonly cases: readonly string[];
  buildsFor(target: string): Record<"ours" | "native", Build>;
}

export interface Costs {
  readonly instructions: number;
  readonly vectorCycles: number;
  /** For global loads, one after another, in the wave that has most. */
  readonly waits: number;
  /** Accesses by instructions that a wave executes more than once. */
  readonly scratchInLoops: number;
  readonly flat: number;
  readonly matrix: number;
}

export interface KernelCosts extends Costs {
  readonly name: string;
  readonly scratchBytes: number;
  readonly wavesPerSimd: number;
}

interface Executed {
  readonly runs: number;
  readonly mnemonic: string;
}

const SIMDS_PER_MULTIPROCESSOR = 4;
const MATRIX = /^v_(wmma|mfma)_/;
const TRANSCENDENTAL = /^v_(rcp|rsq|sqrt|exp|log|sin|cos)_/;

/** The first row that matches gives an instruction's cycles, over those of a plain one, as in LLVM's scheduling models. */
type Weights = readonly (readonly [RegExp, number])[];

const RDNA: Weights = [
  [/^v_wmma_.*iu4/, 16],
  [/^v_wmma_/, 32],
  [/^v_.*_f64/, 32],
  [TRANSCENDENTAL, 4],
  [/^v_(mul_(lo|hi)_[ui]32|mad_(co_)?[ui]64)/, 4],
  [/^v_(lshlrev|lshrrev|ashrrev)_[bi]64/, 2],
  [/^v_/, 1],
];

const CDNA3: Weights = [
  [/^v_mfma_.*_32x32x/, 8],
  [/^v_mfma_.*_4x4x/, 2],
  [/^v_mfma_/, 4],
  [TRANSCENDENTAL, 4],
  [/^v_/, 1],
];

function costsOf(launch: string, weights: Weights): KernelCosts {
  const [heading = "", ...lines] = launch.trimEnd().split("\n");
  const field = (name: string): number => Number(new RegExp(` ${name}=(\\d+)`).exec(heading)?.[1]);
  const byAddress = new Map<string, Executed>();
  // Basic blocks overlap where a branch enters the middle of one.
  for (const [runs = "", address = "", mnemonic = ""] of lines.map((line) => line.split(" "))) {
    byAddress.set(address, { runs: Number(runs) + (byAddress.get(address)?.runs ?? 0), mnemonic });
  }
  const total = (weigh: (each: Executed) => number | boolean): number =>
    [...byAddress.values()].reduce((sum, each) => sum + each.runs * Number(weigh(each)), 0);
  return {
    name: heading.slice(0, heading.indexOf(" waves=")),
    instructions: total(() => 1),
    vectorCycles: total(({ mnemonic }) => weights.find(([pattern]) => pattern.test(mnemonic))?.[1] ?? 0),
    waits: field("round-trips"),
    scratchInLoops: total(
      ({ runs, mnemonic }) => runs > field("waves") && /^(scratch|buffer)_(load|store)/.test(mnemonic),
    ),
    flat: total(({ mnemonic }) => mnemonic.startsWith("flat_")),
    matrix: total(({ mnemonic }) => MATRIX.test(mnemonic)),
    scratchBytes: field("scratch"),
    wavesPerSimd: field("resident-waves") / SIMDS_PER_MULTIPROCESSOR,
  };
}

/** It leaves out the kernels with which HIP copies and fills. */
export function readCosts(file: string, target: string): KernelCosts[] {
  const launches = readFileSync(file, "utf8").split(/^# /m).slice(1);
  const kernels = launches.map((launch) => costsOf(launch, target.startsWith("gfx9") ? CDNA3 : RDNA));
  return kernels.filter(({ name }) => !/^(__amd_rocclr_|of ROCr)/.test(name));
}

let cache: string | undefined;

/** Runs a program in the simulator. */
export async function countCosts(target: string, { command, env }: Build): Promise<KernelCosts[]> {
  const counts = scratchFile("");
  cache ??= scratchTree();
  await mustRun([LAUNCHER, "--simulate", target, ...command], {
    env: { ...process.env, XDG_CACHE_HOME: cache, ...env, ZLUDA_LLVM: findLibLlvm(), ZLUDA_SIMULATE_COUNTS: counts },
    isQuiet: true,
  });
  return readCosts(counts, target);
}

export function totalOf(kernels: readonly Costs[], field: keyof Costs): number {
  return kernels.reduce((sum, kernel) => sum + kernel[field], 0);
}

/** Several launches of one kernel, as one. */
export function combined(launches: readonly [KernelCosts, ...KernelCosts[]]): KernelCosts {
  const fields = ["instructions", "vectorCycles", "waits", "scratchInLoops", "flat", "matrix"] as const;
  return { ...launches[0], ...Object.fromEntries(fields.map((field) => [field, totalOf(launches, field)])) };
}
