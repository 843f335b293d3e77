/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function range(length: number): number[] {
  // `Array.from` takes ten times as long, and lowering calls this often.
  const numbers: number[] = [];
  while (numbers.length < length) numbers.push(numbers.length);
  return numbers;
}

/** For an index that is known to be in range. */
export function at<T>(list: readonly T[], index: number): T {
  const found = list[index];
  if (found === undefined) throw new Error(`a list has no element ${index}`);
  return found;
}
