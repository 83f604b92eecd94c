import type { Format } from "../formats/format.ts";
import { remembered } from "../model/collections.ts";
import { EVIDENCE, EVIDENCE_IDS } from "../model/evidence.ts";
import { isStep, type SessionFacts } from "../model/facts.ts";
import type { Scheme } from "../model/scheme.ts";
import { EVENT_KINDS, type EventKind, type Producer } from "../model/scheme.ts";
import type { Session } from "./run.ts";
import type { StoredSession } from "./store.ts";

// A count, and "none" above all, needs something to vouch that such events would be recorded: a
// producer that is known, another such event from the same producer, or the log's own proof.

const KINDS = Object.keys(EVENT_KINDS) as EventKind[];

const SHOWS: Record<EventKind, (facts: SessionFacts) => unknown> = {
  calls: (facts) => facts.hasCalls,
  responses: (facts) => facts.hasResponses,
  subagents: (facts) => typeof facts.parent === "string",
  compactions: (facts) => facts.hasCompactions,
  approvals: (facts) => facts.hasApprovals,
  failedRequests: (facts) => facts.hasFailedRequests,
};

const labelOf = (format: Format, producer: string | undefined, kind: EventKind) =>
  `${format.id} ${producer ?? ""} ${kind}`;

/** The kinds of event that a session has, each labelled with its producer. */
export function kindsShownBy({ facts, spawns }: StoredSession, format: Format): string[] {
  if (!format.producers) return [];
  return KINDS.filter(
    (kind) => SHOWS[kind](facts) || (kind === "subagents" && spawns.size > 0),
  ).map((kind) => labelOf(format, facts.producer, kind));
}

/** Whether the session itself shows that it had no event of a kind. */
function provesNone(kind: EventKind, { modelCalls, calls }: Session, seesCalls: boolean): boolean {
  const steps = modelCalls.filter((call) => isStep(call) && call.outcome !== "failed");
  const calledNothing = steps.length > 0 && steps.every(({ callsTools }) => callsTools === false);
  if (kind === "calls" || kind === "approvals") return calledNothing;
  if (kind !== "subagents") return false;
  const noneSpawns = calls.every(({ effect }) => typeof effect === "string" && effect !== "spawn");
  return noneSpawns && (seesCalls || calledNothing);
}

function schemeOfProducer(
  scheme: Scheme,
  producer: Producer | string,
  unvouched: readonly EventKind[],
) {
  const known = typeof producer === "string" ? undefined : producer;
  const evidence = { ...scheme.evidence, ...known?.evidence };
  for (const id of EVIDENCE_IDS) {
    const support = evidence[id];
    if (!support || "notApplicable" in support) continue;
    // The scheme's advice is for the producers that are known to follow it.
    const fields = "fields" in support && support.fields[0] ? ` (${support.fields[0]})` : "";
    const advice = `The producer is not known, so neither is its setting for this. Record ${EVIDENCE[id].holds}${fields}.`;
    const fix = known ? known.switches?.[id] : "fields" in support && advice;
    if (fix) evidence[id] = { ...support, fix };
  }
  for (const kind of unvouched) {
    const id = EVENT_KINDS[kind];
    const fix =
      known?.switches?.[id] ??
      `Record ${EVIDENCE[id].holds}, and audit a log that has at least one.`;
    if (!("never" in (evidence[id] ?? { never: true }))) {
      evidence[id] = { never: true, unvouched: true, fix };
    }
  }
  return {
    ...scheme,
    evidence,
    blindSpots: [...scheme.blindSpots, ...(known?.blindSpots ?? [])],
    producer: { name: known?.name ?? String(producer), known: known !== undefined },
  };
}

const SCHEMES_OF_PRODUCERS = new WeakMap<Scheme, Map<string, Scheme>>();

/** A session's scheme as its producer uses it, without the kinds of event that nothing vouches for. */
export function schemeAsUsed(session: Session, format: Format, shown: ReadonlySet<string>): Scheme {
  const { scheme, facts } = session;
  if (!format.producers) return scheme;
  const { producer: name = format.usualProducer ?? "" } = facts;
  const known = format.producers.find((producer) => producer.name === name);
  const isShown = (kind: EventKind) => shown.has(labelOf(format, facts.producer, kind));
  const doubted = known ? (known.mayOmit ?? []) : KINDS;
  const seesCalls = !doubted.includes("calls") || isShown("calls");
  const unvouched = doubted.filter(
    (kind) => !isShown(kind) && !provesNone(kind, session, seesCalls),
  );
  const made = remembered(SCHEMES_OF_PRODUCERS, scheme, () => new Map<string, Scheme>());
  return remembered(made, `${name} ${unvouched}`, () =>
    schemeOfProducer(scheme, known ?? name, unvouched),
  );
}
