import { Builder } from "../../builder/builder.ts";
import type { RecordPlace as EventPlace } from "../../builder/events.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { lineOf } from "../../input/lines.ts";
import { ABSENT, type Cell, type MissingReason } from "../../model/cell.ts";
import type { RuleKind } from "../language.ts";
import { type Focus, placesAt, valueAt, wholeOf } from "../paths.ts";
import { MappingCoverage } from "../unread/coverage.ts";
import type { DoubtNote } from "../unread/findings.ts";
import { EmptyResults, type EventContext } from "./context.ts";
import { MappedEvent } from "./event.ts";
import { addMappedEvent } from "./events.ts";
import { TWICE, UNNUMBERED, unplaced } from "./losses.ts";
import { isWithin, type Match } from "./match.ts";
import { MappedTools, type ReadPlan } from "./plan.ts";
import { samplingIn } from "./sampling.ts";
import { type MappedSession, Sessions } from "./sessions.ts";

/** These speak of a whole session, and have no place among its events. */
const OF_SESSION: readonly RuleKind[] = ["sessionStart", "total"];

/** The events of one record share its sequence number, so they are put this far apart in order. */
const WITHIN_RECORD = 2 ** -22;

const STEPPED_BACK: MissingReason = {
  cause: "skewed",
  detail: "a record's time is earlier than that of one above it",
  fix: "If the times are right and the records are unsorted, map the time as common.order too.",
};

/**
 * An event's place by the log's own numbers. Without them, times and the order of the file set it,
 * unless the two disagree. `index` is its place among the events of its record.
 */
function placeOf(event: MappedEvent, index: number, { latest }: MappedSession): EventPlace {
  const time = event.time("time");
  if (event.maps("sequence") || event.maps("order")) {
    const number = event.count("sequence") ?? event.amount("order") ?? event.time("order");
    const sequence = typeof number === "number" ? number + index * WITHIN_RECORD : number;
    return { time, sequence: sequence ?? ABSENT };
  }
  if (typeof time !== "number") return { time };
  const list = event.listOf("time");
  const reached = latest.get(list) ?? time;
  latest.set(list, Math.max(reached, time));
  if (time >= reached) return { time };
  // An event that is written when it ends may well have begun before those above it.
  const end = event.endTime();
  const isLong = typeof end === "number" && end >= reached;
  return isLong ? { time, byTime: true } : { time, sequence: STEPPED_BACK };
}

/** Reads the records of one file through a mapping. */
export class MappingReader {
  readonly #plan: ReadPlan;
  readonly #out: Builder<DoubtNote>;
  readonly #coverage: MappingCoverage;
  readonly #sessions: Sessions;
  readonly #emptyResults = new EmptyResults();

  constructor(plan: ReadPlan, { sink, options }: Builder<DoubtNote>) {
    const tools = new MappedTools(plan.mapping, options.tools);
    this.#plan = plan;
    this.#out = new Builder(sink, { ...options, tools });
    this.#coverage = new MappingCoverage(plan, this.#out);
    this.#sessions = new Sessions(plan, this.#out);
  }

  read(record: JsonObject): void {
    const { mapping, findEvents, findUntaken } = this.#plan;
    const root = wholeOf(record);
    this.#sessions.nextRecord();
    const matches = findEvents(root);
    let issuer: { place: Focus; key: string } | undefined;
    for (const [index, match] of matches.entries()) {
      const { place, rule } = match;
      const within = issuer && isWithin(place, issuer.place) ? issuer : undefined;
      const key = this.#addEvent(match, index, within?.key);
      if (key !== undefined && rule.kind === "modelCall") issuer = { place, key };
    }
    if (mapping.common.sequence) {
      for (const place of mapping.each ? placesAt(root, mapping.each) : [root]) this.#count(place);
    }
    for (const untaken of findUntaken(root, matches)) {
      const { place } = untaken;
      this.#cite(place);
      if (mapping.type) this.#coverage.lookedAt(mapping.type, !!valueAt(place, mapping.type));
      this.#coverage.passed(untaken, this.#sessions.idAt(place));
    }
    const sampling = samplingIn(root, this.#plan);
    if (sampling) this.#sessions.lose(sampling);
    this.#coverage.finish(root, matches, () => this.#sessions.idAt(root));
  }

  #cite({ record, bindings }: Focus): void {
    const source = bindings.at(-1)?.value ?? record;
    if (isObject(source) && lineOf(source) !== undefined) this.#out.cite(source);
  }

  /** Returns the key of the event's row. */
  #addEvent(match: Match, index: number, response: string | undefined): string | undefined {
    const { rule } = match;
    this.#cite(match.place);
    const event = new MappedEvent(this.#plan, match, this.#coverage);
    const session = this.#sessions.of(event);
    if (!session) return void this.#sessions.lose(unplaced(rule.kind, event.holds("parent")));
    const key = session.copies.keyOf(rule.kind, event);
    if (session.copies.inDoubt) session.out.lose(TWICE);
    if (!OF_SESSION.includes(rule.kind)) {
      const turn = this.#turnOutside(event, session);
      session.out.at(Object.assign(placeOf(event, index, session), { key, turn }));
      if (rule.kind !== "sessionEnd") this.#enterTurn(event, session);
    }
    if (rule.kind === "toolCall") this.#coverage.called(event.id("tool"));
    const emptyResults = this.#emptyResults;
    const context: EventContext = {
      event,
      session,
      key,
      response,
      builder: this.#out,
      emptyResults,
    };
    const row = addMappedEvent(rule.kind, context) ?? key;
    this.#coverage.took(match, event, session.out.id, row);
    return row;
  }

  /** Where events name their turns, one that names none is not known to be in the open one. */
  #turnOutside(event: MappedEvent, { out }: MappedSession): Cell<string> | undefined {
    const isUnnamed = event.maps("turn") && event.id("turn") === undefined;
    return isUnnamed && typeof out.turn === "string" ? ABSENT : undefined;
  }

  /** An id of a turn shows that turn, even where no event starts or ends it. */
  #enterTurn(event: MappedEvent, { out }: MappedSession): void {
    const key = event.id("turn");
    if (key === undefined || key === out.turn) return;
    out.startTurn({ key, time: ABSENT });
    if (!this.#plan.hasTurnEnds) out.amend("turns", key, { closed: true });
  }

  /** Every record takes a sequence number, whether or not it is an event. */
  #count(place: Focus): void {
    const { common, mapping } = this.#plan;
    this.#cite(place);
    const event = new MappedEvent(this.#plan, { layout: common, place }, this.#coverage);
    const [number, id] = [event.count("sequence"), this.#sessions.idOf(event)];
    const scope = mapping.common.sequence?.per === "file" ? this.#out.file : id;
    if (number === undefined) this.#sessions.lose(UNNUMBERED);
    else if (scope) {
      const session = this.#sessions.has(id) ? id : undefined;
      this.#out.numbering(scope, 1).add(number, session, event.print);
    }
  }
}
