// Threads of one warp, or of two neighbouring warps, that wait for each other.
import { kernel } from "../kernels.js";
import {
  addTo,
  BARRIERS,
  bit,
  either,
  inFunction,
  LOCKS,
  COLLECTIVES,
  mix,
  oneToFourTimes,
  repeat,
  throughBoard,
  until,
  waitingKernel,
} from "../waiting.js";

const { swap, ticket } = LOCKS;
const shuffle = COLLECTIVES["shfl.bfly"];
const IS_ODD_WARP = "and.b32 %r20, %t, 32; setp.ne.u32 %p6, %r20, 0;";
const GATE = (count) =>
  `.shared .align 8 .b64 gate; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [gate], ${count}; bar.sync 0;`;

/** Each thread waits until the word holds its `turn`, and passes its value on. */
const inTurn = (turn) => `${until(`ld.volatile.shared.b32 %r21, [words]; setp.eq.u32 %p7, %r21, ${turn};`)} membar.cta;
  ld.volatile.shared.b32 %r21, [words+32]; ${mix("%r21")} st.volatile.shared.b32 [words+32], %r0; membar.cta;
  add.u32 %r21, ${turn}, 1; st.volatile.shared.b32 [words], %r21;`;
const RAISE = "st.shared.b32 [words+32], 77; membar.cta; st.volatile.shared.b32 [words], 1;";
const await_ = (load) =>
  `${until(`${load} %r21, [words]; setp.ne.u32 %p7, %r21, 0;`)} membar.cta; ld.shared.b32 %r21, [words+32]; ${mix("%r21")}`;
const AWAIT = await_("ld.volatile.shared.b32");
const inBothOrders = (name, test, waiter, waker, setUp = "") => [
  waitingKernel(`${name}, the waiter first`, setUp + either(test, waiter, waker)),
  waitingKernel(`${name}, the waiter second`, setUp + either(`${test} not.pred %p6, %p6;`, waker, waiter)),
];

const locked = inFunction("locked", swap(""));
const taken = inFunction("take", until("atom.shared.cas.b32 %r21, [words], 0, 1; setp.eq.u32 %p7, %r21, 0;"));
const given = inFunction("give", "membar.cta; atom.shared.exch.b32 %r21, [words], 0;");
const shuffled = inFunction("shuffled", shuffle(-1, 0));
const turned = inFunction("turned", `${mix(3)} ${shuffle(-1, 1)}`);
const leaving = inFunction("leaving", `${ticket("")} ${bit(3)} @%p6 exit;`);
const barred = inFunction("barred", throughBoard("bar.sync 0;", 32));

const product = "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r2, %r3}, {%r0}, {%r1}, {%r0, %r1};";
const multiplied = inFunction("multiplied", `${product} ${mix("%r2")} ${mix("%r3")}`);

const locks = [
  waitingKernel("shuffles between locks", `${swap("")} ${shuffle(-1, 0)} ${shuffle(-1, 1)} ${swap("")}`),
  waitingKernel("a lock in a short last warp", `${swap("")} ${COLLECTIVES["vote.ballot"](-1, 0)} ${swap("")}`, {
    threads: 40,
  }),
  waitingKernel(
    "loops before, inside and after a lock",
    repeat(2, `${repeat(5, mix(1))} ${swap(oneToFourTimes(2, mix(2)))} ${oneToFourTimes(4, mix(3))} ${swap("")}`),
  ),
  waitingKernel(
    "a function's matrix product between locks",
    swap("") + oneToFourTimes(0, swap("")) + multiplied.call + swap(""),
    { functions: multiplied.definition },
  ),
  waitingKernel(
    "probing for a free slot",
    `shl.b32 %r2, %t, 2; mov.u32 %r3, board; add.u32 %r4, %r3, %r2; st.shared.b32 [%r4], 0; bar.sync 0; mov.b32 %r2, %r1;
     ${until(`add.u32 %r2, %r2, 1; and.b32 %r2, %r2, 63; mad.lo.u32 %r4, %r2, 4, %r3;
       atom.shared.cas.b32 %r5, [%r4], 0, 1; setp.eq.u32 %p7, %r5, 0;`)} red.shared.add.u32 [words+32], %r2;`,
  ),
  // An H200 hangs on the other two when they stand alone.
  ...["swap", "versioned word"].map((name) => waitingKernel(`a lock by ${name}`, LOCKS[name](""), { threads: 96 })),
  waitingKernel("nested locks", swap(ticket(""))),
  waitingKernel("a lock in a loop of uneven length", oneToFourTimes(0, `${ticket("")} ${mix(1)}`)),
  waitingKernel("a lock taken in both arms", either(bit(0), swap(""), `${mix(5)} ${swap("")}`)),
  waitingKernel("a lock between barriers in a loop", repeat(3, `${swap("")} ${throughBoard("bar.sync 0;", 35)}`)),
  waitingKernel("a lock inside a function", locked.call + mix(1) + locked.call, { functions: locked.definition }),
  waitingKernel(
    "a lock taken by one function and freed by another",
    `${taken.call} ${addTo("words+32")} ${given.call}`,
    {
      functions: taken.definition + given.definition,
    },
  ),
  waitingKernel("an exit after a lock in a function", leaving.call + COLLECTIVES["vote.ballot"](-1, 0), {
    functions: leaving.definition,
  }),
  waitingKernel(
    "a lock that three blocks share, freed just before the return",
    `ld.param.u64 %d0, [outputs]; cvta.to.global.u64 %d0, %d0;
     ${until("atom.acquire.gpu.global.cas.b32 %r21, [%d0+8], 0, 1; setp.eq.u32 %p7, %r21, 0;")}
     ${addTo("%d0", "global")} st.release.gpu.global.b32 [%d0+8], 0; ret;`,
    { blocks: 3 },
  ),
  waitingKernel(
    "a lock whose loop holds the critical section",
    `mov.pred %p0, 0; TRY: atom.shared.cas.b32 %r2, [words], 0, 1; setp.ne.u32 %p1, %r2, 0; @%p1 bra MISSED;
     ${addTo("words+32")} membar.cta; atom.shared.exch.b32 %r2, [words], 0; mov.pred %p0, 1; MISSED: @!%p0 bra TRY;`,
  ),
  waitingKernel(
    "a spin that is entered in two places",
    `${bit(0)} @%p6 bra TRY; REST: nanosleep.u32 10; ld.volatile.shared.b32 %r2, [words]; setp.ne.u32 %p0, %r2, 0; @%p0 bra REST;
     TRY: atom.shared.cas.b32 %r2, [words], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra REST;
     ${addTo("words+32")} membar.cta; atom.shared.exch.b32 %r2, [words], 0;`,
  ),
  waitingKernel("a matrix product after a lock", `${swap("")} ${product} ${mix("%r2")} ${mix("%r3")}`),
];

const flags = [
  waitingKernel("a flag handed up the lanes", inTurn("%t")),
  waitingKernel("a flag handed down the lanes", `sub.u32 %r2, 63, %t; ${inTurn("%r2")}`),
  waitingKernel("a flag handed from row to row", `mov.u32 %r2, %tid.y; ${inTurn("%r2")}`, { block: [1, 48, 1] }),
  ...inBothOrders("a flag between arms", "setp.ne.u32 %p6, %t, 5;", AWAIT, RAISE),
  ...inBothOrders("a flag between warps", "setp.lt.u32 %p6, %t, 32;", AWAIT, RAISE),
  ...inBothOrders("a plain flag and a fence", "setp.ne.u32 %p6, %t, 5;", await_("membar.cta; ld.shared.b32"), RAISE),
  ...inBothOrders(
    "an mbarrier between arms",
    "and.b32 %r20, %t, 1; setp.ne.u32 %p6, %r20, 0;",
    `${until("mbarrier.try_wait.parity.shared.b64 %p7, [gate], 0;")} ld.shared.b32 %r21, [words+32]; ${mix("%r21")}`,
    "red.shared.add.u32 [words+32], %r0; mbarrier.arrive.shared.b64 _, [gate];",
    GATE(32),
  ),
];

const QUARTERS = "and.b32 %r20, %t, 24; shl.b32 %r2, 255, %r20;";
const ODD_ROW = "mov.u32 %r20, %tid.y; and.b32 %r20, %r20, 1; setp.ne.u32 %p6, %r20, 0;";
/** Every lane meets twice, and those that pass `test` one place earlier. */
const outOfStep = (test, meet) => `${either(test, meet)} ${mix(5)} ${meet} ${either(test, "", meet)}`;
const collectives = [
  waitingKernel(
    "elect in both arms",
    either(bit(0), ...[1, 2].map((n) => `elect.sync %r2|%p0, -1; @%p0 ${mix(n)} ${mix("%r2")}`)),
  ),
  waitingKernel(
    "a match of 64 bits in both arms",
    either(
      bit(0),
      ...["%r0", "%r1"].map(
        (from) => `and.b32 %r2, ${from}, 6; mov.b64 %d0, {0, %r2};
      match.any.sync.b64 %r2, %d0, -1; ${mix("%r2")} match.all.sync.b64 %r2|%p0, %d0, -1; ${mix("%r2")}`,
      ),
    ),
  ),
  ...Object.entries(COLLECTIVES).map(([name, meet]) =>
    waitingKernel(`${name} in both arms`, either(bit(0), meet(-1, 0), `${mix(7)} ${meet(-1, 1)}`)),
  ),
  ...Object.entries(BARRIERS).map(([name, meet]) =>
    waitingKernel(`${name} in both arms`, either(bit(0), meet(0), `${mix(7)} ${meet(1)}`), { threads: 128 }),
  ),
  waitingKernel(
    "shuffles under opposite guards",
    `${bit(0)} @%p6 shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1; @!%p6 shfl.sync.bfly.b32 %r0, %r1, 2, 31, -1;`,
  ),
  waitingKernel(
    "shuffles out of step",
    `${either(bit(0), shuffle(-1, 0))} ${shuffle(-1, 1)} ${either(bit(0), "", shuffle(-1, 2))}`,
  ),
  waitingKernel(
    "one shuffle in different rounds of a loop",
    repeat(2, `${either(bit(0), shuffle(-1, 0))} xor.b32 %r1, %r1, 1;`),
  ),
  waitingKernel(
    "loops that share out five votes",
    `${oneToFourTimes(0, COLLECTIVES["vote.ballot"](-1, 0))} not.b32 %r1, %r1; ${oneToFourTimes(0, COLLECTIVES["vote.ballot"](-1, 1))}`,
  ),
  waitingKernel(
    "three ways of an indexed branch",
    `ways: .branchtargets A, B, C; rem.u32 %r2, %r1, 3; brx.idx %r2, ways;
     A: ${shuffle(-1, 0)} bra JOIN; B: ${shuffle(-1, 1)} bra JOIN; C: ${shuffle(-1, 2)} JOIN:`,
  ),
  waitingKernel(
    "a mask for each quarter of the warp",
    QUARTERS + either(bit(0), COLLECTIVES["redux.add"]("%r2"), `${mix(1)} ${COLLECTIVES["redux.add"]("%r2")}`),
  ),
  waitingKernel(
    "half a warp meets twice before the whole",
    either(
      "and.b32 %r20, %t, 16; setp.eq.u32 %p6, %r20, 0;",
      `${either(bit(0), shuffle(0xffff, 0), shuffle(0xffff, 1))} ${shuffle(0xffff, 2)} ${shuffle(-1, 0)}`,
      `shfl.sync.bfly.b32 %r0, %r0, 16, 31, -1;`,
    ),
  ),
  waitingKernel(
    "votes that wait for lanes to exit",
    either(bit(0), COLLECTIVES["vote.ballot"](-1, 0), `${bit(1)} @%p6 exit; ${COLLECTIVES["vote.ballot"](-1, 1)}`),
  ),
  waitingKernel(
    "a function that shuffles, called in both arms",
    either(bit(0), shuffled.call, mix(2) + shuffled.call),
    {
      functions: shuffled.definition,
    },
  ),
  waitingKernel(
    "functions that shuffle, called through a pointer",
    `mov.u64 %d0, shuffled; mov.u64 %d1, turned; ${bit(0)} selp.b64 %d0, %d0, %d1, %p6;
     shape: .callprototype (.param .b32 _) _ (.param .b32 _, .reg .b32 _, .reg .b32 _);
     ${shuffled.call.replace("shuffled, (given, %r1, %t)", "%d0, (given, %r1, %t), shape")}`,
    { functions: shuffled.definition + turned.definition },
  ),
  waitingKernel(
    "a shuffle in both arms, by rows of 8",
    either(ODD_ROW, "shfl.sync.bfly.b32 %r0, %r0, 8, 31, -1;", "shfl.sync.bfly.b32 %r0, %r1, 8, 31, -1;"),
    { block: [8, 8, 1] },
  ),
  waitingKernel("shuffles out of step, by rows of 8", outOfStep(ODD_ROW, "shfl.sync.bfly.b32 %r0, %r0, 8, 31, -1;"), {
    block: [8, 8, 1],
  }),
  waitingKernel(
    "a shuffle in both arms, by the column in rows of 48",
    `mov.u32 %r2, %tid.y; ${mix("%r2")} ${either(
      "mov.u32 %r20, %tid.x; setp.lt.u32 %p6, %r20, 32;",
      "shfl.sync.bfly.b32 %r0, %r0, 16, 31, -1;",
      "shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1;",
    )}`,
    { block: [48, 2, 1] },
  ),
  waitingKernel(
    "shuffles out of step, among the lanes that voted",
    `and.b32 %r20, %t, 16; setp.eq.u32 %p0, %r20, 0; vote.sync.ballot.b32 %r2, %p0, -1;
     @!%p0 bra DONE; ${outOfStep(bit(0), shuffle("%r2", 0))} DONE:`,
  ),
  waitingKernel("shuffles out of step, each working out its mask", outOfStep(bit(0), QUARTERS + shuffle("%r2", 0))),
  waitingKernel(
    "a product that is summed after a shuffle",
    either(
      bit(0),
      ...[1, 2].map(
        (step) => `{ .reg .f32 a, b, product; cvt.rn.f32.u32 a, %r0; cvt.rn.f32.u32 b, %r1; mul.f32 product, a, b;
          mul.rn.f32 b, a, b; shfl.sync.bfly.b32 %r2, %r0, ${step}, 31, -1; sub.f32 %r0, product, b; xor.b32 %r0, %r0, %r2; }`,
      ),
    ),
  ),
];

const exchange = (partner) => throughBoard("bar.sync 0;", partner);
const warps = [
  waitingKernel("warps at different barriers", either(IS_ODD_WARP, exchange(32), mix(1) + exchange(33)), {
    threads: 128,
  }),
  waitingKernel(
    "warps that reach barriers out of step",
    `${either(IS_ODD_WARP, exchange(32))} ${exchange(33)} ${either(IS_ODD_WARP, "", exchange(34))}`,
    { threads: 128 },
  ),
  waitingKernel("warps that call a barrier from two places", either(IS_ODD_WARP, barred.call, mix(1) + barred.call), {
    threads: 192,
    functions: barred.definition,
  }),
  waitingKernel(
    "a warp that feeds its neighbour",
    either(
      IS_ODD_WARP,
      repeat(3, `red.shared.add.u32 [words+32], %r0; bar.arrive 1, 64; ${mix(1)} bar.sync 2, 64;`),
      repeat(3, `bar.sync 1, 64; ld.shared.b32 %r21, [words+32]; ${mix("%r21")} bar.arrive 2, 64;`),
    ),
  ),
  waitingKernel(
    "a barrier for the even warps and one for the odd",
    `bfe.u32 %r2, %t, 5, 1; add.u32 %r2, %r2, 1; ${repeat(3, throughBoard("bar.sync %r2, 64;", 64))}`,
    { threads: 128 },
  ),
];

const ACROSS_HALVES = (from) => `shfl.sync.bfly.b32 %r0, ${from}, 16, 31, -1;`;
const BY_GLOBAL_WARP = `mov.u32 %r20, %ctaid.x; mov.u32 %r21, %ntid.x; mov.u32 %r22, %tid.x;
  mad.lo.u32 %r20, %r20, %r21, %r22; shr.u32 %r20, %r20, 5; and.b32 %r20, %r20, 1; setp.ne.u32 %p6, %r20, 0;`;
const BY_WARP_OF_ROW = "mov.u32 %r20, %tid.x; shr.u32 %r20, %r20, 5; setp.ne.u32 %p6, %r20, 0;";
const inBothArms = (test) => either(test, ACROSS_HALVES("%r0"), `${mix(1)} ${ACROSS_HALVES("%r1")}`);
const EVERYONE = "setp.lt.u32 %p0, %t, 999; vote.sync.ballot.b32";
const SAME_MASKS = {
  "two votes": `${EVERYONE} %r2, %p0, -1; ${EVERYONE} %r3, %p0, -1;`,
  "a vote and a constant": `${EVERYONE} %r2, %p0, -1; mov.b32 %r3, -1;`,
  "a vote and a sum": `${EVERYONE} %r2, %p0, -1; mov.u32 %r3, %nctaid.x; sub.u32 %r3, 0, %r3;`,
};
/** Of the lanes 0, 1 and 2 of each four, the middle one shuffles with each of its neighbours in turn. */
const IN_A_CHAIN = `and.b32 %r2, %t, 3; and.b32 %r3, %t, 28; setp.eq.u32 %p0, %r2, 3; @%p0 bra DONE;
  setp.eq.u32 %p1, %r2, 1; setp.eq.u32 %p2, %r2, 2; selp.b32 %r4, 6, 3, %p2; add.u32 %r5, %r3, 1;
  NEXT: shl.b32 %r6, %r4, %r3; shfl.sync.idx.b32 %r21, %r0, %r5, 31, %r6; ${mix("%r21")}
  mov.b32 %r4, 6; mov.pred %p2, %p1; mov.pred %p1, 0; @%p2 bra NEXT; DONE:`;
const retried = `.func retried() { .reg .b32 old; .reg .pred taken;
  atom.shared.exch.b32 old, [words], 1; setp.ne.u32 taken, old, 0; @taken call retried; }`;

/** Each column adds up its threads' results, so that the kernel need not read its row. */
function byColumns(name, body, options) {
  const made = kernel(name, {
    ...options,
    outputs: ["b32"],
    body: `mov.u32 %r0, %laneid; mad.lo.u32 %r1, %r0, %t, 7; ${body} mul.lo.u32 %r0, %r0, %r1; red.global.add.u32 [%out], %r0;`,
  });
  return { ...made, ptx: made.ptx.replace(/%tid\.[yz]/g, "0") };
}

/** What looks the same for a whole warp, and is not. */
const lookalikes = [
  ...[48, 64].flatMap((width) => [
    byColumns(
      `a branch on the global index over 32, in blocks of ${width}`,
      `setp.ge.u32 %p0, %t, 32; @%p0 ret; ${inBothArms(BY_GLOBAL_WARP)}`,
      { block: [width, 1, 1], blocks: 2 },
    ),
    byColumns(`a branch on the column over 32, in rows of ${width}`, inBothArms(BY_WARP_OF_ROW), {
      block: [width, 2, 1],
    }),
  ]),
  ...Object.entries(SAME_MASKS).map(([name, masks]) =>
    waitingKernel(
      `a sum in one arm and one after the join, with masks from ${name}`,
      `${masks} ${either(bit(0), COLLECTIVES["redux.add"]("%r2"))} ${COLLECTIVES["redux.add"]("%r3")} st.global.b32 [%out], %r0; ret;`,
    ),
  ),
  waitingKernel("masks that overlap", IN_A_CHAIN),
  waitingKernel(
    "a shuffle at the head of a loop that some lanes cut short",
    `mov.b32 %r2, 0; TOP: ${shuffle(-1, 0)} add.u32 %r2, %r2, 1; setp.eq.u32 %p0, %r2, 6; @%p0 bra DONE;
     shr.u32 %r1, %r1, 1; ${bit(0)} @%p6 bra TOP; red.shared.add.u32 [words+32], %r0; ${mix(3)} bra TOP; DONE:`,
  ),
  waitingKernel(
    "a spin on a maximum, whose address is set in each round",
    `mov.b32 %r3, 0; setp.eq.u32 %p0, %t, 0; @%p0 bra SET;
     ${until("mov.u32 %r2, words; atom.shared.max.u32 %r21, [%r2], %r3; setp.ne.u32 %p7, %r21, 0;")} ${mix("%r21")}
     SET: atom.shared.exch.b32 %r21, [words], 7;`,
  ),
  waitingKernel(
    "a lock that a tail call retries",
    either("setp.lt.u32 %p6, %t, 4;", `call retried; membar.cta; ${addTo("words+32")} ${given.call}`),
    { functions: retried + given.definition },
  ),
  waitingKernel(
    "a barrier whose count is zero, and one with no count",
    `mov.u32 %r2, %ctaid.x; ${either(
      IS_ODD_WARP,
      "red.shared.add.u32 [words+32], %r0; bar.sync 1, %r2;",
      `bar.sync 1; ld.shared.b32 %r21, [words+32]; ${mix("%r21")}`,
    )}`,
  ),
];

export default [...locks, ...flags, ...collectives, ...warps, ...lookalikes];
