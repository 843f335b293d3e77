// Pieces of kernels whose threads wait for each other. Each thread mixes what it learns into %r0, and decides by the bits of
// %r1. They use %r20 and up, and %p6 and up, for themselves.
import { kernel } from "./kernels.js";

/** `words` is zero when the body starts. The locks keep their state in its first half, and what they guard in its second. */
const DECLARATIONS = ".shared .align 16 .b32 words[16], board[256];";
export const REGISTERS = ".reg .pred %p<8>; .reg .b32 %t, %r<32>;";

export const mix = (value) => `mad.lo.u32 %r0, %r0, 31, ${value};`;
export const bit = (index, predicate = "%p6") => `and.b32 %r20, %r1, ${2 ** index}; setp.ne.u32 ${predicate}, %r20, 0;`;

/** `test` sets %p6. */
export const either = (test, yes, no = "") => `{ ${test} @!%p6 bra NO;\n${yes}\nbra JOIN; NO:\n${no}\nJOIN: }`;
export const until = (body) => `{ SPIN: ${body} @!%p7 bra SPIN; }`;
export const repeat = (times, body) =>
  `{ .reg .b32 n; mov.b32 n, ${times}; AGAIN:\n${body}\nsub.u32 n, n, 1; setp.ne.u32 %p7, n, 0; @%p7 bra AGAIN; }`;
export const oneToFourTimes = (shift, body) =>
  `bfe.u32 %r20, %r1, ${shift}, 2; add.u32 %r20, %r20, 1; ${repeat("%r20", body)}`;

/** Loses a term unless it has the word to itself. */
export const addTo = (word, space = "shared") =>
  `ld.volatile.${space}.b32 %r21, [${word}]; add.u32 %r21, %r21, %r0; st.volatile.${space}.b32 [${word}], %r21;`;

export const LOCKS = {
  swap: (body) => `${until("atom.shared.cas.b32 %r21, [words], 0, 1; setp.eq.u32 %p7, %r21, 0;")} membar.cta;
    ${addTo("words+32")} ${body} membar.cta; atom.shared.exch.b32 %r21, [words], 0;`,
  ticket: (body) => `{ .reg .b32 ticket; atom.shared.add.u32 ticket, [words+4], 1;
    ${until("ld.acquire.cta.shared.b32 %r21, [words+8]; setp.eq.u32 %p7, %r21, ticket;")}
    ${addTo("words+36")} ${body} add.u32 ticket, ticket, 1; st.release.cta.shared.b32 [words+8], ticket; }`,
  "test and set": (body) => `${until(`${until("ld.volatile.shared.b32 %r21, [words+12]; setp.eq.u32 %p7, %r21, 0;")}
      atom.acquire.cta.shared.exch.b32 %r21, [words+12], 1; setp.eq.u32 %p7, %r21, 0; @!%p7 nanosleep.u32 20;`)}
    ${addTo("words+40")} ${body} membar.cta; st.shared.b32 [words+12], 0;`,
  "versioned word": (
    body,
  ) => `${until(`ld.relaxed.cta.shared.b32 %r22, [words+16]; and.b32 %r22, %r22, -2; or.b32 %r23, %r22, 1;
      atom.acquire.cta.shared.cas.b32 %r21, [words+16], %r22, %r23; setp.eq.u32 %p7, %r21, %r22;`)}
    ${addTo("words+44")} ${body} red.release.cta.shared.add.u32 [words+16], 1;`,
};

const slot = (thread) => `mov.u32 %r22, board; mad.lo.u32 %r22, ${thread}, 4, %r22;`;
export const throughBoard = (barrier, partner) => `${slot("%t")} st.shared.b32 [%r22], %r0; ${barrier}
  xor.b32 %r21, %t, ${partner}; ${slot("%r21")} ld.shared.b32 %r21, [%r22]; ${mix("%r21")} ${barrier}`;

const ODD = "bfe.u32 %r21, %r0, 3, 1; setp.ne.u32 %p7, %r21, 0;";
const RARE = "and.b32 %r21, %r0, 31; setp.eq.u32 %p7, %r21, 7;";
const mixPredicate = `selp.u32 %r21, 5, 9, %p7; ${mix("%r21")}`;

/** Each takes a mask, and a number that sites which pair with each other need not agree on. */
export const COLLECTIVES = {
  "shfl.bfly": (mask, n) => `shfl.sync.bfly.b32 %r21, %r0, ${2 * (n % 3) + 2}, 31, ${mask}; ${mix("%r21")}`,
  "shfl.idx": (mask, n) =>
    `xor.b32 %r22, %t, ${2 * (n % 4)}; shfl.sync.idx.b32 %r21, %r0, %r22, 31, ${mask}; ${mix("%r21")}`,
  "shfl.up": (mask) => `shfl.sync.up.b32 %r21|%p7, %r0, 2, 0x1800, ${mask}; ${mix("%r21")} ${mixPredicate}`,
  "vote.ballot": (mask, n) => `${ODD} vote.sync.ballot.b32 %r21, ${n % 2 ? "!" : ""}%p7, ${mask}; ${mix("%r21")}`,
  "vote.any": (mask) => `${RARE} vote.sync.any.pred %p7, %p7, ${mask}; ${mixPredicate}`,
  "match.any": (mask) => `bfe.u32 %r22, %r0, 4, 2; match.any.sync.b32 %r21, %r22, ${mask}; ${mix("%r21")}`,
  "redux.add": (mask) => `redux.sync.add.u32 %r21, %r0, ${mask}; ${mix("%r21")}`,
  "bar.warp": (mask, n) => throughBoard(`bar.warp.sync ${mask};`, 2 * (n % 3) + 2),
};

export const BARRIERS = {
  "barrier.sync": (n) => throughBoard("barrier.sync 0;", 33 + (n % 8)),
  "barrier.red": () => `${ODD} barrier.red.popc.u32 %r21, 1, %p7; ${mix("%r21")}`,
  "counted barrier": (n) =>
    `shr.u32 %r24, %t, 6; add.u32 %r24, %r24, 2; ${throughBoard("barrier.sync %r24, 64;", 33 + (n % 8))}`,
};

/** A function that does `body` to its caller's %r0, and the call. */
export function inFunction(name, body) {
  return {
    definition: `.func (.param .b32 result) ${name}(.param .b32 value, .reg .b32 bits, .reg .b32 thread) { ${REGISTERS}
      ld.param.b32 %r0, [value]; mov.b32 %r1, bits; mov.b32 %t, thread;\n${body}\nst.param.b32 [result], %r0; ret; }\n`,
    call: `{ .param .b32 given, taken; st.param.b32 [given], %r0;
      call (taken), ${name}, (given, %r1, %t); ld.param.b32 %r0, [taken]; }`,
  };
}

/** Its outputs are each thread's %r0 and a sum of the words that the locks guard. */
export function waitingKernel(name, body, { functions = "", threads = 64, ...options } = {}) {
  return kernel(name, {
    block: [threads, 1, 1],
    declarations: `${DECLARATIONS}\n${functions}`,
    inputs: [(random) => random.bits(64)],
    outputs: ["b32", "b32"],
    ...options,
    body: `ld.global.v2.b32 {%r0, %r1}, [%in];
      and.b32 %r21, %t, 15; mov.u32 %r22, words; mad.lo.u32 %r22, %r21, 4, %r22; st.shared.b32 [%r22], 0; bar.sync 0;
      ${body}
      st.global.b32 [%out], %r0; barrier.sync 0; ld.shared.v4.b32 {%r0, %r21, %r22, %r23}, [words+32];
      ${mix("%r21")} ${mix("%r22")} ${mix("%r23")} st.global.b32 [%out+8], %r0;`,
  });
}
