// What scheduled code needs that PTX cannot say. The parser knows none of it.
import { form, having } from "../../ptx-frontend/forms.js";

export const MIR_FORMS = {
  /** A vote of the wave, which may hold two warps. */
  anyInWave: having({ result: "common", convergence: "implicit" }, form("wave", "any", "=pred, pred")),
  /** A place that all the lanes on their way to it pass together. */
  reconverge: having({ convergence: "implicit" }, form("wave", "join", "")),
  /** The halves of a counted barrier. The first takes its id, count and vote, and gives the round that the warp joined. */
  joinRound: having(
    ({ aligned }) => ({ result: "common", convergence: aligned ? "aligned" : "warp", writesMemory: true }),
    form("round", "join aligned?", "=u32, u32, u32, pred"),
  ),
  /** From the id and that round: whether it is over, and its votes. */
  testRound: having({ reads: "coherently" }, form("round", "test", "=pred, =u32, u32, u32")),
};
