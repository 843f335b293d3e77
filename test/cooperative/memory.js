// Statements that pass values through memory. Each leaves what it used free for the next.
import { isOdd, writeChoice } from "./conditions.js";
import { ARRAY_WORDS, BLOCK } from "./scope.js";

/** Gives the state space and the address, as an instruction spells them. */
function locate(scope, { space, isGeneric, shared, global }, index = 0) {
  const base = space === "shared" ? scope.word("mov.u32", shared) : global;
  const address =
    space === "shared" ? scope.word("mad.lo.u32", index, 4, base) : scope.wide("mad.wide.u32", index, 4, base);
  if (!isGeneric) return [`.${space}`, address];
  return ["", space === "shared" ? scope.wide("cvta.shared.u64", scope.wide("cvt.u64.u32", address)) : address];
}

function choosePlace({ random }) {
  return { space: random.pick(["shared", "global"]), isGeneric: random.below(4) === 0 };
}

/** Words that the block alone uses. */
function blockWords(scope, count) {
  const place = choosePlace(scope);
  const copies = place.space === "shared" ? 1 : scope.program.blocks;
  const offset = scope.takeWords(place.space, count * copies);
  const index = scope.word("mad.lo.u32", "%block", place.space === "shared" ? 0 : count, offset / 4);
  return locate(scope, { ...place, shared: "words", global: "%out" }, index);
}

export function blockBarrier(scope) {
  const { random, isAligned, alive, program } = scope;
  const counted = alive === program.threads ? ` 1, ${32 * Math.ceil(alive / 32)}` : " 0";
  // Threads that meet must agree on the barrier, however they spell it.
  const [operands, spelling] = [random.pick([" 0", " 0", " 0", counted]), random.pick(["bar", "bar", "barrier"])];
  scope.emit(`${isAligned ? spelling : "barrier"}.sync${operands}`);
}

/** A member of the group, or a thread of the block, that has not exited. */
function partnerOf(scope, isForBlock) {
  const { random, alive, group } = scope;
  if (isForBlock)
    return scope.word("rem.u32", scope.word("mad.lo.u32", "%me", random.below(2), random.below(300)), alive);
  if (group && !group.tile)
    return scope.word("add.u32", scope.word("and.b32", "%me", -32), scope.word("bfind.u32", scope.mask()));
  const neighbour = scope.word("xor.b32", "%me", 1 + random.below((group?.tile ?? 32) - 1));
  return scope.word("selp.u32", neighbour, "%me", scope.test("lt", neighbour, alive));
}

/** Each thread stores a value and reads another's, which only the statements that follow the second barrier use. */
export function exchange(scope, inner) {
  const { random } = scope;
  const isForBlock = scope.level === BLOCK && random.below(3) > 0;
  const array = scope.arrays.find((name) => name.startsWith(isForBlock ? "board" : "warpBoard"));
  if (!array) return;
  const slot = 2 * Number(!isForBlock) + Number(array.at(-1));
  const place = { ...choosePlace(scope), shared: array, global: scope.wide("add.u64", "%own", 4 * ARRAY_WORDS * slot) };
  const holding = scope.with({ arrays: scope.arrays.filter((name) => name !== array) });
  const barrier = () => (isForBlock ? blockBarrier(scope) : scope.emit(`bar.warp.sync ${scope.mask()}`));

  const [space, own] = locate(scope, place, "%me");
  scope.emit(`st${space}.u32 [${own}], ${scope.value()}`);
  barrier();
  const loaded = scope.word(`ld${space}.u32`, `[${locate(scope, place, partnerOf(scope, isForBlock))[1]}]`);
  if (random.below(3) === 0) inner(holding);
  barrier();
  const choice = writeChoice(scope);
  scope.when(isOdd(scope, choice.name), () => {
    if (random.below(2)) scope.emit(`st${space}.u32 [${own}], ${scope.value()}`);
    scope.mix(loaded);
    inner(scope.under(choice));
  });
}

/** The operations commute, and nothing reads their results. */
export function atomic(scope) {
  const { random } = scope;
  const [space, address] = blockWords(scope, 1);
  const [operation, value] = [random.pick(["add.u32", "xor.b32", "max.u32"]), scope.value()];
  const retried = () => {
    const seen = scope.word(`ld.volatile${space}.u32`, `[${address}]`);
    scope.until(() => {
      const expected = scope.word("mov.u32", seen);
      const desired = scope.word(operation, expected, value);
      scope.emit(`atom${space}.cas.b32 ${seen}, [${address}], ${expected}, ${desired}`);
      return scope.test("eq", seen, expected);
    });
  };
  const onceForActiveLanes = () => {
    const mask = scope.word("activemask.b32");
    const total = scope.word(`redux.sync.${operation}`, value, mask);
    scope.emit(
      `@${scope.test("eq", "%lane", scope.word("bfind.u32", mask))} red${space}.${operation} [${address}], ${total}`,
    );
  };
  random.pick([
    () => scope.emit(`red${space}.${operation} [${address}], ${value}`),
    () => scope.word(`atom${space}.${operation}`, `[${address}]`, value),
    retried,
    onceForActiveLanes,
  ])();
}

/** Each takes the scope of the fences, a state space and an address, and acquires what it polls. */
const POLLS = [
  (scope, at, space, flag) => [scope.word(`ld.volatile${space}.u32`, flag), `membar.${at === "gpu" ? "gl" : at}`],
  (scope, at, space, flag) => [scope.word(`ld.relaxed.${at}${space}.u32`, flag), `fence.acq_rel.${at}`],
  (scope, at, space, flag) => [scope.word(`ld.acquire.${at}${space}.u32`, flag)],
  (scope, at, space, flag) => [scope.word(`atom.acquire.${at}${space}.or.b32`, flag, 0)],
  (scope, at, space, flag) => [scope.word(`atom${space}.max.u32`, flag, scope.word("mov.u32", 0)), `fence.sc.${at}`],
];

const RELEASES = [
  (at, space, flag, value) => [`fence.sc.${at}`, `st.volatile${space}.u32 ${flag}, ${value}`],
  (at, space, flag, value) => [`st.release.${at}${space}.u32 ${flag}, ${value}`],
];

function awaitFlag(scope, at, space, address) {
  const poll = scope.random.pick(POLLS);
  let fences;
  scope.until(() => {
    let seen;
    // The address may be set anew in each round.
    const again = space === ".shared" ? scope.word("mov.u32", address) : scope.wide("mov.u64", address);
    [seen, ...fences] = poll(scope, at, space, `[${again}]`);
    return scope.test("ne", seen, 0);
  });
  scope.emit(...fences);
}

function setFlag(scope, at, space, address, value = 1) {
  scope.emit(...scope.random.pick(RELEASES)(at, space, `[${address}]`, value));
}

/** A few threads add to a word under a lock. */
export function lock(scope) {
  const [space, address] = blockWords(scope, 2);
  scope.when(scope.test("eq", scope.word("rem.u32", "%me", 11), scope.random.below(7)), () => {
    scope.until(() => scope.test("eq", scope.word(`atom.acquire.cta${space}.cas.b32`, `[${address}]`, 0, 1), 0));
    const sum = scope.word("add.u32", scope.word(`ld${space}.u32`, `[${address}+4]`), scope.value());
    scope.emit(`st${space}.u32 [${address}+4], ${sum}`);
    setFlag(scope, "cta", space, address, 0);
  });
}

/**
 * The address of a word for each block, after a word that stays zero. To read that one now brings the others' line into
 * a cache, where it goes stale.
 */
function mailboxes(scope) {
  const offset = scope.takeWords("global", scope.program.blocks + 1);
  scope.mix(scope.word("ld.global.u32", `[%out+${offset}]`));
  return scope.wide("add.u64", scope.wide("mad.wide.u32", "%block", 4, "%out"), offset + 4);
}

/** One thread hands a value to the rest of its block. */
export function handOver(scope) {
  const [space, flag] = blockWords(scope.at("flag"), 1);
  const mailbox = mailboxes(scope);
  const giver = scope.random.below(scope.program.threads) % scope.alive;
  const give = () => {
    scope.emit(`st.global.u32 [${mailbox}], ${scope.value()}`);
    setFlag(scope, "cta", space, flag);
  };
  const take = () => {
    awaitFlag(scope, "cta", space, flag);
    scope.mix(scope.word("ld.global.u32", `[${mailbox}]`));
  };
  scope.random.pick([
    () => scope.when(scope.test("eq", "%me", giver), give, take),
    () => scope.when(scope.test("ne", "%me", giver), take, give),
    () => [take, give].forEach((act) => scope.when(scope.test(act === give ? "eq" : "ne", "%me", giver), act)),
  ])();
}

/** Each block waits for the one before it, and hands a value on. */
export function chain(scope) {
  const flags = scope.takeWords("global", scope.program.blocks);
  const flag = scope.wide("add.u64", scope.wide("mad.wide.u32", "%block", 4, "%out"), flags);
  const mailbox = mailboxes(scope);
  const wait = () => awaitFlag(scope, "gpu", ".global", scope.wide("sub.u64", flag, 4));
  const isFirstThread = () => scope.test("eq", "%me", 0);
  scope.when(scope.test("ne", "%block", 0), () => {
    if (scope.random.below(2)) wait();
    else {
      scope.when(isFirstThread(), wait);
      blockBarrier(scope);
    }
    scope.mix(scope.word("ld.global.u32", `[${scope.wide("sub.u64", mailbox, 4)}]`));
  });
  scope.when(isFirstThread(), () => {
    scope.emit(`st.global.u32 [${mailbox}], ${scope.value()}`);
    setFlag(scope, "gpu", ".global", flag);
  });
}
