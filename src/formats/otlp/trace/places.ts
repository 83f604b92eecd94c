import type { Builder } from "../../../builder/builder.ts";
import { type Cell, isMissing, type MissingReason } from "../../../model/cell.ts";
import type { SessionFacts } from "../../../model/facts.ts";
import { EXIT_CODES_SCHEME, GENAI_SCHEME } from "../dialects/genai.ts";
import type { SpanNote } from "../notes.ts";
import { producerNamed } from "../producers.ts";
import { NO_TRACE } from "../read/reader.ts";
import { SAMPLED } from "../read/sampling.ts";
import { encloses } from "./by-time.ts";
import { type Invocation, stepsOf } from "./invocations.ts";
import { isLaterStep } from "./loops.ts";
import { callsTools } from "./responses.ts";
import type { Trace } from "./trace.ts";

/** Where an invocation's rows go. */
export interface InvocationPlace {
  session: string;
  facts: SessionFacts;
  /** The key of the turn that its calls belong to. */
  turn: Cell<string>;
  /** Whether that turn is the invocation's own. */
  opensTurn: boolean;
  /** Other traces may add to its session. */
  shared: boolean;
  /** It stands at the top only because its link to the spans above is missing. */
  mayBeNested?: boolean;
}

const unlinked = (detail: string, fix: string) => ({ cause: "absent", detail, fix }) as const;

const NEST = "Start each span in the context of the agent or tool span that caused it.";
const NO_PARENT_IDS = unlinked("the spans of a trace name no parents", NEST);
const SIDE_BY_SIDE = unlinked("an agent runs during another's work, but not under its span", NEST);
const NO_AGENT_SPANS = unlinked(
  "only model calls have spans, so nothing shows which agent made them",
  "Instrument the agent framework too, so that agents and tools have spans.",
);
export const MAY_BE_AGENT = unlinked(
  "a model is called during a tool or a span that is not understood, which may be a subagent",
  "Give each agent a span, and start it in the context of the tool span that runs it.",
);
export const NO_TURN_SPAN = unlinked(
  "the work of one turn lies in several traces",
  "Start one span for each turn, and the turn's other spans in its context.",
);
const LOST_TURN: MissingReason = { cause: "lost", detail: "a span's parent never came" };

/** The key of a span's row. Span ids are unique only within their trace. */
export const keyOf = (trace: Pick<Trace, "id">, { id }: Pick<SpanNote, "id">): string =>
  `${trace.id}:${id}`;

/** The builder of a place's session, at the time of an event. Spans are written in no order. */
export const sessionAt = (
  place: InvocationPlace,
  key: string,
  time: number | undefined,
  out: Builder<never>,
) => out.session(place.session).at({ key, time, byTime: true, turn: place.turn });

/** Whether a step of an invocation lasts no longer than one of its own tools, as a subagent's would. */
function stepsDuringTool(invocation: Invocation): boolean {
  const { executions } = invocation;
  let next = 0;
  let longest: SpanNote | undefined;
  return stepsOf(invocation).some(({ span }) => {
    for (
      let run = executions[next];
      run && (run.span.start ?? 0) < (span.start ?? 0);
      run = executions[++next]
    ) {
      if ((run.span.end ?? 0) > (longest?.end ?? 0)) longest = run.span;
    }
    return longest && encloses(longest, span) && (span.end ?? 0) < (longest.end ?? 0);
  });
}

/** Why an agent at the top of the trace might be another's subagent all the same. */
function doubtOfParents(trace: Trace, agents: readonly Invocation[]): MissingReason | undefined {
  if (trace.flat) return NO_PARENT_IDS;
  const callsTools =
    trace.unrun.length > 0 || trace.nodes.some(({ span }) => span.finish === "tools");
  if (callsTools && !trace.hasAgentSpans && !trace.hasToolSpans) return NO_AGENT_SPANS;
  const { invocations, strays, hasAgentSpans } = trace;
  const toolChats = ({ responses }: Invocation) =>
    responses.some(({ aside, model }) => aside && !model.purpose);
  if (
    (!hasAgentSpans && invocations.some(toolChats)) ||
    strays.some(({ holdsWork }) => holdsWork)
  ) {
    return MAY_BE_AGENT;
  }
  if (invocations.some(stepsDuringTool)) return MAY_BE_AGENT;
  let busyUntil = Number.NEGATIVE_INFINITY;
  for (const { span, executions } of agents) {
    if ((span?.end ?? Number.NaN) < busyUntil) return SIDE_BY_SIDE;
    busyUntil = executions.reduce((end, run) => Math.max(end, run.span.end ?? end), busyUntil);
  }
  return undefined;
}

/** What wrote an invocation. The producer is the one that could vouch for most: a framework, if any. */
function writerOf(trace: Trace, invocation: Invocation): SessionFacts {
  const { responses, executions, span } = invocation;
  const scheme = (responses[0]?.span ?? span ?? executions[0]?.span)?.scheme;
  const spans = [span, executions[0]?.span, responses[0]?.span].filter((one) => one !== undefined);
  const writer =
    spans.find(({ producer }) => producerNamed(producer)) ?? spans[0] ?? trace.nodes[0]?.span;
  return {
    scheme: scheme === GENAI_SCHEME && trace.hasExitCodes ? EXIT_CODES_SCHEME : scheme,
    producer: writer?.producer,
    version: writer?.version,
    sampled: trace.sampled ? SAMPLED : undefined,
  };
}

/** Whether a trace with no agent's span may hold only a part of a turn that another trace stands for. */
function isMidTurn(invocation: Invocation, { roots }: Trace, inConversation: boolean): boolean {
  const steps = stepsOf(invocation);
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return invocation.responses.length === 0;
  const { input } = first.span;
  const isBare = roots.some(({ span }) => span.model);
  const { size } = last.model.reply ?? {};
  // A response whose content is blank or cut may hold calls that the span leaves out.
  const isBlank = isMissing(size) && callsTools(last) === undefined;
  if (isBlank && isBare && last.span.failed !== true) return true;
  if (input?.kept === true) {
    const isAnswered =
      input.prompts === input.answeredPrompts && (inConversation || input.prompts > 0);
    return isAnswered || input.results.length > 0;
  }
  if (!inConversation) return isBare && callsTools(last) === true;
  // A span of the application around the requests stands for a turn, unless that plainly goes on.
  return isBare ? callsTools(last) !== false : callsTools(last) === true;
}

function childPlace(trace: Trace, child: Invocation, parent: InvocationPlace): InvocationPlace {
  const { span, spawnedBy, responses } = child;
  const session = keyOf(trace, span ?? spawnedBy?.span ?? { id: "" });
  const facts: SessionFacts = {
    ...writerOf(trace, child),
    agent: (span ?? responses[0]?.span)?.agentName,
    parent: parent.session,
    spawnCall: spawnedBy && keyOf(trace, spawnedBy.span),
  };
  return { session, facts, turn: session, opensTurn: true, shared: false };
}

/**
 * Gives each invocation its session and turn. A session is a conversation, if the spans name one,
 * and otherwise one agent's share of the trace. An agent below another is a session of its own.
 */
export function placeInvocations(trace: Trace, broken: boolean): Map<Invocation, InvocationPlace> {
  const tops = trace.invocations.filter(({ parent }) => !parent);
  const agents = tops
    .filter(({ span }) => span)
    .sort((a, b) => (a.span?.start ?? 0) - (b.span?.start ?? 0));
  const lead = agents.find(({ fragment }) => fragment === undefined) ?? agents[0];
  const conversations = new Set(tops.flatMap(({ conversation }) => conversation ?? []));
  const [common] = conversations.size === 1 ? conversations : [];
  const parent = doubtOfParents(trace, agents);
  const traceName = trace.id === NO_TRACE ? `${tops[0]?.file}` : trace.id;
  // Spans that name no trace, and do not make a whole one, may be missing from any other.
  const piece = (trace.id === NO_TRACE && broken) || undefined;

  const topPlace = (top: Invocation): InvocationPlace => {
    const span = top.span ?? top.beside;
    const agent = span?.agentName;
    const beside = top.beside || (parent === SIDE_BY_SIDE && top !== lead);
    const conversation = piece ? undefined : (top.conversation ?? (beside ? undefined : common));
    const apart = span && (top.beside || agent !== lead?.span?.agentName);
    const session =
      conversation ?? (apart ? `${traceName}/${(top.span && agent) ?? span.id}` : traceName);
    const anonymous = conversation === undefined && trace.id === NO_TRACE ? true : undefined;
    const facts = { ...writerOf(trace, top), agent, parent, anonymous, piece } as const;
    const shared = conversation !== undefined;
    const hasOnlySideCalls = !span && top.responses.every(({ model }) => model.purpose);
    if (shared && hasOnlySideCalls && top.responses[0] && !top.executions[0]) {
      return { session, facts, turn: null, opensTurn: false, shared };
    }
    const isPart = trace.hasAgentSpans
      ? isLaterStep(top)
      : trace.orphans.length === 0 && isMidTurn(top, trace, shared);
    if (isPart) {
      const isAlone = !shared && stepsOf(top).length > 0 && (!lead || top === lead);
      const continues = isAlone ? NO_TURN_SPAN : undefined;
      const part = { ...facts, continues };
      return { session, facts: part, turn: NO_TURN_SPAN, opensTurn: false, shared };
    }
    if (span || !lead?.span) {
      const turn = keyOf(trace, span ?? { id: "" });
      const mayBeNested = top !== lead && !!span && (trace.flat || top.fragment !== undefined);
      return { session, facts, turn, opensTurn: true, shared, mayBeNested };
    }
    // Calls beside an agent span belong to no turn, unless the link to it is what is missing.
    const onlyTurn = agents.length === 1 ? keyOf(trace, lead.span) : NO_PARENT_IDS;
    const noTurn = trace.orphans.length > 0 ? LOST_TURN : null;
    const turn = trace.flat ? onlyTurn : noTurn;
    return { session, facts, turn, opensTurn: false, shared };
  };

  const places = new Map<Invocation, InvocationPlace>();
  for (const invocation of trace.invocations) {
    const above = invocation.parent && places.get(invocation.parent);
    places.set(invocation, above ? childPlace(trace, invocation, above) : topPlace(invocation));
  }
  return places;
}
