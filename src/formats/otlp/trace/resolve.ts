import type { Note, Output } from "../../format.ts";
import type { OtlpNote } from "../notes.ts";
import { NO_TRACE, TRACED_TOOL } from "../read/reader.ts";
import { addAsk, addExecution, addLateResults } from "./call-rows.ts";
import type { Invocation } from "./invocations.ts";
import { type Sign, signsOfLoss } from "./losses.ts";
import { type Place, placeInvocations } from "./places.ts";
import { addResponses } from "./response-rows.ts";
import { assembleTrace, type Trace } from "./trace.ts";
import { addTurn } from "./turn-rows.ts";

function addLosses(
  trace: Trace,
  signs: readonly Sign[],
  places: ReadonlyMap<Invocation, Place>,
  out: Output<never>,
) {
  const sessions = new Set([...places.values()].map(({ session }) => session));
  for (const { kind, loss, at, invocation } of signs) {
    const only = invocation && places.get(invocation)?.session;
    out.cite(at);
    for (const session of only ? [only] : sessions) {
      out.add("losses", session, `${trace.id}:${kind}`, { ...loss });
    }
  }
}

/** Turns the notes of one trace into rows. A trace with no agent's span in it leaves none. */
export function resolveTrace(
  notes: readonly Note<OtlpNote>[],
  out: Output<never>,
  id: string,
  seen: ReadonlySet<string>,
) {
  const trace = assembleTrace(id, notes);
  if (!trace) return;
  const signs = signsOfLoss(trace, id === NO_TRACE && seen.has(TRACED_TOOL));
  const places = placeInvocations(trace, signs.length > 0);
  for (const [invocation, place] of places) {
    out.cite(invocation);
    out.session(place.session, place.facts);
    if (invocation === trace.invocations[0]) addLateResults(place, trace, out);
    addTurn(invocation, place, trace, out);
    addResponses(invocation, place, trace, out);
    for (const execution of invocation.executions) addExecution(execution, place, trace, out);
  }
  // A tool span that matches no ask may be the same call under another name.
  for (const ask of trace.unasked.size > 0 ? [] : trace.unrun) {
    const place = places.get(ask.invocation);
    if (place) addAsk(ask, place, trace, out);
  }
  addLosses(trace, signs, places, out);
}
