import { encodeConstant } from "../../ptx-frontend/constants.js";
import type { Operand, Variable } from "../../ptx-frontend/index.js";
import type { PtxType } from "../../ptx-frontend/types.js";
import { constant, i1, int, type Value } from "../llvm/ir/values.js";
import { functionToken } from "./abi/function-tokens.js";
import type { FunctionContext } from "./function-context.js";
import { addressInVariable, operandPointer, variablePointer } from "./memory/addresses.js";
import { readSpecialRegister } from "./special-registers.js";
import { irType } from "./value-types.js";

/** The checker has seen that the operand can be a `type`. A selector or a minus sign is the rule's to apply. */
export function readOperand(fn: FunctionContext, operand: Operand, type: PtxType): Value {
  const { ir } = fn;
  const wanted = irType(type);
  switch (operand.kind) {
    case "register":
      return fn.read(operand, wanted);
    case "integer":
    case "float": {
      const bits = encodeConstant(operand, type) ?? 0;
      return wanted.element ? ir.bitcast(constant(int(type.bits), bits), wanted) : constant(wanted, bits);
    }
    case "special":
      return fn.fit(readSpecialRegister(fn, operand.name, operand.component), wanted);
    case "negated": {
      const value = readOperand(fn, operand.operand, type);
      return wanted === i1 ? ir.not(value) : value;
    }
    case "selected":
      return readOperand(fn, operand.operand, type);
    case "sum":
      return ir.add(readOperand(fn, operand.operand, type), operand.offset);
    case "address": {
      const variable = operand.base as Variable;
      return addressInVariable(fn, variable, operandPointer(fn, operand, variable.space), wanted);
    }
    case "symbol": {
      const { symbol, offset } = operand;
      if (symbol.kind === "function")
        return constant(wanted, BigInt.asUintN(wanted.bits, functionToken(symbol) + offset));
      const pointer = variablePointer(fn, symbol);
      // The name of a texture or surface stands for its handle.
      if (symbol.type.kind === "opaque") return fn.fit(ir.load(int(64), pointer), wanted);
      return ir.add(addressInVariable(fn, symbol, pointer, wanted), offset);
    }
    default:
      throw new Error(`a ${operand.kind} is not a value`);
  }
}
