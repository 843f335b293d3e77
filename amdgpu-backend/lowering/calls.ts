// Our calling convention: each parameter goes by value, whether PTX keeps it in a register or in the param space. A
// function in which a thread may exit returns a flag as well, since a lane cannot end before the rest of its wave.
import { asOperand, elementsOf, parameterBits } from "../../ptx-frontend/ast.js";
import type { Call, Operand, Parameter, PtxFunction } from "../../ptx-frontend/index.js";
import { isParameterCopy } from "../analysis/accesses.js";
import {
  array,
  FALSE,
  i1,
  i32,
  int,
  poison,
  struct,
  TRUE,
  type Type,
  typed,
  type Value,
  VOID,
} from "../llvm/ir/values.js";
import { findExternal } from "../services/externals.js";
import type { CallGraph } from "./call-graph.js";
import { CUDA_ERROR_INVALID_PC } from "./environment.js";
import type { Frame } from "./frame.js";
import { functionToken, possibleCallees } from "./function-pointers.js";
import { checkStack } from "./stack-check.js";

/** Stands in the names of a kernel's callees until it is known whether another kernel has the very same ones. */
export const GROUP_PLACEHOLDER = ".GROUP";

export function calleeName(fn: PtxFunction): string {
  return fn.name + GROUP_PLACEHOLDER;
}

function passedType(parameter: Parameter): Type {
  const bits = parameterBits(parameter);
  return [1, 8, 16, 32, 64].includes(bits) ? int(bits) : array(i32, Math.ceil(bits / 32));
}

export function argumentsOf(fn: PtxFunction): Value[] {
  return fn.params.map((param, index) => ({ type: passedType(param), text: `%a${index}` }));
}

export function returnType(fn: PtxFunction, graph: CallGraph): Type {
  const fields = [...fn.results.map(passedType), ...(graph.mayExit(fn) ? [i1] : [])];
  return fn.isKernel || fields.length === 0 ? VOID : struct(fields);
}

function parameterPointer({ addresses }: Frame, operand: Operand): Value | undefined {
  const symbol = operand.kind === "symbol" ? operand.symbol : undefined;
  return symbol?.kind === "variable" && symbol.space === "param" ? addresses.ofVariable(symbol) : undefined;
}

/** Between an integer and the array of words that passes it. */
function reinterpret({ ir }: Frame, value: Value, type: Type): Value {
  if (value.type === type) return value;
  const memory = ir.alloca(array(i32, Math.ceil(type.bits / 32)), 4);
  ir.store(value, memory, { align: 4 });
  return ir.load(type, memory, { align: 4 });
}

function send(frame: Frame, formal: Parameter, actual: Operand): Value {
  const { ir } = frame;
  const pointer = parameterPointer(frame, actual);
  if (pointer) return ir.load(passedType(formal), pointer, { align: 4 });
  const formals = formal.kind === "vector" ? formal.elements : [formal];
  const actuals = elementsOf(actual);
  const parts = formals.map(({ type }, index) => frame.value(actuals[index] ?? actual, type));
  return reinterpret(frame, ir.concatenate(parts), passedType(formal));
}

function receive(frame: Frame, formal: Parameter, destination: Operand, value: Value): void {
  const { ir } = frame;
  const pointer = parameterPointer(frame, destination);
  if (pointer) {
    ir.store(value, pointer, { align: 4 });
    return;
  }
  const bits = parameterBits(formal);
  const registers = elementsOf(destination);
  const parts = ir.unpack(reinterpret(frame, value, int(bits)), int(bits / registers.length));
  parts.forEach((part, index) => frame.write(registers[index] ?? destination, part));
}

export function receiveArguments(frame: Frame): void {
  const values = argumentsOf(frame.fn);
  frame.fn.params.forEach((param, index) => receive(frame, param, asOperand(param), values[index] ?? poison(VOID)));
}

export function lowerReturn(frame: Frame, exits: boolean): void {
  const { ir, fn, plan } = frame;
  const type = returnType(fn, plan.graph);
  if (type === VOID) {
    ir.terminate("ret void");
    return;
  }
  const fields = fn.results.map((result) => send(frame, result, asOperand(result)));
  if (plan.graph.mayExit(fn)) fields.push(exits ? TRUE : FALSE);
  const returned = fields.reduce(
    (sofar, field, index) => ir.value(type, `insertvalue ${typed(sofar)}, ${typed(field)}, ${index}`),
    poison(type),
  );
  ir.terminate(`ret ${typed(returned)}`);
}

export function lowerCall(frame: Frame, call: Call): void {
  const { ir } = frame;
  const { callee, signature } = call;
  const args = signature.params.flatMap((formal, index) => {
    const actual = call.args[index];
    return actual ? send(frame, formal, actual) : [];
  });
  const results = signature.results.map((formal) => ({ formal, cell: ir.cell(passedType(formal)) }));
  const invoke = (fn: PtxFunction): void => {
    const external = findExternal(fn);
    if (external) {
      const fitted = external.params.map((type, index) => ir.resize(args[index] ?? poison(type), type));
      const result = external.call(ir, frame.environment, fitted);
      for (const { formal, cell } of results) cell.set(ir.resize(result, passedType(formal), true));
      return;
    }
    if (frame.plan.graph.reachesRecursion(fn)) checkStack(frame, calleeName(fn));
    const returned = ir.call(returnType(fn, frame.plan.graph), `@"${calleeName(fn)}"`, args);
    results.forEach(({ formal, cell }, index) => cell.set(ir.field(returned, index, passedType(formal))));
    if (frame.plan.graph.mayExit(fn)) ir.when(ir.field(returned, results.length, i1), () => lowerReturn(frame, true));
  };

  if (callee.kind === "function") invoke(callee);
  else if (isParameterCopy(call)) args.forEach((value, index) => results[index]?.cell.set(value));
  else dispatch(frame, frame.read(callee, int(64)), possibleCallees(call, frame.fn.module), invoke);
  results.forEach(({ formal, cell }, index) => {
    const destination = call.results[index];
    if (destination) receive(frame, formal, destination, cell.get());
  });
}

function dispatch(
  frame: Frame,
  token: Value,
  callees: readonly PtxFunction[],
  invoke: (fn: PtxFunction) => void,
): void {
  const { ir } = frame;
  const arms = callees.map((fn) => ({ fn, label: ir.newLabel() }));
  const [unknown, done] = [ir.newLabel(), ir.newLabel()];
  ir.switch(
    token,
    arms.map(({ fn, label }) => [functionToken(fn), label]),
    unknown,
  );
  for (const { fn, label } of arms) {
    ir.place(label);
    invoke(fn);
    ir.jump(done);
  }
  ir.place(unknown);
  frame.environment.fail(ir, CUDA_ERROR_INVALID_PC);
  ir.place(done);
}
