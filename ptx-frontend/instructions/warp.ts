// PTX ISA, "shfl", "vote", "match.sync", "activemask", "redux.sync" and "elect.sync".
import { form, type Modifiers } from "../forms.js";

/** `.sync` brings a member mask as the last operand. */
function masked(operands: string): (modifiers: Modifiers) => string {
  return ({ sync }) => (sync ? `${operands}, b32` : operands);
}

export default {
  shfl: form("shfl", "sync? mode=up|down|bfly|idx b32", masked("=b32, |pred, b32, b32, b32")),
  vote: [
    form("vote", "sync? mode=all|any|uni pred", masked("=pred, pred")),
    form("vote", "sync? mode=ballot b32", masked("=b32, pred")),
  ],
  matchAny: form("match", "any sync type=b32|b64", "=b32, type, b32"),
  matchAll: form("match", "all sync type=b32|b64", "=b32, |pred, type, b32"),
  activemask: form("activemask", "b32", "=b32"),
  redux: [
    form("redux", "sync operation=add|min|max type=u32|s32", "=type, type, b32"),
    form("redux", "sync operation=and|or|xor type=b32", "=type, type, b32"),
  ],
  reduxFloat: form("redux", "sync operation=min|max abs? NaN? f32", "=f32, f32, b32"),
  elect: form("elect", "sync", "=b32, |pred, b32"),
};
