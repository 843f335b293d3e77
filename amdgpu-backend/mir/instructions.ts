// The instructions that passes need and PTX does not have. The parser knows none of them.
import { form, having, matchForm, type Mnemonic } from "../../ptx-frontend/forms.js";
import { findMnemonics } from "../../ptx-frontend/instruction-set.js";
import { PURE } from "../../ptx-frontend/properties.js";

const CONTRACTED = "=type, -type, type, -type";

/** A product and a sum that have been fused, rounded to nearest: `fma.contracted.f32 d, -a, b, c`. */
export const CONTRACTED_FORMS = {
  float: having(PURE, form("fma", "contracted ftz? sat? type=f32|f64|f32x2", CONTRACTED)),
  half: having(PURE, form("fma", "contracted ftz? sat? type=f16|f16x2|bf16|bf16x2", CONTRACTED)),
};

export const SCHEDULING_FORMS = {
  /** A vote of the wave, which may hold two warps. */
  anyInWave: having({ result: "common", convergence: "implicit" }, form("wave", "any", "=pred, pred")),
  /** A place that all the lanes on their way to it pass together. */
  reconverge: having({ convergence: "implicit" }, form("wave", "join", "")),
  /** The first half of a counted barrier. It takes the id, count and vote, and gives the round that the warp joined. */
  joinRound: having(
    ({ aligned }) => ({ result: "common", convergence: aligned ? "aligned" : "warp", writesMemory: true }),
    form("round", "join aligned?", "=u32, u32, u32, pred"),
  ),
  /** The second half. From the id and that round, it gives whether the round is over, and its votes. */
  testRound: having({ reads: "coherently" }, form("round", "test", "=pred, =u32, u32, u32")),
};

const SCALARS = "type=b16|b32|b64";

export const MOVE_FORMS = {
  /** A copy that keeps its `if` a branch. Without its load, LLVM would make selects of that, which cost more. */
  hold: having(PURE, form("hold", SCALARS, "=type, type")),
  /** A move through which LLVM cannot see, so that it moves nothing that reads the result up to the source. */
  hide: having(PURE, form("hide", SCALARS, "=type, type")),
  /** The same, which LLVM may not put off to a later block either. So a load that it reads is waited for here. */
  pin: having(PURE, form("pin", SCALARS, "=type, type")),
  /** For a register that is written before it is read, in a way that LLVM cannot see. It is then not zeroed first. */
  unset: having(PURE, form("unset", SCALARS, "=type")),
  /** LLVM's instruction scheduler moves nothing across this. */
  endRegion: having(PURE, form("region", "end", "")),
};

const TWO_ROWS = "=b32, =b32, b32, b32";

/** These move a lane's values for two rows of a product's sums, from NVIDIA's layout to AMD's and back. */
export const TILE_FORMS = {
  gather: having({ convergence: "aligned" }, form("tile", "gather", TWO_ROWS)),
  spread: having({ convergence: "aligned" }, form("tile", "spread", TWO_ROWS)),
};

const OWN_FORMS = Object.values({ ...CONTRACTED_FORMS, ...SCHEDULING_FORMS, ...MOVE_FORMS, ...TILE_FORMS }).flat();
const known = new Map<string, readonly Mnemonic[]>();

/** The forms, PTX's or ours, that a name such as `wave.any` fits. */
export function mnemonicsNamed(name: string): readonly Mnemonic[] {
  let found = known.get(name);
  if (!found) {
    const own = OWN_FORMS.filter(({ opcodes }) => opcodes.includes(name.split(".")[0] ?? ""));
    known.set(name, (found = [...findMnemonics(name), ...own.flatMap((each) => matchForm(each, name) ?? [])]));
  }
  return found;
}
