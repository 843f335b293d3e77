// The one place that knows which registers a statement reads and writes, and where they stand in an operand.
import type { Constant } from "../../ptx-frontend/constants.js";
import type { Operand, PtxFunction, Register, Variable } from "../../ptx-frontend/index.js";
import type { Operation } from "./statements.js";

type Visit = (register: Register) => void;

const NONE: readonly Operand[] = [];

/** What it computes from, leaving out its guard and what decides where control goes. */
export function sourcesOf(statement: Operation): readonly Operand[] {
  if (statement.kind === "instruction") return statement.sources;
  return statement.kind === "call" ? statement.args : statement.kind === "copy" ? [statement.from] : NONE;
}

export function destinationsOf(statement: Operation): readonly Operand[] {
  if (statement.kind === "instruction") return statement.destinations;
  return statement.kind === "call" ? statement.results : statement.kind === "copy" ? [statement.to] : NONE;
}

/** The operand that an instruction such as `mov.b32 to, from` always passes on unchanged. */
export function copiedOperand(statement: Operation): Operand | undefined {
  const isCopy = statement.kind === "instruction" && !statement.guard && statement.mnemonic.properties.isCopy;
  return isCopy ? statement.sources[0] : undefined;
}

export function isLiteral(operand: Operand | undefined): operand is Constant {
  return operand?.kind === "integer" || operand?.kind === "float";
}

export function isZeroConstant(operand: Operand | undefined): boolean {
  return operand?.kind === "integer" ? operand.value === 0n : operand?.kind === "float" && operand.bits === 0n;
}

export function forEachRead(statement: Operation, visit: Visit): void {
  forEachRegister(statement.guard, visit);
  if (statement.kind === "call") forEachRegister(statement.callee, visit);
  else if (statement.kind === "branch") forEachRegister(statement.index, visit);
  for (const operand of sourcesOf(statement)) forEachRegister(operand, visit);
}

export function readsAny(statement: Operation, registers: ReadonlySet<Register>): boolean {
  let found = false;
  forEachRead(statement, (register) => (found ||= registers.has(register)));
  return found;
}

export function forEachWrite(statement: Operation, visit: Visit): void {
  for (const operand of destinationsOf(statement)) forEachRegister(operand, visit);
}

/** Its reads, and then its writes. Instructions have a path of their own, since V8 is slow where it meets many shapes. */
export function forEachMention(statement: Operation, read: Visit, write: Visit): void {
  if (statement.kind !== "instruction") {
    forEachRead(statement, read);
    forEachWrite(statement, write);
    return;
  }
  if (statement.guard) forEachRegister(statement.guard, read);
  for (const operand of statement.sources) forEachRegister(operand, read);
  for (const operand of statement.destinations) forEachRegister(operand, write);
}

export function forEachRegister(operand: Operand | Variable | PtxFunction | undefined, visit: Visit): void {
  // Otherwise V8 compares each kind as a value of any type.
  if (!operand) return;
  switch (operand.kind) {
    case "register":
      visit(operand);
      break;
    case "vector":
      for (const element of operand.elements) forEachRegister(element, visit);
      break;
    case "address":
      forEachRegister(operand.base, visit);
      forEachRegister(operand.element?.index, visit);
      break;
    case "image":
      for (const each of [operand.image, operand.sampler, ...operand.coordinates]) forEachRegister(each, visit);
      break;
    case "sum":
    case "negated":
    case "selected":
      forEachRegister(operand.operand, visit);
      break;
    default:
  }
}

export type Rename = <Named extends Register | Variable>(named: Named) => Named;

/** The operand with each of its registers and variables replaced. */
export function renameOperand(operand: Operand, rename: Rename): Operand {
  const all = (operands: readonly Operand[]): Operand[] => operands.map((each) => renameOperand(each, rename));
  switch (operand.kind) {
    case "register":
      return rename(operand);
    case "vector":
      return { kind: "vector", elements: all(operand.elements) };
    case "symbol":
      return operand.symbol.kind === "variable"
        ? { kind: "symbol", symbol: rename(operand.symbol), offset: operand.offset }
        : operand;
    case "address": {
      const { base, offset, element } = operand;
      const address = { kind: "address", base: base && rename(base), offset } as const;
      return element ? { ...address, element: { ...element, index: element.index && rename(element.index) } } : address;
    }
    case "image": {
      const [image, sampler] = [rename(operand.image), operand.sampler && rename(operand.sampler)];
      return { ...operand, image, sampler, coordinates: all(operand.coordinates) };
    }
    case "sum":
    case "selected":
      return { ...operand, operand: rename(operand.operand) };
    case "negated":
      return { kind: "negated", operand: renameOperand(operand.operand, rename) };
    default:
      return operand;
  }
}
