import { expand, forms, kernel } from "../kernels.js";

const sources = {
  few: (random) => BigInt(random.below(3)) << BigInt(random.pick([0, 0, 32])),
  rare: (random) => BigInt(random.below(12) === 0),
  // The same in the first warp, and all but the same in the second.
  agreed: (random, type, thread) => (thread === 37 ? 7n | (1n << BigInt(type === "b64" ? 40 : 20)) : 7n),
  control: (random) => random.bits(32),
};

const COLLECTIVES = [
  "vote.sync.<all|any|uni>.pred =pred, <|!>$pred:rare, MASK",
  "vote.sync.ballot.b32 =b32, <|!>$pred:rare, MASK",
  "match.any.sync.<b32|b64> =b32, $<1>:<few|random>, MASK",
  "match.all.sync.<b32|b64> =b32|=pred, $<1>:agreed, MASK",
  "redux.sync.<add|min|max>.<u32|s32> =b32, $b32:random, MASK",
  "redux.sync.<and|or|xor>.b32 =b32, $b32, MASK",
  "elect.sync =b32|=pred, MASK",
  "elect.sync _|=pred, MASK",
];

/** Every collective, after `setUp` has put the member mask in %r0 or sent some lanes away. */
function collectives(name, setUp, mask, options) {
  const lines = expand(...COLLECTIVES).map((line) => line.replace("MASK", mask));
  return forms(name, [`mov.u32 %r1, %laneid; shl.b32 %r1, 1, %r1; ${setUp}`, ...lines], { sources, ...options });
}

const within = (mask, predicate) => `and.b32 %r2, %r1, ${mask}; setp.ne.u32 ${predicate}, %r2, 0`;

export default [
  ...["up", "down", "bfly", "idx"].map((mode) => {
    const clamp = mode === "up" ? "00" : "1f";
    return forms(
      `shfl.${mode}`,
      expand(
        `shfl.sync.${mode}.b32 =b32|=pred, %t, <0|1|2|3|4|7|8|15|16|17|31>, 0x<00|10|18|1c>${clamp}, -1`,
        `shfl.sync.${mode}.b32 =b32|=pred, %t, <2|21>, <0x000a|0x0517|0x0a05|0x1f00>, -1`,
        `shfl.sync.${mode}.b32 =b32|=pred, $b32, $b32, $b32:control, -1`,
        `shfl.sync.${mode}.b32 =f32, $f32, $b32:lane, 0x${clamp}, -1`,
      ),
      { sources, block: [32, 1, 1] },
    );
  }),
  collectives("the whole warp", "mov.b32 %r0, -1", "-1"),
  collectives("a short last warp", "mov.b32 %r0, -1", "-1", { block: [45, 1, 1] }),
  collectives(
    "three interleaved groups",
    `${within("0x80c01231", "%p0")}; ${within("0x0f0f0c42", "%p1")};
     selp.b32 %r0, 0x0f0f0c42, 0x7030e18c, %p1; selp.b32 %r0, 0x80c01231, %r0, %p0`,
    "%r0",
  ),
  collectives("each lane alone", "mov.b32 %r0, %r1", "%r0", { block: [32, 1, 1] }),
  collectives("a constant mask", `${within("0x3ff0f0a4", "%p0")}; @!%p0 ret`, "0x3ff0f0a4"),
  // The barrier waits for the other lanes to be gone.
  collectives("exited lanes", `${within("0x7ffefff4", "%p0")}; @!%p0 exit; bar.warp.sync -1`, "-1"),
  kernel("guarded instructions", {
    outputs: ["b32", "b32", "b32"],
    body: `ld.global.b32 %r0, [%in]; mov.b32 %r3, 5; mov.b32 %r4, 6; mov.b32 %r5, 7;
      and.b32 %r1, %t, 2; setp.eq.u32 %p0, %r1, 0;
      @%p0 shfl.sync.bfly.b32 %r3, %r0, 17, 31, 0x33333333;
      @%p0 shfl.sync.down.b32 %r4, %r0, 4, 31, 0x33333333;
      @!%p0 redux.sync.add.u32 %r5, %r0, 0xcccccccc;
      st.global.b32 [%out], %r3; st.global.b32 [%out+8], %r4; st.global.b32 [%out+16], %r5;`,
  }),
  // The manual leaves a missing lane's value open, but sums over a short warp rely on it.
  forms("lanes that a short warp lacks", expand("shfl.sync.<down|bfly>.b32 =b32, $b32, <1|4|16|$b32:lane>, 31, -1"), {
    block: [45, 1, 1],
  }),
  forms(
    "without .sync",
    expand(
      "shfl.<up|down|bfly|idx>.b32 =b32|=pred, $b32, <3|$b32:lane>, 0x100f",
      "vote.<all|any|uni>.pred =pred, <|!>$pred:rare",
      "vote.ballot.b32 =b32, $pred:rare",
    ),
    { sources, target: "sm_50", version: "6.0" },
  ),
];
