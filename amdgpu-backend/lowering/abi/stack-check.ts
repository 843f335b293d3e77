// Scratch memory has no bounds, so a stack that overflowed would write over other threads' frames. Only recursion can
// do that: HIP provides for all else from the size that LLVM works out, which covers every callee of a pointer too.
import { i32, POINTERS, typed } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { CUDA_ERROR_ILLEGAL_ADDRESS } from "./environment.js";

/** Of `private_segment_size` in HSA's dispatch packet. */
const PACKET_STACK_OFFSET = 24;

/** Fails the launch, as NVIDIA's driver does, unless there is room for a call to the function with this LLVM name. */
export function checkStack({ ir, environment, target }: FunctionContext, callee: string): void {
  // LLVM gives this symbol the size of the callee's frame and of its deepest chain of calls that does not recurse.
  // Its assembler takes a symbol that is defined later for a relative address, but not a difference.
  const symbol = `\\22.L${callee.replaceAll("$", "$$$$")}.private_seg_size\\22`;
  const needed = ir.value(i32, `call i32 asm "s_mov_b32 $0, ${symbol}-0", "=s"()`);
  // LLVM 22's stacksave takes the stack pointer, s32, for the whole wave's even where it is a lane's. Here it only
  // keeps the read after the prologue.
  const saved = ir.intrinsic(POINTERS.local, "stacksave");
  const pointer = ir.value(i32, `call i32 asm sideeffect "s_mov_b32 $0, s32", "=s,s"(${typed(saved)})`);
  const used = ir.lshr(pointer, target.hasFlatScratch ? 0 : Math.log2(target.waveSize));

  // The packet has what HIP really provides.
  const packet = ir.intrinsic(POINTERS.const, "amdgcn.dispatch.ptr");
  const provided = ir.load(i32, ir.offset(packet, PACKET_STACK_OFFSET));
  ir.when(ir.icmp("ugt", ir.add(used, needed), provided), () => environment.fail(ir, CUDA_ERROR_ILLEGAL_ADDRESS));
}
