// PTX ISA, "shfl", "vote", "match.sync", "activemask", "redux.sync" and "elect.sync".
import { form, having, type Effects, type Modifiers } from "../forms.js";

/** `.sync` brings a member mask as the last operand. */
function masked(operands: string): (modifiers: Modifiers) => string {
  return ({ sync }) => (sync ? `${operands}, b32` : operands);
}

function collective(result: "common" | "perLane"): Effects {
  return ({ sync }) => ({ result, convergence: sync ? "masked" : "implicit" });
}

export default {
  shfl: having(
    collective("perLane"),
    form("shfl", "sync? mode=up|down|bfly|idx b32", masked("=b32, |pred, b32, b32, b32")),
  ),
  vote: having(collective("common"), [
    form("vote", "sync? mode=all|any|uni pred", masked("=pred, pred")),
    form("vote", "sync? mode=ballot b32", masked("=b32, pred")),
  ]),
  matchAny: having(collective("perLane"), form("match", "any sync type=b32|b64", "=b32, type, b32")),
  matchAll: having(collective("common"), form("match", "all sync type=b32|b64", "=b32, |pred, type, b32")),
  activemask: having({ result: "common" }, form("activemask", "b32", "=b32")),
  redux: having(collective("common"), [
    form("redux", "sync operation=add|min|max type=u32|s32", "=type, type, b32"),
    form("redux", "sync operation=and|or|xor type=b32", "=type, type, b32"),
  ]),
  reduxFloat: having(collective("common"), form("redux", "sync operation=min|max abs? NaN? f32", "=f32, f32, b32")),
  elect: having(collective("perLane"), form("elect", "sync", "=b32, |pred, b32")),
};
