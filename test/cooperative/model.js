// What PTX says that a generated program computes: an interpreter of the few instructions that the generator uses, in
// which each thread has a program counter of its own. It shares nothing with the compiler.

const [SHARED_WINDOW, INPUT, OUTPUT] = [2 ** 24, 2 ** 25, 2 ** 26];
const MOST_ROUNDS = 100_000;

const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

/** All unsigned. Addresses fit in 32 bits here. */
const OPERATIONS = {
  mov: (a) => a,
  cvt: (a) => a,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mad: (a, b, c) => Math.imul(a, b) + c,
  rem: (a, b) => a % b,
  div: (a, b) => Math.floor(a / b),
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => (b > 31 ? 0 : a << b),
  shr: (a, b) => (b > 31 ? 0 : a >>> b),
  bfind: (a) => 31 - Math.clz32(a),
  selp: (a, b, first) => (first ? a : b),
  exch: (_, b) => b,
  cas: (old, expected, desired) => (old === expected ? desired : old),
};

const lanesWhere = (members, test) => members.reduce((mask, each) => mask | (Number(test(each)) << each.lane), 0);

function sourceLane(mode, lane, b, c) {
  const segment = (c >> 8) & 31;
  const limit = (lane & segment) | (c & 31 & ~segment);
  const source = { up: lane - b, down: lane + b, bfly: lane ^ b, idx: (lane & segment) | (b & 31 & ~segment) }[mode];
  return (mode === "up" ? source >= limit : source <= limit) ? source : lane;
}

/** The result for one thread, from all who met. Each has its instruction's sources in `given`. */
const COLLECTIVES = {
  shfl: ([, mode], { lane, given: [, b, c] }, members) =>
    members.find((each) => each.lane === sourceLane(mode, lane, b, c))?.given[0] ?? 0xdead,
  vote: ([, mode], _, members) => {
    const votes = members.map(({ given }) => given[0]);
    return { ballot: lanesWhere(members, ({ given }) => given[0]), any: votes.includes(1), all: !votes.includes(0) }[
      mode
    ];
  },
  match: (_, own, members) => lanesWhere(members, ({ given }) => given[0] === own.given[0]),
  redux: ([, operation], _, members) =>
    members.map(({ given }) => given[0]).reduce((a, b) => OPERATIONS[operation](a, b) >>> 0),
  bar: (_, own, members) => members.filter(({ given }) => given.at(-1)).length,
};

/** Functions by name, each with its formal registers, instructions and labels. A statement has a line to itself. */
function parse(ptx) {
  const functions = new Map();
  const symbols = new Map();
  let [current, sharedBytes] = [undefined, 0];
  const names = (text = "") => text.match(/%\w+/g) ?? [];
  for (const line of ptx.split("\n")) {
    let match;
    if ((match = /^(?:\.func \((.*?)\)|\.visible \.entry) (\w+)\((.*?)\)/.exec(line))) {
      current = { results: names(match[1]), params: names(match[3]), code: [], labels: new Map() };
      functions.set(match[2], current);
    } else if ((match = /^\.shared .* (\w+)\[(\d+)\];/.exec(line))) {
      symbols.set(match[1], sharedBytes);
      sharedBytes += 4 * match[2];
    } else if ((match = /^(\w+):$/.exec(line))) current.labels.set(match[1], current.code.length);
    else if ((match = /^(?:@(\S+) )?([a-z][\w.]*) ?(.*);$/.exec(line))) {
      const [opcode, ...modifiers] = match[2].split(".");
      current.code.push({ guard: match[1], opcode, modifiers, operands: match[3].replace(/[()[\]]/g, "").split(", ") });
    }
  }
  return { functions, symbols, sharedBytes };
}

class Thread {
  /** What it waits at, if anything. Threads meet when these are equal. */
  collective = undefined;
  hasExited = false;

  constructor(machine, block, index, specials) {
    Object.assign(this, { machine, block, lane: index % 32, specials });
    this.steps = this.run(machine.functions.get("test"), []);
  }

  /** Yields at each collective and backward branch. Returns the function's results. */
  *run({ params, results, code, labels }, args) {
    const registers = new Map([...this.specials, ...params.map((name, index) => [name, args[index]])]);
    const read = (text) => {
      if (text.startsWith("!")) return 1 - read(text.slice(1));
      if (text.includes("+")) return text.split("+").reduce((sum, part) => sum + read(part), 0);
      const value = registers.get(text) ?? this.machine.symbols.get(text) ?? Number(text);
      if (Number.isNaN(value)) throw new Error(`${text} is read before it is set`);
      return value >>> 0;
    };
    for (let at = 0; at < code.length;) {
      const { guard, opcode, modifiers, operands } = code[at++];
      if (guard && !read(guard)) continue;
      if (opcode === "bra") {
        const target = labels.get(operands[0]);
        if (target < at) yield;
        at = target;
      } else if (opcode === "call") {
        const split = operands.findIndex((operand) => this.machine.functions.has(operand));
        const returned = yield* this.run(
          this.machine.functions.get(operands[split]),
          operands.slice(split + 1).map(read),
        );
        returned.forEach((value, index) => registers.set(operands[index], value));
      } else if (opcode === "ret" || opcode === "exit") break;
      else {
        const isBarrier = opcode.startsWith("bar");
        const hasResult = isBarrier ? modifiers[0] === "red" : !["st", "red", "membar", "fence"].includes(opcode);
        const given = operands.slice(hasResult ? 1 : 0).map(read);
        const isCollective = isBarrier || opcode in COLLECTIVES;
        const result = isCollective
          ? yield* this.meet(opcode, modifiers, given)
          : this.compute(opcode, modifiers, given);
        if (hasResult) registers.set(operands[0], result >>> 0);
      }
    }
    return results.map(read);
  }

  *meet(opcode, modifiers, given) {
    const isForBlock = opcode.startsWith("bar") && modifiers[0] !== "warp";
    const mask = given.at(-1);
    if (!isForBlock && !((mask >>> this.lane) & 1)) throw new Error("a thread is not in its own mask");
    this.given = given;
    this.collective = isForBlock ? `barrier ${given[0]}` : [opcode, ...modifiers, mask].join();
    const invited = isForBlock ? this.block.threads : this.warp.filter(({ lane }) => (mask >>> lane) & 1);
    for (; this.collective; yield) {
      if (invited.some((each) => !each.hasExited && each.collective !== this.collective)) continue;
      const members = invited.filter(({ hasExited }) => !hasExited);
      for (const each of members) each.result = COLLECTIVES[opcode.replace("barrier", "bar")](modifiers, each, members);
      for (const each of members) each.collective = undefined;
    }
    return this.result;
  }

  compute(opcode, modifiers, given) {
    const [address, ...values] = given;
    if (opcode === "membar" || opcode === "fence") return undefined;
    // A thread may always find itself alone.
    if (opcode === "activemask") return 1 << this.lane;
    if (opcode === "setp") return COMPARISONS[modifiers[0]](...given);
    if (opcode === "cvta") return address + (modifiers[0] === "shared" ? SHARED_WINDOW : 0);
    if (opcode in OPERATIONS) return OPERATIONS[opcode](...given);
    if (modifiers[0] === "param") return address;
    const [words, index] = this.locate(address + (modifiers.includes("shared") ? SHARED_WINDOW : 0));
    const old = words[index];
    if (opcode === "st") words[index] = values[0];
    else if (opcode !== "ld") words[index] = OPERATIONS[modifiers.at(-2)](old, ...values);
    return old;
  }

  locate(address) {
    const { input, output } = this.machine;
    const [words, start] =
      address >= OUTPUT ? [output, OUTPUT] : address >= INPUT ? [input, INPUT] : [this.block.shared, SHARED_WINDOW];
    if (words[(address - start) / 4] === undefined) throw new Error(`an access at ${address} is out of bounds`);
    return [words, (address - start) / 4];
  }
}

/** The output of `test(inputs, outputs)`. A race-free program gives the same whichever way the threads take turns. */
export function interpret({ ptx, block: [width, height, depth], blocks, input, size }, { backwards = false } = {}) {
  const machine = { ...parse(ptx), input: new Uint32Array(input.buffer), output: new Uint32Array(size / 4) };
  machine.symbols.set("inputs", INPUT).set("outputs", OUTPUT);
  let running = Array.from({ length: blocks }, (_, number) => {
    const block = { shared: new Uint32Array(machine.sharedBytes / 4).fill(backwards ? 1 : 2) };
    block.threads = Array.from({ length: width * height * depth }, (_, index) => {
      const specials = Object.entries({
        "%tid.x": index % width,
        "%tid.y": Math.floor(index / width) % height,
        "%tid.z": Math.floor(index / width / height),
        "%ntid.x": width,
        "%ntid.y": height,
        "%ctaid.x": number,
        "%laneid": index % 32,
      });
      return new Thread(machine, block, index, specials);
    });
    block.threads.forEach((thread, index) => (thread.warp = block.threads.slice(index & ~31, (index | 31) + 1)));
    return block.threads;
  }).flat();
  if (backwards) running.reverse();
  for (let round = 0; running.length > 0; round++) {
    if (round === MOST_ROUNDS) throw new Error("the threads wait for each other for ever");
    for (const thread of running) thread.hasExited = thread.steps.next().done;
    running = running.filter(({ hasExited }) => !hasExited);
  }
  return Buffer.from(machine.output.buffer);
}
