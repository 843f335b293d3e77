// LLVM definitions of a kernel and of its callees.
import type { Body, PtxFunction } from "../../ptx-frontend/index.js";
import { WARP_SIZE } from "../idioms/lanes.js";
import { blockBarrier } from "../idioms/ordering.js";
import { ALIGNED_SUFFIX, type LoweredKernel, SPILLED_SUFFIX } from "../interface.js";
import { constant, i128, POINTERS, typed } from "../llvm/ir/values.js";
import type { Schedule } from "../passes/thread-scheduling/schedule.js";
import type { Target } from "../targets.js";
import { sharedPointer } from "./addresses.js";
import { argumentsOf, calleeName, receiveArguments, returnType } from "./calls.js";
import { entryStub } from "./entry-stub.js";
import { Environment, LAUNCH_INFO_BYTES } from "./environment.js";
import { Frame, type Setting } from "./frame.js";
import type { KernelPlan } from "./kernel-plan.js";
import { maxThreads } from "./launch-bounds.js";
import { alignUp, parameterLayout } from "./layout.js";
import { spareSharedBytes, SpillingBuilder } from "./spilled-shared.js";
import { lowerBody } from "./statements.js";

export interface KernelDefinitions {
  readonly kernel: string;
  readonly callees: string;
  readonly environment: Environment;
  readonly description: LoweredKernel;
}

/** HIP cannot launch a kernel that asks for a hostcall buffer on every machine, and we use none of these. */
const UNUSED_SERVICES = ["hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue", "completion-action"];

export function lowerKernel(plan: KernelPlan, target: Target): KernelDefinitions {
  const { kernel, graph, shared } = plan;
  if (shared.size > target.sharedBytes) {
    const message = `needs more static shared memory than the ${target.sharedBytes} bytes that the GPU has`;
    throw kernel.module.source.error(kernel.at, "too-much-shared-memory", message, "use a build with smaller tiles");
  }
  if (plan.isSpilled && shared.size - plan.declaredSharedBytes > spareSharedBytes(target)) {
    const message = "aligns its dynamic shared memory too widely to have more of it than the GPU has";
    throw kernel.module.source.error(kernel.at, "too-much-shared-memory", message, "use a build with smaller tiles");
  }
  const { general, aligned } = plan.schedulesFor(target);
  const environment = new Environment();
  // HIP is told of no dynamic bytes, so the shim finds them there when a program asks about a graph's node.
  environment.usesLaunchInfo = plan.isSpilled;
  const setting = { plan, target, environment };
  const name = storedName(plan);
  // The callees come first: they may ask for the launch information, which is an argument of the kernel.
  const callees = [...graph.bodies]
    .slice(1)
    .reverse()
    .map(([fn, body]) => defineCallee(fn, body, setting))
    .reverse();
  const builds = [defineKernel(name, general, setting)];
  if (aligned) builds.push(defineKernel(name + ALIGNED_SUFFIX, aligned, setting));
  const description = {
    name,
    shared: plan.declaredSharedBytes,
    maxThreads: maxThreads(kernel),
    ...(environment.usesLaunchInfo && { launchInfo: alignUp(parameterLayout(kernel).size, 8) }),
    ...(aligned && { alignedWidth: WARP_SIZE }),
  };
  return { kernel: builds.join(""), callees: callees.join(""), environment, description };
}

function storedName({ kernel, isSpilled }: KernelPlan): string {
  return isSpilled ? kernel.name + SPILLED_SUFFIX : kernel.name;
}

function defineKernel(name: string, schedule: Schedule, setting: Setting): string {
  const { plan, target, environment } = setting;
  const frame = new Frame(plan.kernel, setting, schedule);
  const args = Array.from(parameterLayout(plan.kernel).offsets.keys(), (param, index) => {
    frame.addresses.bind(param, { type: POINTERS.const, text: `%a${index}` });
    return byReference(param.size, param.align, `%a${index}`);
  });
  if (frame.ir instanceof SpillingBuilder) frame.ir.claimSlot(frame);
  lowerBody(frame, schedule.statements ?? plan.graph.bodies.get(plan.kernel)?.statements ?? [], clearSharedStates);
  if (environment.usesLaunchInfo) args.push(byReference(LAUNCH_INFO_BYTES, 8, "%launch"));
  const header = `define protected amdgpu_kernel void @"${name}"(${args.join(", ")})`;
  const lds = plan.isSpilled ? target.sharedBytes : plan.shared.size;
  return `${header} ${attributes(plan)} "amdgpu-lds-size"="${lds}" ${entryStub(target)} {${frame.ir.toString()}\n}\n`;
}

function byReference(size: number, align: number, name: string): string {
  return `${POINTERS.const.text} byref([${size} x i8]) align ${align} ${name}`;
}

function clearSharedStates({ ir, plan }: Frame): void {
  for (const { offset, size } of plan.sharedStates.values()) {
    for (let at = offset; at < offset + size; at += 16) ir.store(constant(i128, 0), sharedPointer(ir, at));
  }
  if (plan.sharedStates.size > 0) blockBarrier(ir);
}

function defineCallee(fn: PtxFunction, body: Body, setting: Setting): string {
  const { plan } = setting;
  const frame = new Frame(fn, setting);
  lowerBody(frame, body.statements, receiveArguments);
  const args = argumentsOf(fn).map(typed).join(", ");
  const header = `define internal ${returnType(fn, plan.graph).text} @"${calleeName(fn)}"(${args})`;
  const inlining = plan.graph.shouldInline(fn) ? "alwaysinline" : "noinline";
  // Without this, LLVM takes any call for recursion, and the kernel gets a dynamic stack.
  const recursion = plan.graph.reachesRecursion(fn) ? "" : "norecurse";
  return `${header} ${inlining} ${recursion} ${attributes(plan)} {${frame.ir.toString()}\n}\n`;
}

function attributes(plan: KernelPlan): string {
  const subnormals = plan.flushesSubnormals ? "preserve-sign" : "ieee";
  return [
    // Otherwise LLVM deletes a path that it can show to access address zero.
    "convergent nounwind null_pointer_is_valid",
    `"amdgpu-flat-work-group-size"="1,${maxThreads(plan.kernel)}" "uniform-work-group-size"="true"`,
    `"denormal-fp-math-f32"="${subnormals},${subnormals}"`,
    ...UNUSED_SERVICES.map((service) => `"amdgpu-no-${service}"`),
  ].join(" ");
}
