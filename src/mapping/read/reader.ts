import type { Output, ReadOptions } from "../../formats/format.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { lineOf } from "../../input/lines.ts";
import { type DoubtfulCells, noteDoubt } from "../fit/doubtful-cells.ts";
import { NO_VALUE } from "../fit/strays.ts";
import { Witness } from "../fit/witness.ts";
import type { EventKind } from "../language.ts";
import type { Rule } from "../mapping.ts";
import { holdsAny, isAbsent, type Place, placesAt, valueAt, wholeOf } from "../paths.ts";
import { type Mark, Numbering } from "./continuity.ts";
import { MappedEvent } from "./event.ts";
import { TWICE, TYPELESS, UNNUMBERED, unplaced, untyped } from "./losses.ts";
import { isWithin, type Match } from "./match.ts";
import type { Plan } from "./plan.ts";
import { WRITERS } from "./rows.ts";
import { Sessions } from "./sessions.ts";
import type { FileReading, Writing } from "./writing.ts";

/** What a reader leaves for all of a log's files together to judge. */
export type Kept = Mark | DoubtfulCells;

/** These speak of a whole session, and have no place among its events. */
const OF_SESSION: readonly EventKind[] = ["sessionStart", "total"];

/** Reads the records of one file through a mapping. */
export class Reader {
  readonly #reading: FileReading;
  readonly #out: Output<Kept>;
  readonly #file: string;
  readonly #sessions: Sessions;
  readonly #numbering: Numbering;
  readonly #plan: Plan;

  constructor(plan: Plan, out: Output<Kept>, options: ReadOptions, file: string) {
    let waiting: (() => void)[] | undefined = [];
    this.#reading = {
      mapping: plan.mapping,
      out,
      options,
      witness: new Witness(plan, out),
      whenResultsShow: (action) => (waiting ? waiting.push(action) : action()),
      resultShown() {
        for (const action of waiting ?? []) action();
        waiting = undefined;
      },
    };
    this.#out = out;
    this.#file = file;
    this.#sessions = new Sessions(plan, out, file);
    this.#numbering = new Numbering(out, file);
    this.#plan = plan;
  }

  read(record: JsonObject): void {
    const root = wholeOf(record);
    this.#sessions.nextRecord();
    const matches = this.#plan.findEvents(root);
    let issuer: { place: Place; key: string } | undefined;
    for (const [index, match] of matches.entries()) {
      const { place } = match;
      this.#cite(place);
      const response = issuer && isWithin(place, issuer.place) ? issuer.key : undefined;
      const key = this.#write(match, index, response);
      if (typeof key === "string") issuer = { place, key };
    }
    this.#reading.witness.survey(root, matches);
    this.#account(root, matches);
  }

  /** Accounts for the record, or each item of the mapping's own list, whether or not it is an event. */
  #account(root: Place, matches: readonly Match[]): void {
    const { each, type, common } = this.#reading.mapping;
    if (!common.sequence && (!type || (!each && matches.length > 0))) return;
    const itemOf = ({ bindings }: Place) => bindings.map(({ index }) => index);
    const places = each ? placesAt(root, each) : [root];
    const depth = places[0]?.bindings.length;
    const taken = new Set(matches.map(({ place }) => String(itemOf(place).slice(0, depth))));
    for (const place of places) {
      this.#cite(place);
      if (common.sequence) this.#count(place);
      if (!taken.has(String(itemOf(place)))) this.#pass(place);
    }
  }

  #cite({ record, bindings }: Place): void {
    const source = bindings.at(-1)?.value ?? record;
    if (isObject(source) && lineOf(source) !== undefined) this.#out.cite(source);
  }

  #write(match: Match, index: number, response: string | undefined): unknown {
    const { rule, layout, place } = match;
    const event = new MappedEvent(this.#reading, layout, place);
    const doubtful = this.#reading.witness.matched(match, event);
    const thread = this.#sessions.threadOf(event);
    if (!thread) return this.#sessions.lose(unplaced(rule.kind, event.holds("parent")));
    const time = event.time("time");
    const placed = {
      time,
      order: OF_SESSION.includes(rule.kind) ? undefined : thread.orderOf(event, time, index),
      turn: event.name("turn") ?? (event.maps("turn") && thread.turn ? undefined : thread.turn),
    };
    const key = thread.copies.keyOf(rule.kind, event);
    if (thread.copies.inDoubt) this.#out.add("losses", thread.id, "twice", { ...TWICE });
    const writing = { ...this.#reading, event, thread, key, placed, response };
    this.#noteTurn(rule, writing);
    const written = WRITERS[rule.kind](writing);
    const row = typeof written === "string" ? written : key;
    for (const silence of doubtful) noteDoubt(this.#out, silence, thread.id, row);
    return written;
  }

  /** An id of a turn shows that turn, even where no event starts or ends it. */
  #noteTurn({ kind }: Rule, { event, thread, placed }: Writing): void {
    const turn = event.name("turn");
    if (turn === undefined || OF_SESSION.includes(kind) || kind === "sessionEnd") return;
    const closed = !this.#plan.hasTurnEnds || undefined;
    this.#out.add("turns", thread.id, turn, { order: placed.order, closed });
  }

  /** Every record takes a sequence number, whether or not it is an event. */
  #count(place: Place): void {
    const { common } = this.#reading.mapping;
    const event = new MappedEvent(this.#reading, this.#plan.common, place);
    const number = event.count("sequence");
    const session = this.#sessions.knownId(event);
    const scope = common.sequence?.per === "file" ? this.#file : this.#sessions.idOf(event);
    if (number === undefined) this.#sessions.lose(UNNUMBERED);
    else if (scope) this.#numbering.add(scope, number, event.print, session);
  }

  /** A record that no rule takes may be a lost call, if it looks like one. */
  #pass(place: Place): void {
    const { mapping, witness } = this.#reading;
    if (!mapping.type) return;
    const type = valueAt(place, mapping.type);
    witness.looked(mapping.type, place, !isAbsent(type));
    if (!isAbsent(type) && this.#plan.knowsType(type)) return;
    this.#out.unknownType(isAbsent(type) ? NO_VALUE : witness.unknownType(mapping.type, type));
    const common = new MappedEvent(this.#reading, this.#plan.common, place);
    if (isAbsent(type) && (common.holds("session") || common.holds("sequence")))
      this.#sessions.lose(TYPELESS);
    for (const { rule, callPaths } of this.#plan.lookouts.values()) {
      if (holdsAny(place, callPaths)) this.#sessions.lose(untyped(rule.kind));
    }
  }
}
