import { kernel, modelled } from "../kernels.js";

const BOARD =
  ".shared .align 16 .b64 board[256]; mov.u32 %r30, board; mad.lo.u32 %r29, %t, 8, %r30; ld.global.b64 %d0, [%in];";
const POST = "st.shared.b64 [%r29], %d0;";
const read = (partner) =>
  `xor.b32 %r28, %t, ${partner}; mad.lo.u32 %r28, %r28, 8, %r30; ld.shared.b64 %d1, [%r28]; mad.lo.u64 %d0, %d0, 3, %d1;`;
const repeat = (times, body) =>
  `{ .reg .b32 n; .reg .pred more; mov.b32 n, ${times}; AGAIN: ${body} sub.u32 n, n, 1; setp.ne.u32 more, n, 0; @more bra AGAIN; }`;
const GATE = (count) =>
  `.shared .align 8 .b64 gate; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [gate], ${count}; bar.sync 0;`;
const awaitPhase = (test) => `{ WAIT: mbarrier.${test}; @!%p1 bra WAIT; }`;

function exchange(name, body, options) {
  return kernel(name, {
    block: [128, 1, 1],
    outputs: ["b64"],
    body: `${BOARD}\n${body}\nst.global.b64 [%out], %d0;`,
    ...options,
  });
}

const votes = (operands) => `
  cvt.u32.u64 %r0, %d0; and.b32 %r0, %r0, 63; setp.ne.u32 %p0, %r0, 0;
  bar.red.popc.u32 %r1, ${operands}, %p0; bar.red.and.pred %p1, ${operands}, %p0; barrier.red.or.pred %p2, ${operands}, !%p0;
  @%p1 add.u32 %r1, %r1, 1000; @%p2 add.u32 %r1, %r1, 10000; cvt.u64.u32 %d1, %r1; mad.lo.u64 %d0, %d0, 7, %d1;`;

export default [
  exchange("the block's barrier in a loop", repeat(3, `${POST} bar.sync 0; ${read(127)} barrier.cta.sync.aligned 5;`)),
  exchange("a block of 10x5x2", `${POST} bar.sync 0; ${read(3)}`, { block: [10, 5, 2] }),
  exchange(
    "warps that have exited",
    `${POST} setp.ge.u32 %p0, %t, 96; @%p0 exit; bar.sync 0; ${read(31)} ${votes("0")}`,
  ),
  exchange("votes of the block", repeat(4, votes("1")), { blocks: 3 }),
  exchange("votes of each half", `shr.u32 %r2, %t, 6; add.u32 %r2, %r2, 3; ${repeat(4, votes("%r2, 64"))}`),
  exchange(
    "counted barriers in a loop",
    `shr.u32 %r2, %t, 6; mov.u32 %r3, 64; ${repeat(5, `${POST} bar.sync %r2, %r3; ${read(63)} bar.sync %r2, %r3;`)}`,
  ),
  exchange(
    "producers and consumers",
    `setp.lt.u32 %p0, %t, 64; @%p0 bra CONSUME;
     ${repeat(4, `${POST} bar.arrive 1, 128; add.u64 %d0, %d0, 9; bar.sync 2, 128;`)} bra DONE;
     CONSUME: ${repeat(4, `bar.sync 1, 128; ${read(64)} bar.arrive 2, 128;`)} DONE:`,
  ),
  exchange(
    "a warp's barrier",
    `${POST} bar.warp.sync -1; ${read(17)} nanosleep.u32 100; fence.sc.cta; fence.acq_rel.gpu; membar.sys;`,
  ),
  exchange(
    "mbarrier over several phases",
    `${GATE(128)} ${repeat(
      3,
      `${POST} mbarrier.arrive.shared.b64 %d2, [gate]; ${awaitPhase("test_wait.shared.b64 %p1, [gate], %d2")} ${read(127)}
       cvta.shared.u64 %d3, gate; mbarrier.arrive.b64 %d2, [%d3]; ${awaitPhase("try_wait.b64 %p1, [%d3], %d2")}`,
    )}`,
  ),
  exchange(
    "mbarrier with counts and drops",
    `${GATE(300)} mov.b32 %r0, 0;
     @%p0 mbarrier.arrive_drop.noComplete.shared.b64 %d2, [gate], 44; @%p0 mbarrier.pending_count.b64 %r0, %d2; bar.sync 0;
     cvt.u64.u32 %d1, %r0; add.u64 %d0, %d0, %d1;
     mbarrier.arrive.shared.b64 _, [gate], 2; ${awaitPhase("try_wait.parity.shared.b64 %p1, [gate], 0")} bar.sync 0;
     ${POST} mbarrier.arrive.shared.b64 _, [gate], 2; ${awaitPhase("test_wait.parity.shared.b64 %p1, [gate], 1")} ${read(100)}`,
  ),
  ...[4, 8, 16].map((size) =>
    kernel(`cp.async of ${size} bytes, cut short`, {
      inputs: [(random) => random.bits(64), (random) => random.bits(64)],
      outputs: Array(4).fill("b64"),
      body: `
        .shared .align 16 .b8 rows[2048]; mov.u32 %r0, rows; mad.lo.u32 %r0, %t, 32, %r0;
        st.shared.v2.b64 [%r0], {-1, -1}; st.shared.v2.b64 [%r0+16], {-1, -1};
        rem.u32 %r1, %t, ${size + 1}; setp.lt.u32 %p0, %r1, 2;
        cp.async.ca.shared.global [%r0], [%in], ${size}, %r1; cp.async.ca.shared.global [%r0+16], [%in], ${size}, %p0;
        cp.async.commit_group; cp.async.wait_group 0;
        ld.shared.v2.b64 {%d0, %d1}, [%r0]; st.global.v2.b64 [%out], {%d0, %d1};
        ld.shared.v2.b64 {%d0, %d1}, [%r0+16]; st.global.v2.b64 [%out+16], {%d0, %d1};`,
    }),
  ),
  modelled("cp.async that some threads skip, in some iterations", [
    [
      `mov.b64 %d0, $b64:random; mov.b64 %d0, $b64:random; and.b32 %r1, $b32:random, 15;
      .shared .align 16 .b8 rows[1024]; mov.u32 %r0, rows; mad.lo.u32 %r0, %t, 16, %r0; mov.b64 %d2, 0; mov.b32 %r2, 1;
      AGAIN: st.shared.b64 [%r0], 7; and.b32 %r3, %r1, %r2; setp.eq.u32 %p0, %r3, 0; @%p0 bra SKIP;
      cp.async.ca.shared.global [%r0], [%in], 8, %r2;
      SKIP: cp.async.ca.shared.global [%r0+8], [%in+8], 8; cp.async.wait_all; ld.shared.v2.b64 {%d0, %d1}, [%r0];
      add.u64 %d0, %d0, %d1; mad.lo.u64 %d2, %d2, 3, %d0; shl.b32 %r2, %r2, 1; setp.le.u32 %p0, %r2, 8; @%p0 bra AGAIN;
      mov.b64 =b64, %d2`,
      (first, second, sizes) =>
        [1n, 2n, 4n, 8n].reduce(
          (sum, size) => 3n * sum + second + (sizes & size ? BigInt.asUintN(8 * Number(size), first) : 7n),
          0n,
        ),
    ],
  ]),
  exchange(
    "cp.async that arrives on an mbarrier",
    `${GATE(128)} cp.async.ca.shared.global [%r29], [%in], 8; cp.async.mbarrier.arrive.noinc.shared.b64 [gate];
     ${awaitPhase("try_wait.parity.shared.b64 %p1, [gate], 0")} ${read(127)}`,
  ),
  kernel("bulk copies and a bulk reduction", {
    outputs: ["b64"],
    body: `${BOARD} ${GATE(1)} fence.proxy.async;
      @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [gate], 512;
      @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%r30], [%in], 512, [gate];
      ${awaitPhase("try_wait.parity.shared.b64 %p1, [gate], 0")}
      @!%p0 ret;
      cp.async.bulk.global.shared::cta.bulk_group [%out], [%r30+16], 496; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;
      cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%out], [%r30], 256;
      cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;`,
  }),
];
