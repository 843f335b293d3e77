import {
  declaredShared,
  type Module,
  parseInitializer,
  type PtxFunction,
  type Variable,
} from "../ptx-frontend/index.js";
import { MAX_INITIALIZED_BYTES } from "../ptx-frontend/limits.js";
import { quote } from "../ptx-frontend/source.js";
import { childKernels } from "./analysis/indirect-calls.js";
import { declaredExtent } from "./analysis/launch-bounds.js";
import type {
  DataSegment,
  KernelSignature,
  ModuleDescription,
  PlacedVariable,
  Pointer,
  SegmentName,
} from "./interface.js";
import { functionToken } from "./lowering/abi/function-tokens.js";
import { type Layout, parameterLayout, segmentLayouts, segmentOf } from "./lowering/abi/layout.js";
import type { Faults } from "./validate.js";

export function describeModule(module: Module, faults?: Faults): ModuleDescription {
  const layouts = Object.entries(segmentLayouts(module)) as [SegmentName, Layout][];
  const pointers: Pointer[] = [];
  const commonShared = commonSharedBound(module);
  const children = new Set(childKernels(module));
  return {
    ptxVersion: module.version,
    ptxTarget: module.target,
    segments: layouts.filter(([, { size }]) => size > 0).map(([name, layout]) => fill(name, layout, pointers)),
    variables: layouts.flatMap(([, { offsets }]) => Array.from(offsets, ([each, offset]) => place(each, offset))),
    pointers,
    kernels: module.kernels.map((kernel) => ({
      ...describeKernel(kernel, commonShared),
      isFaulty: faults?.has(kernel),
      ...(children.has(kernel) && { token: String(functionToken(kernel)) }),
    })),
  };
}

function place(variable: Variable, offset: number): PlacedVariable {
  const { name, size, type, space } = variable;
  const kind = (type.kind === "opaque" ? type.name : space) as PlacedVariable["kind"];
  return { name, kind, segment: segmentOf(variable), offset, size };
}

/** Gathers the segment's initial bytes, and adds the addresses that only loading can fill in to `pointers`. */
function fill(name: SegmentName, { offsets, size, align }: Layout, pointers: Pointer[]): DataSegment {
  const pieces: [offset: number, bytes: Uint8Array][] = [];
  let length = 0;
  for (const [variable, start] of offsets) {
    const { source } = variable.module;
    const put = (offset: number, bytes: Uint8Array): void => {
      if (bytes.length === 0) return;
      pieces.push([offset, bytes]);
      length = Math.max(length, offset + bytes.length);
      if (length <= MAX_INITIALIZED_BYTES) return;
      throw source.error(variable.at, "limit-exceeded", `more than ${MAX_INITIALIZED_BYTES} initialised bytes`);
    };
    const initializer = parseInitializer(variable);
    put(start, initializer.bytes);
    for (const { symbol, addend, from, bytes, offset } of initializer.addresses) {
      if (symbol.kind === "function") {
        put(start + offset, new Uint8Array(BigUint64Array.of(functionToken(symbol)).buffer, from, bytes));
        continue;
      }
      const to = segmentOf(symbol);
      const target = segmentLayouts(variable.module)[to].offsets.get(symbol);
      if (target === undefined) {
        throw source.error(variable.at, "undefined-symbol", `${quote(symbol.name)} is not defined in this module`);
      }
      pointers.push({ segment: name, offset: start + offset, to, addend: target + addend, from, bytes });
    }
  }
  const data = new Uint8Array(length);
  for (const [offset, bytes] of pieces) data.set(bytes, offset);
  return { name, size, align, data };
}

/** With the padding that each may need. Infinite if they are not known. */
function boundOf(variables: readonly Variable[] | undefined): number {
  return variables?.reduce((bytes, { size, align }) => bytes + size + align - 1, 0) ?? Infinity;
}

/** Of the shared variables that any kernel may reach: the module's own, and those of every function but the kernels. */
function commonSharedBound({ variables, functions }: Module): number {
  const callees = functions.filter(({ isKernel }) => !isKernel);
  const own = variables.filter(({ space }) => space === "shared");
  return callees.reduce((bytes, callee) => bytes + boundOf(declaredShared(callee)), boundOf(own));
}

function describeKernel(kernel: PtxFunction, commonShared: number): KernelSignature {
  const sharedBound = commonShared + boundOf(declaredShared(kernel));
  const { start = 0, end = 0 } = kernel.span ?? {};
  const [maxntid, reqntid] = [declaredExtent(kernel, "maxntid"), declaredExtent(kernel, "reqntid")];
  const all = [...parameterLayout(kernel).offsets];
  const visible = all.filter(([{ isHidden }]) => !isHidden);
  const places = (params: typeof all): KernelSignature["params"] =>
    params.map(([{ size }, offset]) => ({ offset, size }));
  return {
    name: kernel.name,
    params: places(visible),
    ...(visible.length < all.length && { allParams: places(all) }),
    weight: weigh(kernel.module.source.text.slice(start, end)),
    ...(maxntid && { maxntid }),
    ...(reqntid && { reqntid }),
    ...(sharedBound < 2 ** 31 && { sharedBound }),
  };
}

const BYTES_PER_STATEMENT = 32;
const COMMENT_THAT_MAY_COUNT = /\/\*|\/\/[^\n;/]*[;/]/;

/** By statements, not length: comments, line ends and long names must not change how kernels are batched. */
function weigh(body: string): number {
  const code = COMMENT_THAT_MAY_COUNT.test(body) ? body.replace(/\/\/[^\n]*|\/\*[^]*?\*\//g, "") : body;
  let statements = 1;
  for (let at = code.indexOf(";"); at >= 0; at = code.indexOf(";", at + 1)) statements++;
  return statements * BYTES_PER_STATEMENT;
}
