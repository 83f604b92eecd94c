/** A value, or the function that gives it. A cached result unpacks only the parts that are used. */
export type Lazy<Value extends object> = Value | (() => Value);

export const unpacked = <Value extends object>(lazy: Lazy<Value>): Value =>
  typeof lazy === "function" ? lazy() : lazy;
