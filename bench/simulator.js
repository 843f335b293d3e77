// `node bench/simulator.js [TARGET]`: wave instructions that the simulator executes in a second of CPU time.
import { attempt, compile } from "../test/simulator/support.js";

const KERNELS = ["stream", "hashing", "tiled_gemm", "float_functions", "packed_halves"];
const RUNS = 3;

const target = process.argv[2] ?? "gfx1100";
const input = new Float32Array(1 << 20).map((_, i) => (i % 97) / 64);

for (const kernel of KERNELS) {
  const options = { target, input, grid: 256, block: 256 };
  const { status, stderr } = attempt(compile("speed", target), Array(RUNS).fill(kernel), options);
  if (status !== 0) throw new Error(stderr);
  const rates = [...stderr.matchAll(/(\d+) instructions in ([\d.]+) s/g)].map(([, count, seconds]) => count / seconds);
  console.log(`${kernel.padEnd(16)} ${(Math.max(...rates) / 1e6).toFixed(0).padStart(4)} million a second`);
}
