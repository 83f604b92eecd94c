import type { JsonObject } from "../input/json.ts";
import { remembered } from "../model/collections.ts";
import type { Position, SessionFacts } from "../model/facts.ts";
import { FileContext } from "./file-context.ts";
import { Numbering } from "./numbering.ts";
import { SessionBuilder } from "./session-builder.ts";

/** What a format's reader tells what happened. Events are cited to the record being read. */
export class Builder<NoteData = unknown> extends FileContext {
  readonly #sessions = new Map<string, SessionBuilder>();
  readonly #numberings = new Map<string, Numbering>();

  get file(): string {
    return this.sink.file;
  }

  /** The builder of a session, with anything more that is known of the session. */
  session(id: string | number, facts?: SessionFacts): SessionBuilder {
    // A format in plain JavaScript may pass on whatever its record holds.
    if (typeof id !== "string" && typeof id !== "number") {
      throw new TypeError("a session needs an id; pass `out.file` where the record has none");
    }
    const name = `${id}`;
    const session = remembered(this.#sessions, name, () => new SessionBuilder(name, this));
    return facts ? session.describe(facts) : session;
  }

  /** `scope` is what the numbers count, such as a session; they begin with `startsAt` or lower. */
  numbering(scope: string, startsAt = 0): Numbering {
    return remembered(this.#numberings, scope, () => new Numbering(this.sink, scope, startsAt));
  }

  /** Keeps small, plain, final data for `resolve`. Of notes with one group and key, one is kept. */
  note(group: string, key: string | number, value: NoteData): void {
    this.sink.note(group, key, value);
  }

  /** A note that the reader goes on filling in. Call what it returns after each change. */
  draft(group: string, key: string | number, value: NoteData): () => void {
    return this.sink.draft(group, key, value);
  }

  /** Cites the next events to a note, or to an object inside a record of many lines. */
  cite(source: Position | JsonObject): void {
    this.sink.cite(source);
  }

  /**
   * For a log that is rewritten whole as it grows: the next events are from this edition of their
   * session. Only the highest edition counts.
   */
  edition(edition: number): void {
    this.sink.edition(edition);
  }

  /**
   * Adds a name to a set for the whole log, which `resolve`, `warnings` and `losses` are given. A
   * format cannot keep one itself, since each thread has its own copy of the format.
   */
  saw(name: string): void {
    this.sink.saw(name);
  }

  /**
   * Whether this thread has seen a name. Use it only to skip work: another thread may have seen
   * more.
   */
  hasSeen(name: string): boolean {
    return this.sink.hasSeen(name);
  }
}
