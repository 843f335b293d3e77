// A random kernel whose threads cooperate. It is race-free and cannot deadlock, whichever statements are left out.
import { Random } from "../instructions/operands.js";
import { ARRAY_WORDS, Scope, VALUES, WORDS } from "./scope.js";
import { writeStatements } from "./statements.js";

const SHAPES = [
  ...[32, 64, 96, 128, 256, 7, 33, 48, 80, 100].map((width) => [width, 1, 1]),
  ...[
    [32, 3, 1],
    [64, 2, 1],
    [32, 2, 2],
    [16, 4, 1],
    [48, 2, 1],
    [8, 8, 2],
    [5, 7, 3],
    [1, 70, 1],
    [40, 3, 1],
  ],
];
const MOST_STATEMENTS = 7;
const INPUT_WORDS = 512;

const ARRAYS = ["board", "warpBoard"].flatMap((name) => [0, 1].map((index) => `${name}${index}`));

class Program {
  functions = [];
  /** Of every statement that was written. */
  paths = new Set();
  /** The shared and global words that flags and counters have taken. */
  words = { shared: 0, global: 0 };
  #taken = new Map();

  constructor(name, dropped) {
    Object.assign(this, { name, dropped, random: new Random(name) });
    this.block = this.random.pick(SHAPES);
    this.blocks = this.random.pick([1, 2, 2, 3, 4]);
    this.threads = this.block.reduce((product, length) => product * length);
    // The output holds the words, then for each block its arrays and its threads' values.
    this.blockBytes = 4 * (ARRAYS.length * ARRAY_WORDS + VALUES.length * this.threads);
  }

  takeWords(owner, space, count) {
    if (!this.#taken.has(owner)) this.#taken.set(owner, (this.words[space] += count) - count);
    if (this.words[space] > WORDS) throw new Error(`${this.name} needs too many words`);
    return this.#taken.get(owner);
  }

  kernel() {
    const scope = Scope.ofKernel(this, ARRAYS);
    writeStatements(scope, 1 + this.random.below(MOST_STATEMENTS));
    const [start, end] = [scope.aside(), scope.aside()];
    start.emit("ld.param.u64 %in, [inputs]", "ld.param.u64 %out, [outputs]");
    start.emit("cvta.to.global.u64 %in, %in", "cvta.to.global.u64 %out, %out");
    start.findThread();
    const row = start.wide("mad.wide.u32", "%me", 4, "%in");
    VALUES.forEach((value, index) => start.emit(`ld.global.u32 ${value}, [${row}+${64 * index}]`));
    start.emit("add.u32 %v0, %v0, %block");
    if (this.words.shared > 0) {
      const clear = (index) => start.emit(`st.shared.u32 [words+${4 * index}], 0`);
      start.when(start.test("eq", "%me", 0), () => [...Array(this.words.shared).keys()].forEach(clear));
      start.emit("bar.sync 0");
    }
    if (this.words.shared > 0 && scope.alive === this.threads) {
      end.emit("bar.sync 0");
      for (let word = 0; word < this.words.shared; word++) end.mix(end.word("ld.shared.u32", `[words+${4 * word}]`));
    }
    end.place("END");
    const results = end.wide("mad.wide.u32", "%me", 4 * VALUES.length, "%own");
    const first = 4 * ARRAYS.length * ARRAY_WORDS;
    VALUES.forEach((value, index) => end.emit(`st.global.u32 [${results}+${first + 4 * index}], ${value}`));
    const body = scope.frame.body([...start.lines, ...scope.lines, ...end.lines]);
    return `.visible .entry test(.param .u64 inputs, .param .u64 outputs)\n${body}`;
  }
}

/** A case as in test/instructions, with the `paths` of its statements. Those in `dropped` are left out. */
export function generate(name, dropped = new Set()) {
  const program = new Program(name, dropped);
  const { block, blocks } = program;
  const kernel = program.kernel();
  const declarations = [
    ".version 8.0\n.target sm_86\n.address_size 64",
    `.shared .align 4 .b32 words[${WORDS}];`,
    ...ARRAYS.map((array) => `.shared .align 4 .b32 ${array}[${ARRAY_WORDS}];`),
  ];
  const threads = blocks * program.threads;
  const slots = Array(Math.ceil((4 * WORDS + blocks * program.blockBytes) / 8 / threads)).fill({ type: "b64" });
  const inputs = new Random(`${name} inputs`);
  return {
    name,
    ptx: [...declarations, ...program.functions, kernel].join("\n"),
    ...{ block, blocks, shared: 0, threads, slots, size: 8 * threads * slots.length },
    input: new BigUint64Array(INPUT_WORDS / 2).map(() => inputs.bits(64)),
    paths: [...program.paths],
  };
}
