import type { Builder } from "../../../builder/builder.ts";
import type { SessionBuilder } from "../../../builder/session-builder.ts";
import { ABSENT, type Cell, type MissingReason } from "../../../model/cell.ts";
import { addTo } from "../../../model/collections.ts";
import { type CitedSignal, first, keyOf, NO_SESSION, ofKind, type SignalGroup } from "./signals.ts";

const MINGLED: MissingReason = {
  cause: "ambiguous",
  detail: "subagents ran, and the records do not say which agent each belongs to",
  fix: "Export traces too, from Claude Code 2.1.145 or later.",
};

const SESSIONLESS: MissingReason = {
  cause: "ambiguous",
  detail: "the records do not say which session each belongs to",
  fix: "Leave OTEL_METRICS_INCLUDE_SESSION_ID on.",
};

/** Far above any event's number, which only orders the events of one millisecond. */
const SEQUENCE_SCALE = 1e6;

/** The items that share a key. One with no key stands alone. */
export function joinBy<T>(items: readonly T[], idOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) addTo(groups, idOf(item) ?? item, item);
  return [...groups.values()];
}

/**
 * The records to count. Without ids, an event and a span of one thing would count twice, so the
 * spans are left out.
 */
function joinable(
  records: readonly CitedSignal[],
  isNamed: (record: CitedSignal) => boolean,
): CitedSignal[] {
  const events = records.filter(({ source }) => source === "event");
  const spans = records.filter(({ source }) => source === "span");
  if (events.length === 0) return spans;
  return events.every(isNamed) ? [...events, ...spans.filter(isNamed)] : events;
}

/**
 * A stream that broke off and was sent again has an event of its own, and is also one of the tries
 * in the span of the request that followed. It must count once.
 */
function withBrokenTries(records: readonly CitedSignal[]): CitedSignal[] {
  const spans = records.filter(({ source }) => source === "span");
  const spanned = new Set(spans.map(({ id }) => id));
  const changed = new Map<CitedSignal, CitedSignal>();
  for (const event of records.filter(({ brokeOff, id }) => brokeOff && !spanned.has(id))) {
    const { stamp = Number.NaN } = event;
    const span = spans.find(
      ({ attempts = 1, time = 0, endTime = 0, parentSpan }) =>
        attempts > 1 &&
        time <= stamp &&
        stamp <= endTime &&
        (event.span ?? parentSpan) === parentSpan,
    );
    if (!span) continue;
    const { agent, time, attempts = 1 } = changed.get(span) ?? span;
    changed.set(span, { ...span, attempts: attempts - 1 });
    changed.set(event, { ...event, agent, time, endTime: time, retried: true });
  }
  return records.map((record) => changed.get(record) ?? record);
}

function joinRequests(signals: readonly CitedSignal[]): SignalGroup[] {
  // A request that never reached the API has no id, and nothing to count twice but itself.
  const records = joinable(
    ofKind(signals, "request"),
    ({ id, failed, source }) => id !== undefined || (!!failed && source === "event"),
  );
  return joinBy(withBrokenTries(records), ({ id }) => id);
}

/** The calls that ran or were put to a decision, and those that only a response's body shows. */
function joinCalls(signals: readonly CitedSignal[]): SignalGroup[] {
  const records = ofKind(signals, "call");
  const toolSpans = new Map(
    records
      .filter(({ source, ended }) => source === "span" && ended)
      .map((tool) => [tool.span, tool]),
  );
  // The spans of a call's wait and of its execution lie inside its own, which may alone have its id.
  const named = records.map((record) =>
    record.source === "span" && record.id === undefined
      ? { ...record, id: toolSpans.get(record.parentSpan)?.id }
      : record,
  );
  const made = ofKind(signals, "reply").flatMap((reply) =>
    (reply.calls ?? []).flatMap(({ id, ...call }): CitedSignal[] =>
      typeof id === "string" ? [{ ...reply, kind: "call", source: "body", id, call }] : [],
    ),
  );
  const seen = joinable(named, ({ id }) => id !== undefined);
  const all = seen.every(({ id }) => id !== undefined) ? [...seen, ...made] : seen;
  return joinBy(all, ({ id, source, ended, span, parentSpan }) => {
    if (id !== undefined || source !== "span") return id;
    return ended ? span : parentSpan;
  });
}

/** One session's records, joined up and placed: under which agent, in which turn, in what order. */
export class Export {
  readonly signals: SignalGroup;
  readonly requests: SignalGroup[];
  readonly calls: SignalGroup[];
  /** Why no record can be put down to one agent, if none can. */
  readonly mingled: MissingReason | undefined;
  readonly #out: Builder<never>;
  readonly #start: number;
  /** The `prompt.id` of each interaction span that an event ties to one. */
  readonly #prompts = new Map<unknown, string>();

  constructor(signals: SignalGroup, out: Builder<never>) {
    this.signals = signals;
    this.requests = joinRequests(signals);
    this.calls = joinCalls(signals);
    this.#out = out;
    this.#start = first(signals, "stamp") ?? 0;
    for (const { span, prompt } of ofKind(signals, "prompt")) {
      if (span && prompt) this.#prompts.set(span, prompt);
    }
    for (const request of this.requests) {
      const [span, prompt] = [first(request, "parentSpan"), request[0].prompt];
      if (span && prompt && !this.#prompts.has(span)) this.#prompts.set(span, prompt);
    }
    const spawned = signals.some(({ call }) => call?.effect === "spawn");
    const worked = ofKind(signals, "request").some(({ querySource = "agent" }) =>
      querySource.startsWith("agent"),
    );
    const named = first([...ofKind(signals, "call"), ...this.requests.flat()], "agent");
    if (signals[0].session === NO_SESSION) this.mingled = SESSIONLESS;
    else if (spawned && worked && !named) this.mingled = MINGLED;
  }

  /** Children carry the root's `session.id`, and are told apart by `agent_id`. */
  sessionOf(agent: string | undefined): SessionBuilder {
    const root = this.signals[0].session;
    return this.#out.session(agent === undefined ? root : `${root}/${agent}`);
  }

  /** A subagent's whole life is one turn. */
  turnOf(records: SignalGroup): string | undefined {
    const span = records.find(
      ({ source, kind, ended }) => source === "span" && (kind === "request" || ended),
    );
    const interaction = span?.kind === "prompt" ? span.span : span?.parentSpan;
    return (
      first(records, "agent") ??
      first(records, "prompt") ??
      this.#prompts.get(interaction) ??
      interaction
    );
  }

  /** The builder of the session that some records belong to, which cites the first of them. */
  from(records: SignalGroup): SessionBuilder {
    this.#out.cite(records[0]);
    return this.sessionOf(first(records, "agent"));
  }

  /** The same, at their place. A request is placed where it `began`. */
  at(records: SignalGroup, { began, doubt, turn }: Placing = {}): SessionBuilder {
    const { stamp, sequence = 0 } = records[0];
    const when = began ?? stamp;
    const tie = began === undefined ? sequence / SEQUENCE_SCALE : 0;
    return this.from(records).at({
      key: keyOf(records[0]),
      time: when,
      sequence: doubt ?? (when === undefined ? ABSENT : when - this.#start + tie),
      turn: turn ?? this.turnOf(records) ?? ABSENT,
    });
  }
}

interface Placing {
  began?: number;
  /** Why their order is not known. */
  doubt?: MissingReason;
  turn?: Cell<string>;
}
