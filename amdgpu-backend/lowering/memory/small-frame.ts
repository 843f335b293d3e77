// nvcc keeps an array with a variable index in local memory, where a native build keeps it in registers. LLVM can do that
// only if it sees which variable an access reaches, and PTX's addresses are mere integers. But if a kernel has one local
// variable, and nothing else can reach its stack, every local access is an index into that one.
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type { Variable } from "../../../ptx-frontend/index.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, typed, type Value } from "../../llvm/ir/values.js";

/** What the kernel takes for the variable's address. Any will do that is aligned, and far from zero. */
export const FRAME_ADDRESS = 0x10000;
/** A variable index costs two instructions for each word. */
const MOST_BYTES = 64;

/** The kernel's one local variable, if it is small and is accessed only by whole words. */
export function smallFrameOf(graph: CallGraph): Variable | undefined {
  const { kernel, bodies, mnemonics } = graph;
  const ofStack = [...mnemonics].filter(usesStack);
  if (ofStack.length === 0 || !ofStack.every(movesWords) || graph.reaching(usesStack).size > 1) return undefined;
  const named = [...(bodies.get(kernel)?.references ?? [])].filter((symbol) => symbol.kind === "variable");
  const [only, other] = named.filter(({ space }) => space === "local");
  return only && !other && only.size <= MOST_BYTES && only.align <= FRAME_ADDRESS ? only : undefined;
}

function usesStack({ opcode, modifiers }: Mnemonic): boolean {
  return modifiers.space === "local" || opcode === "alloca";
}

function movesWords({ opcode, modifiers, destinations, sources }: Mnemonic): boolean {
  const element = (opcode === "ld" ? destinations[0] : opcode === "st" ? sources[1] : undefined)?.type;
  return (element?.bits ?? 0) * Number(modifiers.vector?.slice(1) ?? 1) >= 32;
}

export function wordOfFrame(ir: Builder, frame: Value, address: Value): Value {
  // LLVM would turn a plain index back into bytes, and then keep the variable in memory. It would also use GFX9's
  // register indexing for a uniform one, on which LLVM 22 crashes.
  const index = ir.opaque(ir.lshr(ir.sub(address, FRAME_ADDRESS), 2));
  return ir.value(frame.type, `getelementptr ${i32.text}, ${typed(frame)}, ${typed(index)}`);
}
