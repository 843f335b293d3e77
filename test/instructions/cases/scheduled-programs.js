// Random programs in which every thread goes through one script of collectives, each by its own path, and takes locks
// in between. CASE_PROGRAMS asks for more.
import { Random } from "../operands.js";
import {
  BARRIERS,
  bit,
  either,
  inFunction,
  LOCKS,
  COLLECTIVES,
  mix,
  oneToFourTimes,
  repeat,
  waitingKernel,
} from "../waiting.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 16);

class Program {
  functions = [];

  constructor(random) {
    this.random = random;
  }

  script() {
    const { random } = this;
    const collectives = Object.values(COLLECTIVES).map((meet) => (n) => meet(-1, n));
    return Array.from({ length: 1 + random.below(4) }, () => ({
      meet: random.pick(random.below(4) ? collectives : Object.values(BARRIERS)),
      times: 1 + random.below(2),
    }));
  }

  test() {
    const { random } = this;
    const [below, mask] = [random.pick([7, 32, 64, 80]), random.pick([1, 16, 32])];
    return random.pick([
      bit(random.below(32)),
      `setp.lt.u32 %p6, %t, ${below};`,
      `and.b32 %r20, %t, ${mask}; setp.eq.u32 %p6, %r20, 0;`,
    ]);
  }

  /** Code that meets nobody. */
  errand(depth) {
    const { random } = this;
    const lock = () => random.pick(Object.values(LOCKS))("");
    const nested = [
      () => either(this.test(), this.errand(depth - 1), this.errand(depth - 1)),
      () => oneToFourTimes(random.below(30), this.errand(depth - 1)),
    ];
    return random.pick([() => mix(random.below(99)), () => "", lock, ...(depth > 0 ? nested : [])])();
  }

  perform(script, depth) {
    const { random } = this;
    const again = (part = script) => this.perform(part, depth - 1);
    if (depth <= 0 || script.length === 0) {
      const acts = script.map(({ meet, times }) => repeat(times, meet(random.below(24))));
      return acts.join("\n") + (random.below(3) ? "" : this.errand(1));
    }
    const [cut, test] = [random.below(script.length + 1), this.test()];
    const [head, tail] = [script.slice(0, cut), script.slice(cut)];
    return random.pick([
      () => again(head) + again(tail),
      () => either(test, again(), again()),
      () => either(test, again(head)) + either(test, again(tail), again()),
      () => this.call(again()),
    ])();
  }

  call(body) {
    const { definition, call } = inFunction(`part${this.functions.length}`, body);
    this.functions.push(definition);
    return call;
  }
}

// An H200 may miscount, or fault on, a `barrier.red` that the lanes of a warp reach at different places.
export default Array.from({ length: PROGRAMS }, (_, index) => {
  const name = `scheduled program ${index}`;
  const program = new Program(new Random(name));
  const body = repeat(1 + (index % 2), program.perform(program.script(), 2 + (index % 2)));
  return waitingKernel(name, body, { threads: 128, functions: program.functions.join("") });
}).filter(({ ptx }) => !ptx.includes("barrier.red"));
