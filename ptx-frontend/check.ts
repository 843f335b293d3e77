// Holds an instruction's operands to the rules of its form.
import { type Instruction, type Operand, SINK } from "./ast.js";
import { encodeConstant } from "./constants.js";
import type { Mnemonic, OperandRule } from "./forms.js";
import { quote } from "./source.js";
import { type PtxType, registerHolds } from "./types.js";

/** `second` is the operand after a bar. Returns the instruction, with its operands in the form's order, or what is wrong with them. */
export function checkedInstruction(
  at: number,
  guard: Operand | undefined,
  mnemonic: Mnemonic,
  written: readonly (Operand | undefined)[],
  second: Operand | undefined,
): Instruction | string {
  // An array that is pushed to has room for sixteen more, and these last as long as the tree.
  const destinations = new Array<Operand>(mnemonic.destinations.length);
  const sources = new Array<Operand>(mnemonic.sources.length);
  let destinationCount = 0;
  let sourceCount = 0;
  let next = 0;
  let secondIsTaken = !second;
  let passedOver: string | undefined;
  for (const rule of mnemonic.operands) {
    if (rule.shape === "any") {
      destinations.length = destinationCount;
      sources.length = sourceCount;
      return { kind: "instruction", at, guard, mnemonic, destinations, sources };
    }
    const operand = rule.afterBar ? second : written[next];
    if (!operand && !rule.optional) return "too few operands";
    const problem = operand && operandProblem(rule, operand);
    if (problem) {
      passedOver = `operand ${rule.afterBar ? next : next + 1} ${problem}`;
      if (!rule.optional || rule.afterBar) return passedOver;
    }
    const taken = problem ? undefined : operand;
    if (rule.afterBar) secondIsTaken = true;
    else if (taken) next++;
    const sorted = taken ? normalise(rule, taken) : SINK;
    if (rule.isDestination) destinations[destinationCount++] = sorted;
    else sources[sourceCount++] = sorted;
  }
  if (written[next] || !secondIsTaken) return passedOver ?? "too many operands";
  return { kind: "instruction", at, guard, mnemonic, destinations, sources };
}

/** A vector of one and a scalar stand for each other. */
function normalise(rule: OperandRule, operand: Operand): Operand {
  if (rule.shape !== "value" || (rule.length !== undefined) === (operand.kind === "vector")) return operand;
  return operand.kind === "vector" ? (operand.elements[0] ?? SINK) : { kind: "vector", elements: [operand] };
}

function operandProblem(rule: OperandRule, operand: Operand): string | undefined {
  if (rule.shape === "constant") return operand.kind === "integer" ? undefined : "must be an integer constant";
  if (!rule.type) return operand.kind === "address" ? undefined : "must be an address in brackets";
  const { type, length = 1 } = rule;
  if (rule.shape === "image") {
    if (operand.kind !== "image") return "must be an image and its coordinates in brackets";
    // Coordinates may be padded to four.
    if (operand.coordinates.length < length) return `must have ${length} coordinates`;
    return firstProblem(rule, type, operand.coordinates.slice(0, length));
  }
  if (operand.kind !== "vector")
    return length === 1 ? scalarProblem(rule, type, operand) : `must have ${length} elements`;
  if (operand.elements.length !== length) return length === 1 ? "cannot be a vector" : `must have ${length} elements`;
  return firstProblem(rule, type, operand.elements);
}

function firstProblem(rule: OperandRule, type: PtxType, elements: readonly Operand[]): string | undefined {
  for (const element of elements) {
    const problem = scalarProblem(rule, type, element);
    if (problem) return problem;
  }
  return undefined;
}

type Latitude = Pick<OperandRule, "isDestination" | "mayBeWider" | "maySelect" | "mayNegate">;

/** For an operand that no form describes. */
export function plainProblem(type: PtxType, operand: Operand, isDestination = false): string | undefined {
  const mayNegate = type.kind === "predicate";
  return scalarProblem({ isDestination, mayBeWider: false, maySelect: false, mayNegate }, type, operand);
}

function scalarProblem(rule: Latitude, type: PtxType, operand: Operand): string | undefined {
  switch (operand.kind) {
    case "register":
      if (registerHolds(operand.type, type, rule.mayBeWider)) return undefined;
      return `must be a .${type.name}, and ${quote(operand.name)} is a .${operand.type.name}`;
    case "selected":
      return rule.maySelect ? scalarProblem(rule, type, operand.operand) : `cannot have ${quote(operand.selector)}`;
    case "sink":
      return rule.isDestination ? undefined : "cannot be '_'";
  }
  if (rule.isDestination) return "must be a register";
  switch (operand.kind) {
    case "negated":
      return rule.mayNegate ? scalarProblem(rule, type, operand.operand) : "cannot be negated";
    case "integer":
    case "float":
      return encodeConstant(operand, type) === undefined ? `is not a .${type.name} constant` : undefined;
    case "special":
      return type.kind === "float" ? `must be a .${type.name}` : undefined;
    case "sum":
      return type.kind === "float" ? `must be a .${type.name}` : scalarProblem(rule, type, operand.operand);
    case "address":
    case "symbol":
      if (operand.kind === "address" && !operand.element) return `must be a .${type.name}`;
      return type.kind === "float" || type.bits < 16 ? `must be a .${type.name}, not an address` : undefined;
    default:
      return `must be a .${type.name}`;
  }
}
