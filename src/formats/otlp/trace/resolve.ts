import type { Builder } from "../../../builder/builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { groupBy } from "../../../model/collections.ts";
import type { LossFacts } from "../../../model/facts.ts";
import { LOSABLE_TABLES } from "../../../model/facts.ts";
import type { Relation } from "../../format.ts";
import type { OtlpNote } from "../notes.ts";
import { HAS_PAGE, NEEDS_PAGE, TOTALS_ONLY, TRACED_TOOL } from "../read/reader.ts";
import { addAsk, addExecution, addLateResults } from "./call-rows.ts";
import { type ChainLink, chainedTraces, joinChains, linksOf } from "./chains.ts";
import type { TimedWork } from "./detached.ts";
import { findDetached, timedWorkOf } from "./detached.ts";
import type { CallSummary } from "./doubles.ts";
import { callsOf, mergeDoubles, tracesOfDoubles } from "./doubles.ts";
import type { Invocation } from "./invocations.ts";
import { Invocations } from "./invocations.ts";
import type { LossSign } from "./losses.ts";
import { doubtsOf, signsOfLoss } from "./losses.ts";
import type { InvocationPlace } from "./places.ts";
import { keyOf, MAY_BE_AGENT, placeInvocations } from "./places.ts";
import { addResponses } from "./response-rows.ts";
import { dropSummary, totalOf } from "./roll-ups.ts";
import type { Trace } from "./trace.ts";
import { assembleTrace } from "./trace.ts";
import { buildTree } from "./tree.ts";
import { addTurn, numberTurn } from "./turn-rows.ts";

const MORE_PAGES: LossFacts = {
  cause: "lost",
  detail: "a page of the export says that there are more",
  fix: "Fetch every page, and audit them all together.",
  tables: LOSABLE_TABLES,
};

/** Any trace may go on in a page that is missing. */
function lostPages(seen: ReadonlySet<string>): LossFacts | undefined {
  for (const mark of seen) {
    if (mark.startsWith(NEEDS_PAGE) && !seen.has(mark.replace(NEEDS_PAGE, HAS_PAGE))) {
      return MORE_PAGES;
    }
  }
  return undefined;
}

interface PlacedTrace {
  trace: Trace;
  signs: LossSign[];
  places: Map<Invocation, InvocationPlace>;
}

function addTrace(
  { trace, signs, places }: PlacedTrace,
  out: Builder<never>,
  seen: ReadonlySet<string>,
) {
  const unfetched = lostPages(seen);
  for (const [invocation, place] of places) {
    out.cite(invocation);
    const session = out.session(place.session, place.facts);
    if (unfetched) session.lose(unfetched, unfetched.detail);
    const total = invocation.parent ? undefined : totalOf(invocation, trace);
    // A conversation's totals must cover all of it, so a turn that has none says so.
    if (total || (place.shared && seen.has(TOTALS_ONLY))) {
      session.total(`${trace.id} ${place.turn}`, { ...total });
    }
    if (invocation === trace.invocations[0]) addLateResults(place, trace, out);
    addTurn(invocation, place, trace, out);
    numberTurn(invocation, place, out);
    addResponses(invocation, place, trace, out, seen);
    for (const execution of invocation.executions) addExecution(execution, place, trace, out);
  }
  // A tool span that matches no ask may be the same call under another name.
  for (const ask of [...trace.hosted, ...(trace.unasked.size > 0 ? [] : trace.unrun)]) {
    const place = places.get(ask.invocation);
    if (place) addAsk(ask, place, trace, out);
  }
  for (const { loss, at, invocation } of [...signs, ...doubtsOf(trace, places)]) {
    out.cite(at);
    const only = invocation && places.get(invocation);
    for (const { session } of only ? [only] : places.values()) {
      out.session(session).lose(loss, `${trace.id}:${loss.detail}`);
    }
  }
}

/** Puts each subagent that has a trace of its own under the call that ran it, or says that it may be one. */
function attach(traces: ReadonlyMap<string, PlacedTrace>, timedWork: TimedWork[]): void {
  for (const { root, tool, isCertain } of findDetached(timedWork)) {
    const [, caller] =
      [...(traces.get(tool.trace)?.places ?? [])].find(([{ executions }]) =>
        executions.some(({ span }) => span.id === tool.id),
      ) ?? [];
    for (const [{ parent }, place] of traces.get(root.trace)?.places ?? []) {
      if (parent || !caller) continue;
      // A conversation of its own may have other turns, which this call did not start.
      if (!isCertain || place.shared) place.facts.parent ??= MAY_BE_AGENT;
      else
        Object.assign(place.facts, {
          parent: caller.session,
          spawnCall: keyOf({ id: tool.trace }, tool),
        });
    }
  }
}

type LinkCandidate = { call: CallSummary } | { work: TimedWork } | { link: ChainLink };

/** The pairs of traces that share a call, or of which one ran inside another. */
function relatedTraces(candidates: readonly LinkCandidate[]): string[][] {
  const calls = candidates.flatMap((candidate) => ("call" in candidate ? candidate.call : []));
  const timedWork = candidates.flatMap((candidate) => ("work" in candidate ? candidate.work : []));
  const pairs = findDetached(timedWork).map(({ root, tool }) => [root.trace, tool.trace]);
  tracesOfDoubles(calls, (...pair) => pairs.push(pair));
  const links = candidates.flatMap((candidate) => ("link" in candidate ? candidate.link : []));
  return [...pairs, ...chainedTraces(links)];
}

const MINUTE_MS = 60_000;
const MOST_MINUTES = 60;

function minutesOf({ start, end }: { start: number; end: number }): string[] {
  const first = Math.floor(start / MINUTE_MS);
  const length = Math.min(Math.floor(end / MINUTE_MS) - first, MOST_MINUTES) + 1;
  return Array.from({ length: Math.max(length, 1) }, (_, index) => `${first + index}`);
}

/** Related traces have a minute of work in common, or the id of a response or a call. */
export const RELATED_TRACES: Relation<OtlpNote, LinkCandidate> = {
  candidatesOf: (notes, trace) => [
    ...callsOf(trace, notes)
      .filter(({ start }) => start > 0)
      .map((call) => ({
        candidate: { call },
        buckets: call.id && !call.isTool ? [...minutesOf(call), call.id] : minutesOf(call),
      })),
    ...timedWorkOf(trace, notes).map((work) => ({
      candidate: { work },
      buckets: minutesOf(work),
    })),
    ...linksOf(trace, notes).map((link) => ({ candidate: { link }, buckets: [link.id] })),
  ],
  sets: relatedTraces,
};

const isWork = ({ value }: Note<OtlpNote>) =>
  (value.role !== "other" && value.role !== "step") || value.unread !== undefined;

/** Turns the notes of a trace, or of related ones, into rows. Spans of no agent leave none. */
export function resolveTraces(
  notes: readonly Note<OtlpNote>[],
  out: Builder<never>,
  group: string,
  seen: ReadonlySet<string>,
): void {
  if (!notes.some(isWork)) return;
  const byTrace = joinChains([...groupBy(notes, (note) => note.group ?? group)]);
  const traces = byTrace.map(([id, own]) => {
    const tree = buildTree(own);
    return { id, tree, sorted: new Invocations(tree) };
  });
  mergeDoubles(new Map(traces.map(({ id, sorted }) => [id, sorted.all])));
  const placed = new Map<string, PlacedTrace>();
  for (const { id, tree, sorted } of traces) {
    sorted.all.forEach(dropSummary);
    const trace = assembleTrace(id, tree, sorted);
    const signs = signsOfLoss(trace, seen.has(TRACED_TOOL));
    placed.set(id, { trace, signs, places: placeInvocations(trace, signs.length > 0) });
  }
  if (placed.size > 1)
    attach(
      placed,
      byTrace.flatMap(([id, own]) => timedWorkOf(id, own)),
    );
  for (const one of placed.values()) addTrace(one, out, seen);
}
