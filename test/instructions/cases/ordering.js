// Loads that must stay on their side of a barrier or fence, and must not come from a stale cache.
import { kernel } from "../kernels.js";
import { either, until } from "../waiting.js";

const BARRIERS = {
  "bar.sync": "bar.sync 0;",
  "barrier.red": "barrier.red.or.pred %p5, 0, %p1;",
  "a counted barrier": "bar.sync 1, 128;",
  "bar.warp.sync": "bar.warp.sync -1;",
};
const SPACES = {
  shared: "mov.u64 %d0, cells;",
  global: "mov.u64 %d0, words;",
};

/** The value is used only in a branch, after its owner has overwritten it. */
const beforeBarrier = Object.entries(BARRIERS).flatMap(([name, barrier]) =>
  Object.entries(SPACES).map(([space, base]) =>
    kernel(`a ${space} load before ${name}`, {
      block: [128, 1, 1],
      declarations: ".shared .align 4 .b32 cells[128]; .global .align 4 .b32 words[128];",
      outputs: ["b32"],
      body: `${base} xor.b32 %r0, %t, ${name === "bar.warp.sync" ? 31 : 127};
        mad.wide.u32 %d1, %t, 4, %d0; mad.wide.u32 %d2, %r0, 4, %d0;
        mov.u32 %r1, %nctaid.x; setp.ne.u32 %p1, %r1, 1; add.u32 %r1, %t, 1000;
        st.${space}.b32 [%d1], %r1; ${barrier} ld.${space}.b32 %r2, [%d2]; ${barrier}
        @%p1 bra END; st.${space}.b32 [%d1], 0; st.global.b32 [%out], %r2; END:`,
    }),
  ),
);

const IS_FIRST = "setp.eq.u32 %p6, %t, 0;";
const poll = (load) => until(`${load} setp.ne.u32 %p7, %r1, 0;`);
const ACQUIRES = {
  "membar.gl": `${poll("ld.volatile.global.b32 %r1, [%d0];")} membar.gl;`,
  "fence.acq_rel": `${poll("ld.relaxed.gpu.global.b32 %r1, [%d0];")} fence.acq_rel.gpu;`,
  "ld.acquire": poll("ld.acquire.gpu.global.b32 %r1, [%d0];"),
  "atom.acquire": poll("atom.acquire.gpu.global.or.b32 %r1, [%d0], 0;"),
  "one thread's fence and a barrier": `${either(IS_FIRST, `${poll("ld.volatile.global.b32 %r1, [%d0];")} membar.gl;`)} bar.sync 0;`,
};

/** Each block adds to the sum of the one before it. All its threads read one address, in a line that is cached already. */
const afterAcquire = Object.entries(ACQUIRES).map(([name, acquire]) =>
  kernel(`a uniform load after ${name}`, {
    blocks: 8,
    declarations: ".global .align 128 .b32 flags[9] = {1}; .global .align 128 .b32 sums[9] = {5};",
    outputs: ["b32"],
    body: `mov.u32 %r0, %ctaid.x; mov.u64 %d0, flags; mov.u64 %d1, sums;
      mad.wide.u32 %d0, %r0, 4, %d0; mad.wide.u32 %d1, %r0, 4, %d1;
      ${acquire} ld.global.b32 %r2, [%d1]; mad.lo.u32 %r2, %r2, 3, %r0; st.global.b32 [%out], %r2;
      ${either(IS_FIRST, "st.global.b32 [%d1+4], %r2; membar.gl; st.volatile.global.b32 [%d0+4], 1;")}`,
  }),
);

export default [...beforeBarrier, ...afterAcquire];
