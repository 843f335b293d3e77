// What the shim and HIP hand to running code. docs/store-format.md gives the shim's side.
import { ENVIRONMENT_SYMBOL } from "../../interface.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i32, i64, makeValue, POINTERS, type Type, type Value } from "../../llvm/ir/values.js";
import { CLOBBERS_MEMORY } from "../memory/ordering.js";

const ENTRIES = [
  "device",
  "managed",
  "status",
  "printf",
  "assert",
  "heap",
  "ldsOverflow",
  "localOverflow",
  "launches",
] as const;
export type TableEntry = (typeof ENTRIES)[number];
const TABLE: Value = makeValue(POINTERS.const, `@${ENVIRONMENT_SYMBOL}`);
const INVARIANT = "!invariant.load !{}";

export const LAUNCH_INFO_BYTES = 16;
const LAUNCH_INFO = { gridWorkspace: [0, i64], dynamicSharedBytes: [8, i32] } as const;

export const TABLE_DECLARATION = `${TABLE.text} = external protected addrspace(4) constant [${ENTRIES.length} x i64], align 8`;

/** For an entry that the kernel has asked its `Environment` for. */
export function readTable(ir: Builder, entry: TableEntry): Value {
  return ir.load(POINTERS.global, ir.offset(TABLE, 8 * ENTRIES.indexOf(entry)), { metadata: INVARIANT });
}

/** Notes which of these a kernel's code asks for. */
export class Environment {
  readonly entries = new Set<TableEntry>();
  /** Of our own routines and constants. */
  readonly definitions = new Set<string>();
  /** The offsets of the arguments for which it wants a window. */
  readonly windows: number[] = [];
  usesLaunchInfo = false;

  get slots(): number[] {
    return Array.from(this.entries, (entry) => ENTRIES.indexOf(entry));
  }

  include({ definitions, entries }: Environment): void {
    for (const definition of definitions) this.definitions.add(definition);
    for (const entry of entries) this.entries.add(entry);
  }

  address(ir: Builder, entry: TableEntry): Value {
    this.entries.add(entry);
    return readTable(ir, entry);
  }

  /** It is the last argument, so any function finds it just before the hidden ones. */
  launchInfo(ir: Builder, field: keyof typeof LAUNCH_INFO): Value {
    this.usesLaunchInfo = true;
    const [offset, type] = LAUNCH_INFO[field];
    return hiddenArgument(ir, offset - LAUNCH_INFO_BYTES, type);
  }

  /** Reports a CUresult and ends the wave. s_trap would make HIP abort the process. */
  fail(ir: Builder, status: number): void {
    ir.store(constant(i32, status), this.address(ir, "status"), { atomic: "release" });
    ir.statement(`call void asm sideeffect "s_endpgm", ${CLOBBERS_MEMORY}()`);
    ir.terminate("unreachable");
  }
}

/** Whether any wave of the context has failed. */
export function hasTrapped(ir: Builder, environment: Environment): Value {
  return ir.icmp("ne", ir.load(i32, environment.address(ir, "status"), { atomic: "monotonic" }), 0);
}

/** LLVM's AMDGPU guide, "Code Object V5 Metadata". */
export function hiddenArgument(ir: Builder, offset: number, type: Type, range?: readonly [number, number]): Value {
  const pointer = ir.offset(ir.intrinsic(POINTERS.const, "amdgcn.implicitarg.ptr"), offset);
  const bounds = range ? `, !range !{${type.text} ${range[0]}, ${type.text} ${range[1] + 1}}` : "";
  return ir.load(type, pointer, { metadata: INVARIANT + bounds });
}

export const CUDA_ERROR_ILLEGAL_ADDRESS = 700;
export const CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701;
export const CUDA_ERROR_INVALID_PC = 718;
export const CUDA_ERROR_LAUNCH_FAILED = 719;
