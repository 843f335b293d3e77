// The LLVM module of a kernel and its callees.
import type { Variable } from "../../ptx-frontend/index.js";
import { alignUp } from "../../support/align.js";
import { maxThreads } from "../analysis/launch-bounds.js";
import { loopPressure } from "../analysis/loop-pressure.js";
import { isProduct } from "../analysis/matrix-products.js";
import { ALIGNED_SUFFIX, KERNEL_SYMBOL, type KernelModule } from "../interface.js";
import { Builder } from "../llvm/ir/builder.js";
import { constant, i128, makeValue, POINTERS, typed } from "../llvm/ir/values.js";
import { askingFor, MODULE_OPTIONS } from "../llvm/settings.js";
import type { MirFunction } from "../mir/function.js";
import { functionsOf, type MirProgram } from "../mir/program.js";
import type { Target } from "../targets.js";
import { WARP_SIZE } from "../targets.js";
import { argumentsOf, calleeName, receiveArguments, returnType } from "./abi/calls.js";
import { entryStub } from "./abi/entry-stub.js";
import { Environment, LAUNCH_INFO_BYTES, TABLE_DECLARATION } from "./abi/environment.js";
import { hasFixedShared } from "./abi/fixed-shared.js";
import { parameterLayout } from "./abi/layout.js";
import { lastErrorArguments } from "./device-runtime/last-error.js";
import { LOOP_HINTS } from "./edges.js";
import { leavesIeeeMode } from "./float/extremes.js";
import { FunctionContext } from "./function-context.js";
import type { KernelContext, KernelPlan } from "./kernel-context.js";
import { sharedPointer } from "./memory/addresses.js";
import { WINDOW_BYTES, WINDOWS } from "./memory/device-windows.js";
import { LdsOverflowBuilder } from "./memory/lds-overflow.js";
import { SPARE_BYTES } from "./memory/lds-slots.js";
import { claimLocalMemory, LocalOverflowBuilder, overflowsScratch } from "./memory/local-overflow.js";
import { blockBarrier } from "./memory/ordering.js";
import { lowerBody } from "./statements.js";
import { endSpareLanes } from "./warp/half-waves.js";

/** Version 5, since HIP up to 6.2 does not know LLVM's default of 6. */
const PREAMBLE = `target triple = "amdgcn-amd-amdhsa"
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
${LOOP_HINTS}
${TABLE_DECLARATION}
`;

/** HIP cannot launch a kernel that asks for a hostcall buffer on every machine, and we use none of these. */
const UNUSED_SERVICES = ["hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue", "completion-action"];

const MOST_VGPRS = 256;

export function lowerKernel(program: MirProgram, plan: KernelPlan, target: Target): KernelModule {
  const { kernel, shared } = plan;
  if (shared.size > target.sharedBytes) {
    const message = `needs more static shared memory than the ${target.sharedBytes} bytes that the GPU has`;
    throw kernel.module.source.error(kernel.at, "too-much-shared-memory", message, "use a build with smaller tiles");
  }
  if (plan.overflowsLds && shared.size - plan.declaredSharedBytes > SPARE_BYTES) {
    const message = "aligns its dynamic shared memory too widely to have more of it than the GPU has";
    throw kernel.module.source.error(kernel.at, "too-much-shared-memory", message, "use a build with smaller tiles");
  }
  const { aligned, flushesSubnormals, hasHalfWaves = false, assumesAlignedRows: hasAlignedRows = false } = program;
  const environment = new Environment();
  // HIP is told of no dynamic bytes, so the shim finds them there when a program asks about a graph's node.
  environment.usesLaunchInfo = plan.overflowsLds;
  const pressures = pressuresOf(program);
  const kernelContext = { plan, target, environment, flushesSubnormals, hasHalfWaves, hasAlignedRows, pressures };
  // The callees come first: they may ask for the launch information, which is an argument of the kernel.
  const callees = program.callees
    .toReversed()
    .map((callee) => defineCallee(callee, kernelContext))
    .reverse();
  // Both builds take the same arguments, so both are lowered before either is defined.
  const bodies = [program.kernel, ...(aligned ? [aligned] : [])].map((each) => lowerKernelBody(each, kernelContext));
  const builds = bodies.flatMap((fn, index) => defineKernel(KERNEL_SYMBOL + (index > 0 ? ALIGNED_SUFFIX : ""), fn));
  const { usesLaunchInfo, windows } = environment;
  const description = {
    name: kernel.name + plan.variant,
    shared: plan.declaredSharedBytes,
    maxThreads: maxThreads(kernel, hasHalfWaves),
    ...(usesLaunchInfo && { launchInfo: alignUp(parameterLayout(kernel).size, 8) + WINDOW_BYTES * windows.length }),
    ...(windows.length > 0 && { windows }),
    ...(aligned && { alignedWidth: WARP_SIZE }),
    ...(program.assumedThreads && { assumedThreads: program.assumedThreads }),
    ...(program.assumesOneRow && { assumesOneRow: true }),
    ...(hasAlignedRows && { assumesAlignedRows: true }),
    ...(program.assumesFullWaves && { assumesFullWaves: true }),
    ...(hasHalfWaves && { hasHalfWaves }),
    ...(hasFixedShared(plan) && { hasFixedShared: true }),
    ...(environment.entries.has("launches") && { isParent: true }),
    ...([...plan.graph.mnemonics].some(({ opcode }) => opcode === "tex" || opcode === "tld4") && {
      readsTextures: true,
    }),
  };
  const start = askingFor(optionsFor(kernelContext)) + PREAMBLE;
  const ir = encode([start, ...environment.definitions, ...callees, ...builds]);
  return { kernel: description, ir, environment: environment.slots };
}

/** IR is all ASCII. */
function encode(parts: readonly string[]): Buffer {
  const bytes = Buffer.allocUnsafe(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((offset, part) => offset + bytes.write(part, offset, "latin1"), 0);
  return bytes;
}

function optionsFor({ pressures }: KernelContext): string[] {
  const mustSpill = [...pressures.values()].some(({ peakWords }) => peakWords > MOST_VGPRS);
  return [
    ...(mustSpill ? [MODULE_OPTIONS.reverseLocalAssignment] : []),
    ...(pressures.size > 0 ? [MODULE_OPTIONS.withoutStrengthReduction] : []),
  ];
}

function pressuresOf(program: MirProgram): KernelContext["pressures"] {
  return new Map(
    functionsOf(program).flatMap((fn) => {
      const pressure = loopPressure(fn);
      return pressure ? [[fn, pressure]] : [];
    }),
  );
}

function lowerKernelBody(kernel: MirFunction, kernelContext: KernelContext): FunctionContext {
  const { plan } = kernelContext;
  const fn = newContext(kernel, kernelContext);
  parametersOf(plan).forEach((param, index) => fn.variables.set(param, makeValue(POINTERS.const, `%a${index}`)));
  if (fn.hasHalfWaves) endSpareLanes(fn.ir);
  if (fn.ir instanceof LdsOverflowBuilder) fn.ir.claimSlot(fn);
  if (fn.ir instanceof LocalOverflowBuilder && plan.localOverflow) claimLocalMemory(fn, plan.localOverflow);
  lowerBody(fn, clearSharedStates);
  return fn;
}

function defineKernel(name: string, fn: FunctionContext): string[] {
  const { plan, target, environment } = fn;
  const args = parametersOf(plan).map(({ size, align }, index) => byReference(size, align, `%a${index}`));
  const windowBytes = WINDOW_BYTES * environment.windows.length;
  if (windowBytes > 0) args.push(byReference(windowBytes, 8, WINDOWS.text));
  if (environment.usesLaunchInfo) args.push(byReference(LAUNCH_INFO_BYTES, 8, "%launch"));
  const header = `define protected amdgpu_kernel void @"${name}"(${args.join(", ")})`;
  const lds = plan.overflowsLds ? target.sharedBytes : plan.shared.size;
  return [`${header} ${attributes(fn)} "amdgpu-lds-size"="${lds}" ${entryStub(target)} {`, ...fn.ir.parts(), "\n}\n"];
}

function parametersOf({ kernel }: KernelPlan): Variable[] {
  return [...parameterLayout(kernel).offsets.keys()];
}

function newContext(mir: MirFunction, kernelContext: KernelContext): FunctionContext {
  const { plan, target } = kernelContext;
  const Kind = overflowsScratch(plan, target) ? LocalOverflowBuilder : Builder;
  const ir = plan.overflowsLds ? new LdsOverflowBuilder(target, plan.stagingBytes) : new Kind(target);
  return new FunctionContext(mir, ir, kernelContext);
}

function byReference(size: number, align: number, name: string): string {
  return `${POINTERS.const.text} byref([${size} x i8]) align ${align} ${name}`;
}

function clearSharedStates({ ir, plan }: FunctionContext): void {
  for (const { offset, size } of plan.sharedStates.values()) {
    for (let at = offset; at < offset + size; at += 16) ir.store(constant(i128, 0), sharedPointer(ir, at));
  }
  if (plan.sharedStates.size > 0) blockBarrier(ir);
}

function defineCallee(callee: MirFunction, kernelContext: KernelContext): string {
  const { plan } = kernelContext;
  const { source } = callee;
  const fn = newContext(callee, kernelContext);
  lowerBody(fn, receiveArguments);
  const args = [...argumentsOf(source), ...lastErrorArguments(fn)].map(typed).join(", ");
  const header = `define internal ${returnType(source, plan.graph).text} @"${calleeName(source)}"(${args})`;
  const inlining = plan.graph.shouldInline(source) ? "alwaysinline" : "noinline";
  // Without this, LLVM takes any call for recursion, and the kernel gets a dynamic stack.
  const recursion = plan.graph.reachesRecursion(source) ? "" : "norecurse";
  return `${header} ${inlining} ${recursion} ${attributes(kernelContext)} {${fn.ir.toString()}\n}\n`;
}

function attributes({ plan, target, flushesSubnormals, hasHalfWaves }: KernelContext): string {
  const launched = Math.min(plan.threads, maxThreads(plan.kernel, hasHalfWaves)) * (hasHalfWaves ? 2 : 1);
  const subnormals = flushesSubnormals ? "preserve-sign" : "ieee";
  const hasProducts = [...plan.graph.mnemonics].some(isProduct);
  return [
    // Otherwise LLVM deletes a path that it can show to access address zero.
    "convergent nounwind null_pointer_is_valid",
    `"amdgpu-flat-work-group-size"="1,${launched}" "uniform-work-group-size"="true"`,
    `"denormal-fp-math-f32"="${subnormals},${subnormals}"`,
    ...(leavesIeeeMode(plan.graph) ? ['"amdgpu-ieee"="false"'] : []),
    // Otherwise LLVM waits for each load of a tile in turn, if that leaves room for one more wave.
    ...(hasProducts ? ['"amdgpu-memory-bound"="true"'] : []),
    // With a matrix in registers, "max-ilp" takes twice as many. Without, the other may wait for a loop's loads in turn.
    ...(target.hasLargeRegisterFile ? [`"amdgpu-sched-strategy"="max-${hasProducts ? "memory-clause" : "ilp"}"`] : []),
    ...UNUSED_SERVICES.map((service) => `"amdgpu-no-${service}"`),
  ].join(" ");
}
