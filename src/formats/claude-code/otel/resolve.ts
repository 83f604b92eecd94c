import type { Builder } from "../../../builder/builder.ts";
import type { MissingReason } from "../../../model/cell.ts";
import { groupBy } from "../../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../../model/facts.ts";
import type { Note } from "../../format.ts";
import { SAMPLED_TURNS } from "../../otlp/read/sampling.ts";
import { ProcessNumbers } from "../../processes.ts";
import { Export, joinBy } from "./join.ts";
import { FIXES } from "./scheme.ts";
import {
  type ClaudeSignal,
  first,
  NAMED_SESSION,
  NO_SESSION,
  ofKind,
  type SignalGroup,
} from "./signals.ts";
import { addCalls, addRequests, addTurns } from "./work.ts";

const STRAYS: LossFacts = {
  cause: "absent",
  evidence: "session-id",
  detail: "some records name no session, and may repeat those that do",
  tables: LOSABLE_TABLES,
};
const ORPHAN: LossFacts = {
  cause: "lost",
  detail: "a span's parent was never exported",
  tables: LOSABLE_TABLES,
};
const UNSEEN_COMPACTIONS: LossFacts = {
  cause: "blind-spot",
  evidence: "compaction-markers",
  detail: "only the log events report a compaction",
  fix: FIXES.logs,
  tables: ["compactions"],
};

const NO_SPAN: MissingReason = {
  cause: "absent",
  detail: "only its span tells how many tries a request took",
  fix: FIXES.traces,
};
const LAST_FAILURE: MissingReason = {
  cause: "blind-spot",
  detail: "a request that failed for good does not show all its tries",
};

/** Why an agent's requests may have had tries that no record shows. */
function unseenAttempts(requests: readonly SignalGroup[] = []): MissingReason | undefined {
  const counted = (request: SignalGroup) =>
    request.some((one) => one.retried || (one.source === "span" && one.attempts));
  if (!requests.every(counted)) return NO_SPAN;
  return first(requests.flat(), "failed") && LAST_FAILURE;
}

function addAgents(log: Export): void {
  const { signals } = log;
  const requestsOf = groupBy(log.requests, (request) => first(request, "agent") ?? "");
  const spans = signals.filter(({ source }) => source === "span");
  // A subagent's spans lie inside a span of the call that started it.
  const callOfSpan = new Map(ofKind(spans, "call").map(({ span, id }) => [span, id]));
  callOfSpan.delete(undefined);
  // Spans are exported as they end, so a process that is killed leaves those inside an open one.
  const ids = new Set(spans.map(({ span }) => span));
  const orphan = spans.find(
    (one) => one.kind !== "prompt" && one.parentSpan && !ids.has(one.parentSpan),
  );
  const version = first(signals, "version");
  const root = log.sessionOf(undefined).describe({ version });

  for (const own of joinBy(signals, ({ agent = "" }) => agent)) {
    const [{ agent }] = own;
    const session = log.from(own);
    session.describe({ version, unseenAttempts: unseenAttempts(requestsOf.get(agent ?? "")) });
    if (spans.length === signals.length) {
      session.lose(UNSEEN_COMPACTIONS);
      if (orphan) session.lose(ORPHAN);
      if (first(spans, "sampled")) session.lose(SAMPLED_TURNS);
    }
    if (agent === undefined) continue;
    session.describe({
      parent: log.sessionOf(first(own, "parentAgent")).id,
      spawnCall: ofKind(own, "request")
        .map((one) => callOfSpan.get(one.parentSpan))
        .find(Boolean),
      agent: first(own, "agentType"),
    });
  }
  if (root.id === NO_SESSION) root.describe({ anonymous: true });
}

/** Each process numbers its events from 0, and goes on counting when it changes session. */
export const EVENT_NUMBERS = new ProcessNumbers<ClaudeSignal>(
  0,
  ({ sequence: number, stamp: time = 0, machine }) =>
    number === undefined ? undefined : { number, time, machine },
);

/** Joins the events and spans of a process's sessions, which come in separate files and in any order. */
export function resolveSignals(
  notes: readonly Note<ClaudeSignal>[],
  out: Builder<never>,
  _: string,
  seen: ReadonlySet<string>,
): void {
  const all = notes
    .map(({ value, file, line }) => ({ file, line, ...value }))
    .sort((a, b) => (a.stamp ?? 0) - (b.stamp ?? 0) || (a.sequence ?? 0) - (b.sequence ?? 0));
  const logs = new Map<string, Export>();
  for (const signals of joinBy(all, (signal) => signal.session)) {
    const [{ session }] = signals;
    // A process that only started up is no run.
    if (signals.every(({ kind }) => kind === "other")) continue;
    out.cite(signals[0]);
    if (session === NO_SESSION && seen.has(NAMED_SESSION)) {
      out.session(NO_SESSION, { anonymous: true }).lose(STRAYS);
      continue;
    }
    const log = new Export(signals, out);
    logs.set(session, log);
    addAgents(log);
    addTurns(log);
    addRequests(log);
    addCalls(log);
    for (const one of ofKind(signals, "compaction"))
      log.at([one]).compaction({ ...one.compaction });
  }
  EVENT_NUMBERS.number(
    groupBy(notes, ({ value }) => value.session),
    out,
    ({ session, agent }) => logs.get(session)?.sessionOf(agent).id,
  );
}
