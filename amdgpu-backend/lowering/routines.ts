import type { Builder } from "../llvm/ir/builder.js";
import { makeValue, POINTERS, type Type, typed, type Value, VOID } from "../llvm/ir/values.js";
import { Environment } from "./abi/environment.js";

type RoutineArguments<Params extends readonly Type[]> = { readonly [Index in keyof Params]: Value };
type Emit<Params extends readonly Type[]> = (
  ir: Builder,
  args: RoutineArguments<Params>,
  environment: Environment,
) => unknown;

/** A routine runs in its caller's float mode, so none may depend on how f32 subnormals are treated. */
const ATTRIBUTES =
  'noinline norecurse convergent nounwind null_pointer_is_valid "denormal-fp-math-f32"="dynamic,dynamic"';

/**
 * A function of our own, which a kernel holds once however often it calls it. None calls another: a leaf needs no
 * stack, so its callers need no scratch memory.
 */
export interface Routine {
  readonly result: Type;
  readonly params: readonly Type[];
  call(ir: Builder, environment: Environment, args: readonly Value[]): Value;
}

/** `emit` returns the result, if there is one. It runs once for each target, when the routine is first called. */
export function routine<const Params extends readonly Type[]>(
  name: string,
  result: Type,
  params: Params,
  emit: Emit<Params>,
): Routine {
  const needs = new Map<string, Environment>();
  const define = (ir: Builder, symbol: string): Environment => {
    const environment = new Environment();
    const args = params.map((type, index) => makeValue(type, `%a${index}`));
    const returned = emit(ir, args as RoutineArguments<Params>, environment);
    ir.terminate(result === VOID ? "ret void" : `ret ${typed(returned as Value)}`);
    const header = `define internal ${result.text} ${symbol}(${args.map(typed).join(", ")})`;
    environment.definitions.add(`${header} ${ATTRIBUTES} {${ir.toString()}\n}\n`);
    needs.set(ir.target.name + symbol, environment);
    return environment;
  };
  return {
    result,
    params,
    call(ir, environment, args) {
      const symbol = `@zluda.${name}${ir.suffix}`;
      environment.include(needs.get(ir.target.name + symbol) ?? define(ir.forRoutine(), symbol));
      return ir.call(result, symbol, args);
    },
  };
}

/** Read-only words of our own, which a kernel also holds once. The function returned gives their address. */
export function constantWords(name: string, words: readonly number[]): (environment: Environment) => Value {
  const address = makeValue(POINTERS.const, `@zluda.${name}`);
  const items = words.map((word) => `i32 ${word}`).join(", ");
  const text = `${address.text} = internal addrspace(4) constant [${words.length} x i32] [${items}], align 16\n`;
  return (environment) => {
    environment.definitions.add(text);
    return address;
  };
}
