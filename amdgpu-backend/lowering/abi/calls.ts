// Our calling convention: each parameter goes by value, whether PTX keeps it in a register or in the param space. A
// function in which a thread may exit returns a flag as well, since a lane cannot end before the rest of its wave.
import { asOperand, elementsOf, isUnsized, parameterBits } from "../../../ptx-frontend/ast.js";
import type { Call, Operand, Parameter, PtxFunction } from "../../../ptx-frontend/index.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { externalOf } from "../../analysis/externals.js";
import { possibleCallees } from "../../analysis/indirect-calls.js";
import {
  array,
  FALSE,
  i1,
  i32,
  int,
  makeValue,
  POINTERS,
  poison,
  struct,
  TRUE,
  type Type,
  typed,
  type Value,
  VOID,
} from "../../llvm/ir/values.js";
import type { ParameterCopy } from "../../mir/statements.js";
import { EXTERNALS } from "../device-runtime/externals.js";
import { lastErrorArguments } from "../device-runtime/last-error.js";
import type { FunctionContext } from "../function-context.js";
import { variablePointer } from "../memory/addresses.js";
import { readOperand } from "../operands.js";
import { CUDA_ERROR_INVALID_PC } from "./environment.js";
import { functionToken } from "./function-tokens.js";
import { checkStack } from "./stack-check.js";

/** No PTX name has a dot, so LLVM takes none of these for a function of the C library. */
export function calleeName(source: PtxFunction): string {
  return `${source.name}.callee`;
}

/** An array with no length stays in its caller's frame. */
function passedType(parameter: Parameter): Type {
  if (isUnsized(parameter)) return POINTERS.local;
  const bits = parameterBits(parameter);
  return [1, 8, 16, 32, 64].includes(bits) ? int(bits) : array(i32, Math.ceil(bits / 32));
}

export function argumentsOf(source: PtxFunction): Value[] {
  return source.params.map((param, index) => makeValue(passedType(param), `%a${index}`));
}

export function returnType(source: PtxFunction, graph: CallGraph): Type {
  const fields = [...source.results.map(passedType), ...(graph.mayExit(source) ? [i1] : [])];
  return source.isKernel || fields.length === 0 ? VOID : struct(fields);
}

function parameterPointer(fn: FunctionContext, operand: Operand): Value | undefined {
  const symbol = operand.kind === "symbol" ? operand.symbol : undefined;
  return symbol?.kind === "variable" && symbol.space === "param" ? variablePointer(fn, symbol) : undefined;
}

/** Between an integer and the array of words that passes it. */
function reinterpret({ ir }: FunctionContext, value: Value, type: Type): Value {
  if (value.type === type) return value;
  const memory = ir.alloca(array(i32, Math.ceil(type.bits / 32)), 4);
  ir.store(value, memory, { align: 4 });
  return ir.load(type, memory, { align: 4 });
}

function send(fn: FunctionContext, formal: Parameter, actual: Operand): Value {
  const { ir } = fn;
  const pointer = parameterPointer(fn, actual);
  if (isUnsized(formal)) return pointer ?? poison(POINTERS.local);
  if (pointer) return ir.load(passedType(formal), pointer, { align: 4 });
  const formals = formal.kind === "vector" ? formal.elements : [formal];
  const actuals = elementsOf(actual);
  const parts = formals.map(({ type }, index) => readOperand(fn, actuals[index] ?? actual, type));
  return reinterpret(fn, ir.concatenate(parts), passedType(formal));
}

function receive(fn: FunctionContext, formal: Parameter, destination: Operand, value: Value): void {
  const { ir } = fn;
  if (isUnsized(formal) && destination.kind === "symbol" && destination.symbol.kind === "variable") {
    fn.variables.set(destination.symbol, value);
    return;
  }
  const pointer = parameterPointer(fn, destination);
  if (pointer) {
    ir.store(value, pointer, { align: 4 });
    return;
  }
  const bits = parameterBits(formal);
  const registers = elementsOf(destination);
  const parts = ir.unpack(reinterpret(fn, value, int(bits)), int(bits / registers.length));
  parts.forEach((part, index) => fn.write(registers[index] ?? destination, part));
}

export function receiveArguments(fn: FunctionContext): void {
  const values = argumentsOf(fn.source);
  fn.source.params.forEach((param, index) => receive(fn, param, asOperand(param), values[index] ?? poison(VOID)));
}

export function lowerParameterCopy(fn: FunctionContext, { formal, to, from }: ParameterCopy): void {
  receive(fn, formal, to, send(fn, formal, from));
}

export function lowerReturn(fn: FunctionContext, exits: boolean): void {
  const { ir, source, plan } = fn;
  const type = returnType(source, plan.graph);
  fn.epilogue?.();
  if (type === VOID) {
    ir.terminate("ret void");
    return;
  }
  const fields = source.results.map((result) => send(fn, result, asOperand(result)));
  if (plan.graph.mayExit(source)) fields.push(exits ? TRUE : FALSE);
  const returned = fields.reduce(
    (sofar, field, index) => ir.value(type, `insertvalue ${typed(sofar)}, ${typed(field)}, ${index}`),
    poison(type),
  );
  ir.terminate(`ret ${typed(returned)}`);
}

export function lowerCall(fn: FunctionContext, call: Call): void {
  const { ir } = fn;
  const { callee, signature } = call;
  const args = signature.params.flatMap((formal, index) => {
    const actual = call.args[index];
    return actual ? send(fn, formal, actual) : [];
  });
  const results = signature.results.map((formal) => ({ formal, stackSlot: ir.stackSlot(passedType(formal)) }));
  const invoke = (source: PtxFunction): void => {
    const name = externalOf(source);
    if (name) {
      const result = EXTERNALS[name](fn, args);
      for (const { formal, stackSlot } of results) stackSlot.set(ir.resize(result, passedType(formal), true));
      return;
    }
    if (fn.plan.graph.reachesRecursion(source)) checkStack(fn, calleeName(source));
    const all = [...args, ...lastErrorArguments(fn)];
    const returned = ir.call(returnType(source, fn.plan.graph), `@"${calleeName(source)}"`, all);
    results.forEach(({ formal, stackSlot }, index) => stackSlot.set(ir.field(returned, index, passedType(formal))));
    if (fn.plan.graph.mayExit(source)) ir.when(ir.field(returned, results.length, i1), () => lowerReturn(fn, true));
  };

  if (callee.kind === "function") invoke(callee);
  else dispatch(fn, fn.read(callee, int(64)), possibleCallees(call, fn.source.module), invoke);
  results.forEach(({ formal, stackSlot }, index) => {
    const destination = call.results[index];
    if (destination) receive(fn, formal, destination, stackSlot.get());
  });
}

function dispatch(
  fn: FunctionContext,
  token: Value,
  callees: readonly PtxFunction[],
  invoke: (source: PtxFunction) => void,
): void {
  const { ir } = fn;
  const arms = callees.map((source) => ({ source, label: ir.newLabel() }));
  const [unknown, done] = [ir.newLabel(), ir.newLabel()];
  ir.switch(
    token,
    arms.map(({ source, label }) => [functionToken(source), label]),
    unknown,
  );
  for (const { source, label } of arms) {
    ir.place(label);
    invoke(source);
    ir.jump(done);
  }
  ir.place(unknown);
  fn.environment.fail(ir, CUDA_ERROR_INVALID_PC);
  ir.place(done);
}
