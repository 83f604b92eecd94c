import type { Builder } from "../../builder/builder.ts";
import type { Numbering } from "../../builder/numbering.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { count, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { mintedAt, type RolloutHeader } from "./header.ts";
import type { LineageNote, Milestone, ReviewRole } from "./lineage.ts";

const IMPORTED_TURN = "external-import-turn-";
const COPYING_TAKES_MS = 5000;

/**
 * A fork or a child may begin with a restamped copy of its source's history. An ordinal or the age
 * of a turn's id says where that ends; where neither does, the source's rollout must tell.
 */
type Ownership = "own" | "copied" | "unsure";

/** Where the reading of one thread's rollout stands. */
export class CodexThread {
  readonly header: RolloutHeader;
  readonly out: Builder<LineageNote>;
  readonly session: SessionBuilder;
  /** The current record's ordinal, or its place among records that have none. */
  position = -1;
  time: number | undefined;
  /** The latest turn. It stays undefined in early releases, where each prompt starts one. */
  turn: string | null | undefined;
  cwd: string | undefined;
  /** Records are missing just before the current one. */
  afterGap = false;
  /** Records are missing somewhere before it. */
  gapped = false;
  #numbering: Numbering | undefined;
  #ordinal: number | undefined;
  #key = "";
  #ownership: Ownership;
  #inOlderTurn = false;

  constructor(header: RolloutHeader, out: Builder<LineageNote>) {
    const { id, facts } = header;
    this.header = header;
    this.out = out;
    this.session = out.session(id, facts);
    this.cwd = facts.cwd;
    this.#ownership = header.refers ? "own" : "unsure";
    this.noteFile(header.copies);
  }

  /** A child may show only by a copied header that it `copies` its source's history. */
  noteFile(copies: boolean | undefined): void {
    const { id: thread, reverted } = this.header;
    this.header.copies = copies;
    this.#note(`${copies} ${reverted}`, { kind: "file", thread, copies, reverted });
  }

  /** It may go on from another thread's history, and from its running totals. */
  get inherits(): boolean {
    return this.header.source !== undefined || this.header.missing === true;
  }

  get numbered(): boolean {
    return this.#ordinal !== undefined;
  }

  get copied(): boolean {
    return this.#ownership === "copied";
  }

  get own(): boolean {
    return this.#ownership === "own";
  }

  /** Moves on to a record, unless it has been read already. */
  advance(record: JsonObject): boolean {
    const last = this.#ordinal;
    const ordinal = count(record.ordinal) ?? (last === undefined ? last : last + 1);
    const at = time(record.timestamp);
    if (ordinal !== undefined) {
      if (ordinal <= (last ?? -1) && (at ?? 0) <= (this.time ?? 0)) return false;
      // Each copy of a rollout is numbered apart: what follows a gap in one is read in part only.
      this.#numbering ??= this.out.numbering(`${this.out.file} ${this.out.sink.line}`, ordinal);
      this.afterGap = this.#numbering.skippedBefore(ordinal) > 0;
      this.#numbering.add(ordinal, this.header.id);
      this.turn ??= null;
    }
    this.#ordinal = ordinal;
    this.position = Math.max(ordinal ?? 0, this.position + 1);
    this.time = at;
    // After a revert the ordinals are used again, so the time is part of the key.
    this.#key = `${ordinal ?? ""}@${at ?? this.position}`;
    this.session.at({ key: this.#key, time: at, turn: this.turn });

    const { ownFrom } = this.header;
    if (ownFrom !== undefined) this.#ownership = this.position < ownFrom ? "copied" : "own";
    else if (this.header.missing && !this.own) {
      this.#ownership = this.#mayBeCopy(record) ? "copied" : "unsure";
    }
    return true;
  }

  /** With the header lost, counts are lower bounds, so whatever looks like a copy is left out. */
  #mayBeCopy(record: JsonObject): boolean {
    if (this.#inOlderTurn) return true;
    if (record.ordinal !== undefined) return !!object(record.metadata).inherited_user_message;
    return Math.abs((this.time ?? 0) - (this.header.born ?? Number.NaN)) < COPYING_TAKES_MS;
  }

  /** A turn is a copy if its id is older than the thread's, or says that another agent ran it. */
  dateTurn(turnId: string | undefined): void {
    const { born, ownFrom, copies } = this.header;
    const imported = turnId?.startsWith(IMPORTED_TURN);
    if (this.own || ownFrom !== undefined) return;
    if (born === undefined && !imported && !this.#inOlderTurn) return;
    const age = (born ?? Number.NaN) - (mintedAt(turnId) ?? Number.NaN);
    this.#inOlderTurn = imported || (this.inherits && age > 0);
    this.#ownership = this.#inOlderTurn ? "copied" : "unsure";
    if (this.copied || Number.isNaN(age)) return;
    if (copies) this.milestone("own", "");
    this.#ownership = "own";
  }

  /** A key for something in the current record, which another copy of the file would share. */
  keyOf(id: string | number = ""): string {
    return `${id}/${this.#key}`;
  }

  /** Notes something that a copy of this history would have too, where nothing else tells copies. */
  milestone(kind: Milestone["kind"], mark: string): void {
    if (this.#ownership !== "unsure") return;
    const { id: thread, order } = this.session;
    this.#note(`${kind} ${mark}`, { kind, thread, mark, order: Number(order) });
  }

  /** `shared` is an id that both sides of a review record. */
  noteReview(kind: ReviewRole["kind"], shared: unknown): void {
    this.out.note(`review ${shared}`, kind, { kind, thread: this.header.id });
  }

  #note(key: string, note: LineageNote): void {
    const { id, source, refers } = this.header;
    this.out.note(id, `${id} ${key}`, note);
    if (source !== undefined && !refers) this.out.note(source, `${id} ${key}`, note);
  }
}
