// Values to branch on. Each comes with the level at which the threads of this very launch agree on it, which the compiler
// may or may not be able to tell from how it is written.
import { BLOCK, THREAD, WARP } from "./scope.js";

/** `valueOf` takes `{ me, x, y, inGrid }`. */
function levelOf({ program: { block, blocks, threads } }, valueOf) {
  const agree = (size) =>
    [...Array(blocks * threads).keys()].every((index) => {
      const at = (me) => {
        const [x, y] = [me % block[0], Math.floor(me / block[0]) % block[1]];
        return valueOf({ me, x, y, inGrid: Math.floor(index / threads) * block[0] + x });
      };
      return at(index % threads) === at((index % threads) - ((index % threads) % size));
    });
  return agree(threads) ? BLOCK : agree(32) ? WARP : THREAD;
}

const special = (scope, name) => scope.word("mov.u32", name);

const INDICES = {
  me: () => "%me",
  x: (scope) => special(scope, "%tid.x"),
  y: (scope) => special(scope, "%tid.y"),
  inGrid: (scope) => scope.word("mad.lo.u32", "%block", special(scope, "%ntid.x"), special(scope, "%tid.x")),
};

function ofIndex(scope) {
  const { random } = scope;
  const which = random.pick(Object.keys(INDICES));
  const [offset, limit] = [random.pick([0, 0, 0, 8, 32]), random.pick([1, 16, 31, 32, 32, 63, 64, 70])];
  const compared = (comparison) => (index) => scope.word("selp.u32", 1, 2, scope.test(comparison, index, limit));
  const [write, compute] = random.pick([
    [(index) => index, (index) => index],
    [(index) => scope.word("shr.u32", index, 5), (index) => index >> 5],
    [(index) => scope.word("div.u32", index, 32), (index) => index >> 5],
    [(index) => scope.word("shr.u32", index, 4), (index) => index >> 4],
    [compared("lt"), (index) => index < limit],
    [compared("le"), (index) => index <= limit],
  ]);
  return {
    level: levelOf(scope, (thread) => compute(thread[which] + offset)),
    write: () => write(offset ? scope.word("add.u32", INDICES[which](scope), offset) : INDICES[which](scope)),
  };
}

function fromInput(scope, level, index) {
  const offset = 4 * scope.random.below(64);
  const write = () => scope.word("ld.global.u32", `[${scope.wide("mad.wide.u32", index(), 4, "%in")}+${offset}]`);
  return { level, write };
}

function ofVote(scope) {
  const write = () => scope.word("vote.sync.ballot.b32", isOdd(scope, scope.value()), scope.mask());
  const highest = () => scope.word("rem.u32", write(), 7);
  return { level: Math.max(scope.level, WARP), write: highest };
}

const SOURCES = [
  ofIndex,
  ofIndex,
  ofIndex,
  () => ({ level: BLOCK, write: () => "%block" }),
  (scope) => fromInput(scope, BLOCK, () => "%block"),
  (scope) => fromInput(scope, WARP, () => scope.word("shr.u32", "%me", 5)),
  (scope) => ({ level: THREAD, write: () => scope.word("shr.u32", scope.value(), 9) }),
  (scope) => (scope.level < THREAD ? ofVote(scope) : ofIndex(scope)),
  ...Array(2).fill((scope) => {
    const { name, level } = scope.random.pick([...scope.known, { name: "%lane", level: THREAD }]);
    return { level, write: () => name };
  }),
];

export function isOdd(scope, value) {
  return scope.test("ne", scope.word("and.b32", value, 1), 0);
}

/** Writes a value whose lowest two bits are worth testing. Threads agree on it at level `most` or a wider one. */
export function writeChoice(scope, most = THREAD) {
  for (;;) {
    const { level, write } = scope.random.pick(SOURCES)(scope);
    if (level <= most) return { level, name: write() };
  }
}
