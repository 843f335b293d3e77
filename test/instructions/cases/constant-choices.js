// Random choices between constants, by `selp` and by `if`s that overwrite them. The compiler makes selects of such `if`s,
// and lets selects share a literal's register. Each step has a model, which changes `state`. CASE_PROGRAMS asks for more.
import { modelled } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 12);
const WORDS = [0, 1, 2, 3, 4];
const LITERALS = [0x3f20d842, 0xbec093ac, 0x3e0375d3, 0x3f800000];

const joined = (steps) => [steps.map(([text]) => text).join(" "), (state) => steps.forEach(([, run]) => run(state))];
const spelt = (literal) => `0f${literal.toString(16)}`;
const fold = (at) => [
  `mad.lo.u32 %r7, %r7, 3, %r${at};`,
  (state) => (state.sum = (Math.imul(state.sum, 3) + state[at]) >>> 0),
];

function program(name) {
  const random = new Random(name);
  const test = () => {
    const [bit, isNegated] = [random.below(3), random.below(2)];
    return [`${isNegated ? "!" : ""}%p${bit}`, ({ input }) => ((input >> bit) & 1) !== isNegated];
  };
  const move = (at, literal = random.pick(LITERALS)) => [
    `mov.b32 %r${at}, ${spelt(literal)};`,
    (state) => (state[at] = literal),
  ];
  const guarded = ([text, run], [guard, holds] = test()) => [
    `@${guard} ${text}`,
    (state) => holds(state) && run(state),
  ];
  const skipped = ([text, run], [guard, holds] = test()) => [
    `{ @${guard} bra JOIN; ${text} JOIN: }`,
    (state) => holds(state) || run(state),
  ];
  const select = (at = random.pick(WORDS), [guard, holds] = test()) => {
    const [a, b] = [random.pick(LITERALS), random.pick(LITERALS)];
    return [`selp.b32 %r${at}, ${spelt(a)}, ${spelt(b)}, ${guard};`, (state) => (state[at] = holds(state) ? a : b)];
  };
  const stray = (at = random.pick(WORDS)) => random.pick([[], [], [fold(at)], [move(at)], [guarded(move(at))]]);
  const set = () => joined(WORDS.map((at) => move(at)).toSpliced(random.below(6), 0, ...stray()));
  const steps = [
    () => [set(), skipped(set())],
    () => [set(), skipped(set())],
    () => [select(), guarded(select())],
    () => [skipped(step()), select()],
  ];
  const step = () => joined([...random.pick(steps)(), ...WORDS.map(fold)]);
  const [text, run] = joined([...WORDS.map((at) => move(at)), ...Array.from({ length: 12 }, step)]);
  const tests = [0, 1, 2].map((bit) => `and.b32 %r6, %r7, ${1 << bit}; setp.ne.u32 %p${bit}, %r6, 0;`).join(" ");
  const model = (input) => {
    const state = { input: Number(input), sum: Number(input) };
    run(state);
    return BigInt(state.sum);
  };
  return modelled(name, [[`mov.b32 %r7, $b32:random; ${tests} ${text} mov.b32 =b32, %r7`, model]]);
}

export default Array.from({ length: PROGRAMS }, (_, index) => program(`program ${index}`));
