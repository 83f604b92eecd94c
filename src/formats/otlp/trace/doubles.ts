import type { Note } from "../../../builder/sink.ts";
import { asId, name, number } from "../../../builder/values.ts";
import { remembered } from "../../../model/collections.ts";
import type { LossFacts } from "../../../model/facts.ts";
import type { OtlpNote, SpanNote } from "../notes.ts";
import { differ, type Execution, type Invocation, isSameTool } from "./invocations.ts";
import { countedOnce, KEEP_ONE, mergeLayers, mergeToolLayers, type Response } from "./responses.ts";

// Two instrumentations that know nothing of each other give one call two spans, side by side or in
// two traces. Spans that lie in each other are layers, which `Invocations` has merged already.

/** What tells a call from others, and no more, since it is kept for every call of the log. */
export interface CallSummary {
  trace: string;
  parent?: string;
  instrumentation?: string;
  isTool: boolean;
  isEvent?: boolean;
  start: number;
  end: number;
  id?: string;
  /** The model or the tool. */
  name?: string;
  /** The counts of tokens, or the fingerprint of the arguments. */
  print?: string | number;
  /** The counts, were the cache not in the input yet. */
  printWithCache?: string;
  /** The sizes of the prompt and the response. */
  sizes?: string;
}

/** Ids of this length are a provider's random ones, and name one call wherever they turn up. */
export const UNIQUE_ID_LENGTH = 16;
/** How many of the latest like calls one is held against, so that a burst takes linear time. */
const MOST_COMPARED = 32;
/** Two instrumentations of one call begin, and end, about this close to each other. */
const CLOSE_MS = 100;
/** The two spans of an instrumentation that wraps a function twice begin within this. */
const SAME_MOMENT_MS = 5;

function summaryOf(span: SpanNote, trace: string): CallSummary {
  const { model, tool, parent, instrumentation, start = Number.NaN, end = start } = span;
  const { input, output, cacheRead, cacheWrite } = model?.usage ?? {};
  const cached = (number(cacheRead) ?? 0) + (number(cacheWrite) ?? 0);
  const tokens = typeof input === "number" && input > 0 ? `${input} ${output}` : undefined;
  return {
    trace,
    parent,
    instrumentation,
    isTool: !model,
    isEvent: span.isEvent && span.end === undefined,
    start,
    end,
    id: model ? model.responseId : asId(tool?.call.id),
    name: name(model ? model.model : tool?.call.tool),
    print: typeof tool?.call.arguments === "number" ? tool.call.arguments : tokens,
    printWithCache: tokens && cached > 0 ? `${Number(input) + cached} ${output}` : undefined,
    // Embeddings go in batches of like size.
    sizes: span.role === "model" ? `${span.input?.prompt} ${model?.reply?.size}` : undefined,
  };
}

/** A response names the model with its date, and a gateway with its provider. */
const isSameModel = (a = "", b = "") => a.includes(b) || b.includes(a);

const hasPrintOf = (a: CallSummary, { print, instrumentation }: CallSummary) =>
  print !== undefined &&
  (a.print === print || (a.printWithCache === print && a.instrumentation !== instrumentation));

/** Whether two spans, of which `a` began first, are one call. */
function compare(a: CallSummary, b: CallSummary): "same" | "unsure" | undefined {
  const overlap = b.start < a.end || b.start === a.start;
  const twoWriters = a.instrumentation !== b.instrumentation;
  const sameId = a.id !== undefined && a.id === b.id;
  const samePrint = hasPrintOf(a, b) || hasPrintOf(b, a);
  const inOneTrace = a.trace === b.trace;
  const close = b.start - a.start < CLOSE_MS && Math.abs(a.end - b.end) < CLOSE_MS;
  const hasUniqueId = (a.id?.length ?? 0) >= UNIQUE_ID_LENGTH;
  if (a.isTool) {
    // One instrumentation may have been registered twice, or the model may have used an id again.
    if (sameId && hasUniqueId && overlap && !differ(a.print, b.print)) {
      return twoWriters || b.start - a.start < SAME_MOMENT_MS ? "same" : "unsure";
    }
    if (!twoWriters || !overlap || differ(a.id, b.id) || !isSameTool(a.name, b.name))
      return undefined;
    return sameId || samePrint || inOneTrace || (close && !differ(a.print, b.print))
      ? "same"
      : undefined;
  }
  // A log record that names no span, or a callback's span of no length, is written as a response ends.
  const isReport = b.isEvent || (twoWriters && b.end - b.start < 1);
  const reports = isReport && !a.isEvent && b.start < a.end + CLOSE_MS;
  if (reports && (samePrint || sameId) && !differ(a.id, b.id)) return "same";
  if (sameId) {
    // Some servers give every response the same id, and two machines' clocks may differ.
    const isUnique = twoWriters && hasUniqueId;
    const agree = samePrint || !differ(a.print, b.print);
    return (overlap && (agree || isUnique)) || (isUnique && samePrint) ? "same" : undefined;
  }
  if (!overlap || (!samePrint && differ(a.print, b.print))) return undefined;
  if (differ(a.id, b.id) || !isSameModel(a.name, b.name)) {
    // A gateway may give a response an id, and a model a name, of its own.
    return twoWriters && samePrint && b.end <= a.end + CLOSE_MS ? "unsure" : undefined;
  }
  if (twoWriters) return samePrint || close || (inOneTrace && b.end <= a.end) ? "same" : undefined;
  const alike = samePrint && inOneTrace && a.parent === b.parent && a.sizes && a.sizes === b.sizes;
  return alike ? "unsure" : undefined;
}

/** Offers each call to the like ones before it, the likest first, until `takes` says that one is it. */
function findDoubles<Call extends CallSummary>(
  calls: Call[],
  takes: (a: Call, b: Call) => boolean,
) {
  const latest = new Map<string, Call[]>();
  for (const call of calls.filter(({ start }) => start > 0).sort((a, b) => a.start - b.start)) {
    const lists = [call.id, call.print, ""]
      .filter((key) => key !== undefined)
      .map((key) => remembered(latest, `${call.isTool}${key}`, () => []));
    if (lists.some((list) => list.findLast((earlier) => takes(earlier, call)))) continue;
    for (const list of lists) if (list.push(call) > MOST_COMPARED) list.shift();
  }
}

/** The calls of a trace, as `tracesOfDoubles` takes them. */
export const callsOf = (trace: string, notes: readonly Note<OtlpNote>[]): CallSummary[] =>
  notes.flatMap(({ value }) =>
    value.role !== "message" && (value.model ?? value.tool) ? summaryOf(value, trace) : [],
  );

/** Names each two traces that share a call. */
export function tracesOfDoubles(calls: CallSummary[], join: (a: string, b: string) => void): void {
  findDoubles(calls, (a, b) => {
    if (a.trace !== b.trace && compare(a, b)) join(a.trace, b.trace);
    return false;
  });
}

interface PlacedCall extends CallSummary {
  call: Response | Execution;
  invocation: Invocation;
  /** The instrumentations whose spans of it have been merged. */
  writers?: (string | undefined)[];
}

const lasts = ({ start = 0, end = start }: SpanNote) => end - start;

function absorb(kept: Response | Execution, copy: Response | Execution): void {
  if ("tool" in kept && "tool" in copy) kept.tool = mergeToolLayers(kept.tool, copy.tool);
  if (!("model" in kept)) return;
  // The shorter span is the nearer to the provider.
  const [inner, outer] = lasts(copy.span) < lasts(kept.span) ? [copy, kept] : [kept, copy];
  const { id, parent, instrumentation, producer, version, scheme } = kept.span;
  kept.span = {
    ...mergeLayers(inner.span, outer.span),
    id,
    parent,
    instrumentation,
    producer,
    version,
    scheme,
  };
  kept.model = kept.span.model ?? kept.model;
  // The calls that lie in the copy name their response by its span.
  copy.span = kept.span;
}

const MAY_BE_ONE: Record<"model" | "tool" | "both", LossFacts> = {
  model: {
    cause: "doubled",
    detail: "two model spans of the same time and usage share no response id, and may be one call",
    fix: `Record the id of each response. ${KEEP_ONE}`,
    tables: ["modelCalls"],
  },
  tool: {
    cause: "doubled",
    detail: "two tool spans overlap and have one call id, and may be one call",
    fix: `Give each call an id of its own. ${KEEP_ONE}`,
    tables: ["toolCalls", "edits"],
  },
  both: {
    cause: "doubled",
    detail: "some model spans and some tool spans may be copies of each other",
    fix: KEEP_ONE,
    tables: ["modelCalls", "toolCalls", "edits"],
  },
};

function unsettled({ isTool }: CallSummary, earlier: LossFacts | undefined): LossFacts {
  const own = isTool ? MAY_BE_ONE.tool : MAY_BE_ONE.model;
  return earlier?.tables?.length && earlier !== own ? MAY_BE_ONE.both : own;
}

/** Leaves each call in one invocation: that of the instrumentation which shows more of the agent. */
export function mergeDoubles(traces: ReadonlyMap<string, readonly Invocation[]>) {
  const calls: PlacedCall[] = [];
  const shown = new Map<string, number>();
  const writerOf = ({ trace, instrumentation }: CallSummary) => `${instrumentation} ${trace}`;
  for (const [trace, invocations] of traces) {
    for (const invocation of invocations) {
      for (const call of [...invocation.responses, ...invocation.executions]) {
        const placed = Object.assign(summaryOf(call.span, trace), { call, invocation });
        const worth = (invocation.span ? 2 : 0) + (placed.isTool ? 2 : Number(!placed.isEvent));
        shown.set(writerOf(placed), (shown.get(writerOf(placed)) ?? 0) + worth);
        calls.push(placed);
      }
    }
  }
  const showsMore = (a: PlacedCall, b: PlacedCall) =>
    ((shown.get(writerOf(a)) ?? 0) - (shown.get(writerOf(b)) ?? 0) ||
      +(writerOf(a) < writerOf(b))) > 0;

  const copies = new Set<Response | Execution>();
  findDoubles(calls, (known, next) => {
    const verdict = compare(known, next);
    const isInside = "outer" in next.call && next.call.outer === known.call;
    // Like calls may run side by side, and each has one span from an instrumentation.
    const isTaken =
      known.writers?.includes(next.instrumentation) && !(next.id && known.id === next.id);
    if (!verdict || isInside || (isTaken && verdict === "same")) return false;
    const names = [known.instrumentation, next.instrumentation];
    const [kept, copy] = showsMore(next, known) ? [next, { ...known }] : [known, next];
    absorb(kept.call, copy.call);
    copies.add(copy.call);
    copy.invocation.gaveUpCopies = true;
    if (verdict === "unsure") kept.invocation.doubled = unsettled(next, kept.invocation.doubled);
    else if (!next.isEvent) kept.invocation.doubled ??= countedOnce(names);
    Object.assign(known, kept, {
      id: kept.id ?? copy.id,
      writers: [...(known.writers ?? []), ...names],
    });
    return true;
  });
  for (const invocation of copies.size > 0 ? [...traces.values()].flat() : []) {
    invocation.responses = invocation.responses.filter((call) => !copies.has(call));
    invocation.executions = invocation.executions.filter((call) => !copies.has(call));
  }
}
