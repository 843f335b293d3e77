// The check that NVIDIA's driver makes of a whole module when it is loaded.
import {
  type Instruction,
  isDefined,
  type Module,
  parseBody,
  PtxError,
  type PtxFunction,
} from "../ptx-frontend/index.js";
import { CallGraph } from "./analysis/call-graph.js";
import { maxThreads } from "./analysis/launch-bounds.js";
import { planKernel } from "./lowering/plan-kernel.js";
import { findRule } from "./lowering/rule-table.js";

/** The functions that will not compile, with the fault unless only lowering can name it. */
export type Faults = ReadonlyMap<PtxFunction, PtxError | undefined>;

const MOST_STATIC_SHARED = 48 << 10;

/** A kernel also has the faults of all that it may call. */
export function findFaults({ functions }: Module): Faults {
  const faults = new Map<PtxFunction, PtxError | undefined>();
  for (const fn of functions) {
    try {
      if (!fn.isKernel) parseBody(fn);
      else if (isSuspect(new CallGraph(fn))) faults.set(fn, undefined);
    } catch (error) {
      if (!(error instanceof PtxError)) throw error;
      faults.set(fn, error);
    }
  }
  return faults;
}

/** Whether the kernel has one of the faults that NVIDIA's assembler refuses, and that we find only in lowering. */
function isSuspect(graph: CallGraph): boolean {
  const symbols = [...graph.bodies.values()].flatMap(({ references }) => [...references]);
  let isFaulty = symbols.some((each) => each.kind === "variable" && each.space !== "shared" && !isDefined(each));
  graph.forEachInstruction((instruction) => {
    isFaulty ||= !findRule(instruction.mnemonic.form) || namesOtherSpace(instruction);
  });
  return isFaulty || planKernel(graph, "", maxThreads(graph.kernel)).declaredSharedBytes > MOST_STATIC_SHARED;
}

function namesOtherSpace({ mnemonic, sources }: Instruction): boolean {
  const address = sources.find((source) => source.kind === "address");
  const { space } = mnemonic.modifiers;
  return address?.base?.kind === "variable" && space !== undefined && !space.startsWith(address.base.space);
}

/**
 * Throws the first fault. An instruction or directive that we do not know may be newer than we are, so it fails only
 * its own kernels, unless that is all of them.
 */
export function validate({ kernels }: Module, faults: Faults): void {
  const errors = [...faults.values()].filter((error) => error !== undefined);
  const certain = errors.find(({ diagnostic }) => !/^(unknown|unsupported)-/.test(diagnostic.code));
  const fatal = certain ?? (kernels.every((kernel) => faults.get(kernel)) ? errors[0] : undefined);
  if (fatal) throw fatal;
}
