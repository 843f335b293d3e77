import { suite } from "uvu";
import * as assert from "uvu/assert";
import { assemble, attempt, compile, GENERATIONS, launch, waveSize } from "./support.js";

const test = suite("simulator: waves and blocks");
const range = (count, item = (i) => i) => Array.from({ length: count }, (_, i) => item(i));
const floatBits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];

for (const target of ["gfx906", ...GENERATIONS]) {
  const object = () => compile("cooperation", target, "-std=c23");
  const run = (kernel, count, options) => [...launch(object(), kernel, { target, ...options }).subarray(0, count)];

  test(`${target}: every thread of a 3D grid runs once, and knows where it is`, () => {
    const expected = range(24 * 42, (i) => 100 * i + ((i % 42) % waveSize(target)));
    assert.equal(run("coordinates", 24 * 42 + 1, { grid: [2, 3, 4], block: [7, 3, 2] }), [...expected, 0]);
  });

  test(`${target}: waves that have ended leave the barrier`, () => {
    const output = run("block_sums", 1024, { grid: 4, block: 256, input: Uint32Array.from(range(1024)) });
    assert.equal(
      range(4, (block) => output[256 * block]),
      range(4, (block) => 65536 * block + 32640),
    );
  });

  test(`${target}: waves leave a barrier together`, () => {
    assert.equal(
      run("reused_words", 256, { block: 256 }),
      range(256, (i) => (i + 64) % 256),
    );
  });

  test(`${target}: a block may wait for later ones`, () => {
    assert.equal(
      run("chain", 200, { grid: 200 }),
      range(200, (i) => 200 - i),
    );
  });

  test(`${target}: barriers over the whole grid`, () => {
    const expected = range(32, (block) => range(10, (step) => (block + step) % 32).reduce((a, b) => a + b));
    assert.equal(run("grid_barriers", 33, { grid: 32, block: 128 }), [320, ...expected]);
  });

  test(`${target}: a spin lock excludes other waves`, () => {
    assert.equal(run("lock", 2, { grid: 8, block: 128 }), [0, 1024 / waveSize(target)]);
  });

  test(`${target}: atomics in global memory and in LDS`, () => {
    const expected = (n) => [
      ...[(n * (n - 1)) / 2, -3 * n, 0x80000000 + n - 1, 6 - n, range(n, (i) => i * i).reduce((a, b) => a ^ b)],
      ...[n % 100, 100 - (n % 100), -1, 0x80000000, (n - 1) / 2, -1, -1, floatBits(n / 2), floatBits(n - 1)],
    ];
    assert.equal(run("global_atomics", 14, { grid: 41, block: 99 }), [...Uint32Array.from(expected(41 * 99))]);
    assert.equal(run("shared_atomics", 14, { block: 251 }), [...Uint32Array.from(expected(251))]);
  });

  test(`${target}: each lane of a flat access finds its own aperture`, () => {
    assert.equal(
      run("apertures", 64, { memory: "host", block: 64 }),
      range(64, (lane) => 1080 + 1000 * (lane % 3)),
    );
  });

  test(`${target}: registers are chosen by an index`, () => {
    assert.equal(
      run("indexed_registers", 256, { grid: 4, block: 64 }),
      range(256, (i) => (i >= 192 ? i % 64 : 100 * (i % 64) + 2 * (i >> 6))),
    );
  });

  test(`${target}: the real-time clock advances`, () => {
    const [before, , after] = run("clocks", 3, { block: 1 });
    assert.ok((after - before) >>> 0 >= 100000);
  });
}

test("a 16-byte store is never seen in part", () => {
  const output = launch(compile("cooperation", "gfx1100", "-std=c23"), "torn_reads", { grid: 4, block: 8 });
  assert.ok(output[0] >= 19999);
  assert.is(output[4], 0);
});

test("waiting for a block that the device has no room for is a deadlock", () => {
  const result = attempt(compile("cooperation", "gfx1100", "-std=c23"), "chain", { grid: 17, lds: 65536 });
  assert.is(result.signal, "SIGABRT");
  assert.match(result.stderr, /kernel chain at 0x\w+ .*deadlock: .* do not fit/);
});

test("executed instructions are counted for every wave, hints included", () => {
  const object = assemble("gfx1100", { four: "s_nop 0; v_mov_b32 v0, 0; s_mov_b32 s0, 0" });
  assert.match(attempt(object, "four", { grid: 5, block: 33 }).stderr, /four: 40 instructions/);
});

test("the short turn after a barrier loses no instruction from the count", () => {
  const object = assemble("gfx1100", { long: `s_barrier; ${"s_nop 0; v_mov_b32 v0, 0; ".repeat(40)}s_nop 0` });
  assert.match(attempt(object, "long", { block: 64 }).stderr, /long: 166 instructions/);
});

test.run();
