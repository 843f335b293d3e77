// The statements of a generated program. One that holds others gets `inner(scope)`, which writes a few there.
import { isOdd, writeChoice } from "./conditions.js";
import { atomic, chain, exchange, handOver, lock } from "./memory.js";
import { BLOCK, GROUP, THREAD, VALUES, WARP } from "./scope.js";

const MOST_DEPTH = 3;
/** More statements than the compiler inlines. */
const LONG_FUNCTION = 410;

function compute(scope) {
  scope.mix(scope.random.pick([...VALUES, ...scope.known.map(({ name }) => name)]));
}

function shuffle(scope) {
  const { random, group, alive } = scope;
  if (group && !group.tile) {
    const mask = scope.mask();
    scope.mix(scope.word("shfl.sync.idx.b32", scope.value(), scope.word("bfind.u32", mask), 31, mask));
    return;
  }
  const size = group?.tile ?? random.pick([32, 32, 8]);
  const [mode, step] = [random.pick(["bfly", "bfly", "idx", "up", "down"]), random.below(size)];
  const bounds = ((32 - size) << 8) | (mode === "up" ? 0 : 31);
  const moved = scope.word(`shfl.sync.${mode}.b32`, scope.value(), step, bounds, scope.mask());
  // What a lane reads from one that has exited, or that a short warp lacks, is undefined.
  if (alive % size === 0) scope.mix(moved);
  else scope.mix(scope.word("selp.u32", moved, 0, scope.test("lt", "%me", alive - (alive % size))));
}

function voteUnder(scope, mask) {
  const value = scope.word("shr.u32", scope.value(), 7);
  const counted = (mode) => () => {
    const isRare = scope.test(mode === "any" ? "eq" : "ne", scope.word("and.b32", value, 15), 0);
    return scope.word("selp.u32", 5, 9, scope.predicate(`vote.sync.${mode}.pred`, isRare, mask));
  };
  const result = scope.random.pick([
    () => scope.word("vote.sync.ballot.b32", isOdd(scope, value), mask),
    counted("any"),
    counted("all"),
    () => scope.word("match.any.sync.b32", scope.word("and.b32", value, 3), mask),
    () => scope.word("redux.sync.add.u32", value, mask),
  ])();
  scope.mix(result);
}

/** Every lane votes once with its warp and once alone, in either order, with no branch to show it. */
function staggeredMasks(scope) {
  const isEarly = isOdd(scope, writeChoice(scope).name);
  const own = scope.word("shl.b32", 1, "%lane");
  for (const masks of [`-1, ${own}`, `${own}, -1`]) voteUnder(scope.at("vote"), scope.word("selp.b32", masks, isEarly));
}

function tally(scope) {
  scope.mix(scope.word("bar.red.popc.u32", 0, isOdd(scope, scope.word("shr.u32", scope.value(), 5))));
}

function branch(scope, inner) {
  const choice = writeChoice(scope, scope.random.pick([scope.level, WARP, THREAD]));
  const arm = () => inner(scope.under(choice));
  scope.when(isOdd(scope, choice.name), arm, scope.random.below(2) ? arm : undefined);
}

function loop(scope, inner) {
  const { random } = scope;
  const choice = writeChoice(scope, random.pick([scope.level, scope.level, THREAD]));
  const within = scope.under(choice).with({ isOnce: false });
  scope.repeat(random.below(2) ? scope.word("and.b32", choice.name, 3) : 2, (counter, again, done) => {
    const body = within.knowing(counter, BLOCK);
    inner(body);
    if (random.below(2)) return;
    // All come to the next round, whichever go on with this one. But none may leave the others behind.
    const leaves = random.below(3) === 0;
    const early = writeChoice(body, leaves ? body.level : THREAD);
    scope.emit(`@${isOdd(scope, early.name)} bra ${leaves ? done : again}`);
    inner(body.under(early));
  });
}

/** A value that two ways set, or a loop that threads leave at different times, is a choice for later statements. */
function remember(scope, inner) {
  const choice = writeChoice(scope);
  const name = scope.word("mov.u32", 2);
  if (scope.random.below(2)) scope.when(isOdd(scope, choice.name), () => scope.emit(`mov.u32 ${name}, 1`));
  else scope.repeat(scope.word("and.b32", choice.name, 3), (counter) => scope.emit(`mov.u32 ${name}, ${counter}`));
  inner(scope.knowing(name, choice.level === GROUP ? THREAD : choice.level));
}

/** The threads all run the same statements equally often, but each at places of its own. */
function scatter(scope, inner) {
  const choice = writeChoice(scope);
  const isAligned = scope.isAligned && choice.level <= WARP;
  const body = (within = scope) => inner(within.with({ isAligned, isOnce: false }), "body");
  const errand = () => scope.random.below(2) && inner(scope.with({ level: THREAD }));
  const rounds = (times) => scope.repeat(times, (counter) => body(scope.knowing(counter, THREAD)));
  const isFirst = isOdd(scope, choice.name);
  scope.random.pick([
    () => scope.when(isFirst, ...[1, 2].map(() => () => [errand(), body()])),
    () => [scope.when(isFirst, body), errand(), body(), scope.when(isFirst, () => {}, body)],
    () =>
      scope.repeat(2, (counter) =>
        scope.when(isOdd(scope, scope.word("add.u32", counter, choice.name)), () =>
          body(scope.knowing(counter, THREAD)),
        ),
      ),
    () => [scope.word("and.b32", choice.name, 3)].map((some) => [rounds(some), rounds(scope.word("sub.u32", 3, some))]),
  ])();
}

function inTiles(scope, inner) {
  const tile = scope.random.pick([4, 8, 16]);
  const mask = (at) => at.word("shl.b32", 2 ** tile - 1, at.word("and.b32", "%lane", -tile));
  const number = scope.word("div.u32", "%lane", tile);
  inner(scope.with({ level: GROUP, group: { tile, mask } }).knowing(number, GROUP));
}

/** The lanes that made one choice work together. Their mask may come from several sources. */
function inGroups(scope, inner) {
  const choice = writeChoice(scope);
  const isMember = isOdd(scope, choice.name);
  const masks = [
    scope.word("vote.sync.ballot.b32", isMember, -1),
    scope.random.below(2)
      ? scope.word("match.any.sync.b32", scope.word("and.b32", choice.name, 1), -1)
      : scope.word("vote.sync.ballot.b32", isMember, -1),
  ];
  let uses = 0;
  const varies = scope.random.below(2);
  const group = { mask: () => masks[varies && uses++ % 2] };
  scope.when(isMember, () => inner(scope.with({ level: GROUP, group })));
}

function call(scope, inner) {
  const { program, group } = scope;
  const mask = scope.mask();
  const callee = scope.ofFunction({ group: group && { ...group, mask: () => "%mask" } });
  callee.findThread();
  inner(callee);
  if (scope.random.below(4) === 0) callee.emit(...Array(LONG_FUNCTION).fill("add.u32 %v3, %v3, 1"));
  VALUES.forEach((value, index) => callee.emit(`mad.lo.u32 %result, ${index ? "%result" : 0}, 31, ${value}`));
  const declare = (names, type = "b32") => names.map((each) => `.reg .${type} ${each}`).join(", ");
  const [name, pointers] = [`part${program.functions.length}`, ["%in", "%out"]];
  const header = `.func (.reg .b32 %result) ${name}(${declare([...VALUES, "%mask"])}, ${declare(pointers, "b64")})`;
  program.functions.push(`${header}\n${callee.frame.body(callee.lines, [...VALUES, ...pointers])}`);
  scope.emit(`call (${scope.value()}), ${name}, (${[...VALUES, mask, ...pointers].join(", ")})`);
}

/** Returns how many threads go on. */
function leave(scope) {
  const alive = Math.min(scope.alive, scope.random.pick([20, 32, 40, 64, 90]));
  scope.emit(`@${scope.test("ge", "%me", alive)} bra END`);
  return alive;
}

const anywhere = () => true;
const isCollective = ({ level }) => level < THREAD;
const inWarp = ({ level }) => level <= WARP;
const inBlockOnce = ({ level, isOnce }) => level === BLOCK && isOnce;
const nests = (isAllowed) => (scope) => scope.depth < MOST_DEPTH && isAllowed(scope);

/** [statement, weight, where it may stand] */
const STATEMENTS = [
  [compute, 2, anywhere],
  [atomic, 3, anywhere],
  [lock, 1, anywhere],
  [shuffle, 7, isCollective],
  [(scope) => voteUnder(scope, scope.mask()), 4, isCollective],
  [exchange, 7, isCollective],
  [staggeredMasks, 1, inWarp],
  [tally, 1, ({ level, isAligned }) => level === BLOCK && isAligned],
  [handOver, 2, inBlockOnce],
  [chain, 3, (scope) => inBlockOnce(scope) && scope.depth === 0],
  [leave, 1, ({ depth }) => depth === 0],
  [branch, 4, nests(anywhere)],
  [loop, 4, nests(anywhere)],
  [remember, 2, nests(anywhere)],
  [call, 2, nests(anywhere)],
  [scatter, 4, nests(isCollective)],
  [inTiles, 2, nests(inWarp)],
  [inGroups, 2, nests(inWarp)],
];

export function writeStatements(scope, count) {
  const { program } = scope;
  for (let index = 0; index < count; index++) {
    const own = scope.at(index);
    if (program.dropped.has(own.path)) continue;
    program.paths.add(own.path);
    const allowed = STATEMENTS.flatMap(([write, weight, isAllowed]) =>
      isAllowed(own) ? Array(weight).fill(write) : [],
    );
    const write = own.random.pick(allowed);
    let bodies = 0;
    const inner = (within, name = `part${bodies++}`) => {
      const body = within.at(name);
      if (scope.depth < MOST_DEPTH) writeStatements(body.with({ depth: scope.depth + 1 }), 1 + body.random.below(2));
    };
    if (write === leave) scope.alive = leave(own);
    else write(own, inner);
  }
}
