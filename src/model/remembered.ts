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
