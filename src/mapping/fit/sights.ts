/** What a reader may notice of how a mapping fits a log, and what it says of each such thing. */
interface Sights {
  found: [path: string];
  missed: [path: string];
  /** A path of the log that differs by one key from a missed one. */
  near: [missed: string, path: string];
  unclear: [path: string, shown: string, fix: string];
  /** A rule took a record, or a field had a value. */
  used: [part: string];
  /** A value that may be meant by a condition that nothing meets. */
  stray: [condition: string, sign: string, shown: string];
  /** A key that may say what a part of the mapping looks for in vain. */
  instead: [part: string, path: string];
  /** A word that a status with an `otherwise` had, for the gate. */
  status: [field: string, word: string];
  tool: [name: string];
}

export type SightKind = keyof Sights;

/** A sight as a name for `Output.saw`. */
export const sight = <Kind extends SightKind>(kind: Kind, ...about: Sights[Kind]): string =>
  JSON.stringify([kind, ...about]);

/** The sights of all of a log's files. */
export class Seen {
  readonly #names: ReadonlySet<string>;
  readonly #sights: string[][];

  constructor(names: ReadonlySet<string>) {
    this.#names = names;
    this.#sights = [...names].sort().map((name) => JSON.parse(name));
  }

  has<Kind extends SightKind>(kind: Kind, ...about: Sights[Kind]): boolean {
    return this.#names.has(sight(kind, ...about));
  }

  all<Kind extends SightKind>(kind: Kind): Sights[Kind][] {
    return this.#sights.flatMap(([own, ...about]) => (own === kind ? [about as Sights[Kind]] : []));
  }

  /** The last part of each sight whose other parts are these. */
  of(kind: SightKind, ...about: string[]): string[] {
    return this.all(kind)
      .filter((parts) => about.every((part, index) => parts[index] === part))
      .flatMap((parts) => parts.slice(-1));
  }
}
