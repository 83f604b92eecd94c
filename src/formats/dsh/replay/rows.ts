import type { Cell } from "../../../model/cell.ts";
import type { Facts, FactTable, LossFacts, Position } from "../../../model/facts.ts";
import type { Note, Output } from "../../format.ts";
import type { Event } from "../events.ts";

type PlacedTable = Exclude<FactTable, "turns" | "totals" | "losses">;

/** Writes one session's rows, placed and cited at the event being replayed. */
export class Rows {
  readonly session: string;
  readonly #out: Output<never>;
  #at: Note<Event>;
  /** The key of the current turn: `null` between turns, and unknown before the first. */
  turn: Cell<string> | undefined;
  /** The `seq` of the latest event before which records are missing. */
  lostBefore: number | undefined;

  constructor(session: string, out: Output<never>, first: Note<Event>) {
    this.session = session;
    this.#out = out;
    this.#at = first;
  }

  get at(): Note<Event> {
    return this.#at;
  }

  moveTo(note: Note<Event>): void {
    this.#at = note;
    this.#out.cite(note);
  }

  get afterLoss(): boolean {
    return this.lostBefore !== undefined;
  }

  get key(): string {
    return String(this.#at.value.seq);
  }

  /** Adds the row of the current event, and gives its `facts` their place. */
  put<T extends PlacedTable>(table: T, facts: Facts[T], key = this.key): void {
    const { seq, time } = this.#at.value;
    facts.order = seq;
    facts.time ??= time;
    facts.turn = this.turn;
    this.add(table, key, facts);
  }

  add<T extends FactTable>(table: T, key: string, facts: Facts[T], at?: Position): void {
    if (at) this.#out.cite(at);
    this.#out.add(table, this.session, key, facts);
    if (at) this.#out.cite(this.#at);
  }

  /** Reports a loss once for the session, however often it shows. */
  lose(loss: LossFacts, at?: Position): void {
    this.add("losses", loss.detail, { ...loss }, at);
  }
}
