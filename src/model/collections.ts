// Small helpers for maps and lists.

interface Memory<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** What a map holds for a key, which is made and kept the first time that it is asked for. */
export function remembered<Key, Value>(
  memory: Memory<Key, Value>,
  key: Key,
  make: (key: Key) => Value,
): Value {
  let value = memory.get(key);
  if (value === undefined) {
    value = make(key);
    memory.set(key, value);
  }
  return value;
}

/** Adds a member to the group of a key, which it starts if need be. */
export function addTo<Key, Member>(groups: Map<Key, Member[]>, key: Key, member: Member): void {
  const group = groups.get(key);
  if (group) group.push(member);
  else groups.set(key, [member]);
}

/** Groups rows by an id. A row whose id is not a string is in no group. */
export function groupBy<R>(rows: readonly R[], idOf: (row: R) => unknown): Map<string, R[]> {
  const groups = new Map<string, R[]>();
  for (const row of rows) {
    const id = idOf(row);
    if (typeof id === "string") addTo(groups, id, row);
  }
  return groups;
}

/** The distinct values, by how often they occur. Ties stay in the order of their first coming. */
export function commonestFirst<T>(values: readonly T[]): T[] {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([value]) => value);
}

/** How many of the sorted numbers lie below a limit. */
export function below(sorted: readonly number[], limit: number, orEqual = false): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const value = sorted[middle] ?? 0;
    if (value < limit || (orEqual && value === limit)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** A few names, and a count of the rest if that is shorter than naming them. */
export function listed(names: readonly string[], most = 4): string {
  const more = names.length - most;
  return more > 1 ? `${names.slice(0, most).join(", ")} and ${more} more` : names.join(", ");
}

/** The items, each of which is shown to `see` on its way. */
export function* tapped<T>(items: Iterable<T>, see: (item: T) => void): Generator<T> {
  for (const item of items) {
    see(item);
    yield item;
  }
}

/** `later` over `earlier`, but for the members that it leaves undefined. */
export function overlay<T extends object>(earlier: T, later: Partial<T> | undefined): T {
  const given = Object.entries(later ?? {}).filter(([, value]) => value !== undefined);
  return { ...earlier, ...Object.fromEntries(given) };
}

/** Remembers a pure function's answers. It starts afresh at `most`, as a log may have any number of keys. */
export function memo<Answer>(ask: (key: string) => Answer, most = 1000): (key: string) => Answer {
  const answers = new Map<string, Answer>();
  return (key) => {
    if (answers.size >= most) answers.clear();
    return remembered(answers, key, ask);
  };
}

/** Whether two small values are equal as JSON. It is quicker than a deep comparison. */
export const sameJson = (a: unknown, b: unknown): boolean =>
  a === b || JSON.stringify(a) === JSON.stringify(b);
