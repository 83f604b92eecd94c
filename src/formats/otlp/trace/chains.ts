import type { Note } from "../../../builder/sink.ts";
import { asId } from "../../../builder/values.ts";
import { groupBy } from "../../../model/collections.ts";
import type { OtlpNote, SpanNote } from "../notes.ts";
import { UNIQUE_ID_LENGTH } from "./doubles.ts";
import { buildTree } from "./tree.ts";

// Where only the model client is traced, each request of a tool loop is a trace of its own. The
// next request hands back the result of a call under that call's id, which joins the two.

type TraceNotes = readonly Note<OtlpNote>[];

/** A trace asks for the call with this id, or hands back its result. */
export interface ChainLink {
  trace: string;
  id: string;
  asks: boolean;
}

const ROOT = "~turn";

export function linksOf(trace: string, notes: TraceNotes): ChainLink[] {
  const spans = notes.flatMap(({ value }) => (value.role === "message" ? [] : value));
  if (spans.some(({ agent, tool }) => agent ?? tool)) return [];
  const linksFor = (calls: readonly { id?: unknown }[] = [], asks = false) =>
    calls
      .map(({ id }) => ({ trace, id: asId(id) ?? "", asks }))
      .filter(({ id }) => id.length >= UNIQUE_ID_LENGTH);
  return buildTree(notes).nodes.flatMap(({ span }) => [
    ...linksFor(span.model?.reply?.calls, true),
    ...linksFor(span.input?.results),
  ]);
}

/** The traces that share a call. An id that several ask for, as in a replay, joins none. */
export const chainedTraces = (links: readonly ChainLink[]): string[][] =>
  Array.from(groupBy(links, ({ id }) => id).values())
    .filter((all) => new Set(all.flatMap(({ asks, trace }) => (asks ? trace : []))).size === 1)
    .map((all) => [...new Set(all.map(({ trace }) => trace))])
    .filter(({ length }) => length > 1);

/** One trace from several, named after the first, under a span that stands for their turn. */
function asOne(notes: TraceNotes): [string, TraceNotes] {
  const spans = notes
    .flatMap(({ value, ...note }) => (value.role === "message" ? [] : { ...note, value }))
    .sort((a, b) => (a.value.start ?? 0) - (b.value.start ?? 0));
  const [first] = spans as [Note<SpanNote>];
  const end = spans.reduce((latest, { value }) => Math.max(latest, value.end ?? 0), 0) || undefined;
  const root: SpanNote = { role: "other", id: ROOT, start: first.value.start, end, failed: false };
  const below = notes.map((note) =>
    note.value.role === "message" || (note.value.parent && !note.value.top)
      ? note
      : { ...note, value: { ...note.value, parent: ROOT } },
  );
  return [first.group ?? ROOT, [{ ...first, value: root }, ...below]];
}

export function joinChains(traces: [string, TraceNotes][]): [string, TraceNotes][] {
  if (traces.length < 2) return traces;
  const chains = new Map(traces.map((trace) => [trace[0], [trace]]));
  for (const [one = "", ...others] of chainedTraces(traces.flatMap((each) => linksOf(...each)))) {
    const chain = chains.get(one) ?? [];
    for (const trace of others.flatMap((other) => chains.get(other) ?? [])) {
      if (chains.get(trace[0]) !== chain) chain.push(trace);
      chains.set(trace[0], chain);
    }
  }
  return [...new Set(chains.values())].flatMap((chain) =>
    chain.length > 1 ? [asOne(chain.flatMap(([, notes]) => notes))] : chain,
  );
}
