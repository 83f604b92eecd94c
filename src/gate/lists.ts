export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** A few names, and a count of the rest. */
export const listed = (names: readonly string[], most = 4): string =>
  names.length > most
    ? `${names.slice(0, most).join(", ")} and ${names.length - most} more`
    : names.join(", ");
