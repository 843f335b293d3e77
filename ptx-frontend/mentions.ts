// Which registers an operand or a statement names.
import type { Operand, Register, Statement, Variable, PtxFunction } from "./ast.js";

type Visit = (register: Register) => void;

export function forEachRegister(operand: Operand | Variable | PtxFunction | undefined, visit: Visit): void {
  switch (operand?.kind) {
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

export function forEachMention(statement: Statement, visit: Visit): void {
  if (statement.kind === "label") return;
  forEachRegister(statement.guard, visit);
  if (statement.kind === "instruction") {
    for (const operand of statement.destinations) forEachRegister(operand, visit);
    for (const operand of statement.sources) forEachRegister(operand, visit);
  } else if (statement.kind === "call") {
    for (const operand of [statement.callee, ...statement.results, ...statement.args]) forEachRegister(operand, visit);
  } else if (statement.kind === "branch") forEachRegister(statement.index, visit);
}
