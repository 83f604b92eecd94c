import type { Ledger } from "../evidence/ledger.ts";
import type { Truth, UnknownCell, Value } from "../evidence/unknown.ts";
import { both, either, isUnknown, unknownAmong, unknownOf } from "../evidence/unknown.ts";
import { below, groupBy } from "../model/collections.ts";
import type { DoubtfulEdits } from "./edits.ts";
import type { EditRow, EventRow, Rows } from "./rows.ts";
import { isLater } from "./scope.ts";

interface Latest {
  session: string;
  order: Value<number>;
  time: Value<number>;
  /** The calls or edits that share that order. */
  keys: Set<string>;
}

function later(a: Value<number>, b: Value<number>): Value<number> {
  if (isUnknown(a)) return a;
  return isUnknown(b) ? b : Math.max(a ?? 0, b ?? 0);
}

/** The edits of one call count as one event. */
const keyOf = (event: EventRow | EditRow) =>
  "call" in event && event.call ? event.call : event.key;

/** The last of some events in a run: by order within a session, and by time across sessions. */
class LatestEvents {
  readonly #bySession = new Map<string, Latest>();
  /**
   * The two sessions whose last events are latest, which is enough to know the latest outside any
   * one session. An unknown time counts as the latest.
   */
  readonly #leaders: Latest[];
  readonly #ledger: Ledger;

  constructor(events: readonly EventRow[], ledger: Ledger) {
    events.forEach((event) => {
      this.#add(event);
    });
    const rank = ({ time }: Latest) => (typeof time === "number" ? time : Number.MAX_VALUE);
    this.#leaders = [...this.#bySession.values()].sort((a, b) => rank(b) - rank(a)).slice(0, 2);
    this.#ledger = ledger;
  }

  #add(event: EventRow): void {
    const { session, order, time } = event;
    let latest = this.#bySession.get(session);
    if (!latest) {
      latest = { session, order, time, keys: new Set() };
      this.#bySession.set(session, latest);
    }
    const newest = later(latest.order, order);
    if (newest !== latest.order && !isUnknown(newest)) latest.keys.clear();
    if (newest === order || isUnknown(newest)) latest.keys.add(keyOf(event));
    latest.order = newest;
    latest.time = later(latest.time, time);
  }

  /** Whether an event comes after all of them. */
  precedes(event: EventRow, isCall: boolean): Truth {
    const own = this.#bySession.get(event.session);
    if (!own) return this.#afterOthers(event);
    if (isCall && own.keys.has(event.key)) return false;
    const afterOwn = isLater(event.order, own.order, "event-order", this.#ledger, event);
    return afterOwn === false ? false : both(afterOwn, this.#afterOthers(event));
  }

  /** Whether one of them is the last. */
  endsWith(edit: EditRow): Truth {
    const own = this.#bySession.get(edit.session);
    if (!own) return false;
    if (!own.keys.has(keyOf(edit))) return isUnknown(own.order) ? own.order : false;
    const alone =
      own.keys.size === 1 || isLater(own.order, own.order, "event-order", this.#ledger, edit);
    return both(alone, this.#afterOthers(edit));
  }

  #afterOthers(event: EventRow): Truth {
    const other = this.#leaders.at(this.#leaders.at(0)?.session === event.session ? 1 : 0);
    return other ? isLater(event.time, other.time, "timestamps", this.#ledger, event) : true;
  }
}

/**
 * Marks the run's last recorded edit and what follows it. `lost` says why calls or edits may be
 * missing: any of them could have been a later edit.
 */
export function markLastEdit(
  { edits, toolCalls, modelCalls }: Rows,
  { calls: doubtful, doubt }: DoubtfulEdits,
  lost: UnknownCell | undefined,
  ledger: Ledger,
): Truth {
  const mark = (follows: (event: EventRow, isCall: boolean) => Truth) => {
    toolCalls.forEach((call) => {
      call.afterLastEdit = follows(call, true);
    });
    modelCalls.forEach((call) => {
      call.afterLastEdit = follows(call, false);
    });
  };
  if (edits.length === 0) {
    // With no edit on record, a command may have made the only one.
    const unrecorded = toolCalls.reduce(
      (why, call) => unknownOf(why, call.effectsSeen),
      unknownOf(lost, doubt),
    );
    if (unrecorded) mark(() => unrecorded);
    return unrecorded ?? false;
  }

  const recorded = new LatestEvents(edits, ledger);
  const possible = doubt && new LatestEvents(doubtful, ledger);
  /** A "yes" from the recorded edits holds only if no lost or doubtful edit can have come later. */
  const unlessEditedSince = (shown: Truth, event: EventRow, isCall: boolean): Truth => {
    if (shown === false) return false;
    const noneSince = doubt && possible?.precedes(event, isCall) !== true ? doubt : true;
    return both(both(shown, lost ?? true), noneSince);
  };
  mark((event, isCall) => unlessEditedSince(recorded.precedes(event, isCall), event, isCall));
  edits.forEach((edit) => {
    edit.last = unlessEditedSince(recorded.endsWith(edit), edit, false);
  });
  return true;
}

export type EditBetween = (earlier: EventRow, later: EventRow) => Truth;

/** Counts the events that lie between two others on one scale, or says why it cannot. */
function counter(events: readonly EventRow[], scale: "order" | "time") {
  const unplaced = unknownAmong(events.map((event) => event[scale]));
  const places = events.map((event) => Number(event[scale])).sort((a, b) => a - b);
  return (from: EventRow, to: EventRow): number | UnknownCell => {
    if (events.length === 0) return 0;
    const start = from[scale];
    const end = to[scale];
    const unknown = unknownOf(unknownOf(unplaced, start), end);
    return unknown ?? Math.max(0, below(places, Number(end)) - below(places, Number(start), true));
  };
}

function anyBetween(events: readonly EventRow[]): EditBetween {
  const bySession = groupBy(events, ({ session }) => session);
  const counters = new Map(
    [...bySession].map(([id, own]) => [id, [counter(own, "order"), counter(own, "time")]] as const),
  );
  const allByTime = counter(events, "time");
  const some = (count: number | UnknownCell): Truth => (isUnknown(count) ? count : count > 0);
  return (earlier, later) => {
    const [ownByOrder, ownByTime] = counters.get(later.session) ?? [];
    const own = some(ownByOrder?.(earlier, later) ?? 0);
    const otherSessions = bySession.size - (ownByOrder ? 1 : 0);
    if (otherSessions === 0) return own;
    const all = allByTime(earlier, later);
    const mine = ownByTime?.(earlier, later) ?? 0;
    if (isUnknown(all)) return either(own, all);
    return either(own, isUnknown(mine) ? mine : all > mine);
  };
}

/** Whether any session of the run made a recorded edit between two calls of one session. */
export function editFinder(
  edits: readonly EventRow[],
  { calls, doubt }: DoubtfulEdits,
  lost: UnknownCell | undefined,
): EditBetween {
  // Many runs have no repeat to ask about.
  let recorded: EditBetween | undefined;
  let possible: EditBetween | undefined;
  const unrecorded: EditBetween = (earlier, later) => {
    if (!doubt) return false;
    possible ??= anyBetween(calls);
    return possible(earlier, later) !== false && doubt;
  };
  return (earlier, later) => {
    recorded ??= anyBetween(edits);
    return either(recorded(earlier, later), lost ?? unrecorded(earlier, later));
  };
}
