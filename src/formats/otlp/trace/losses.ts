import { notUnderstood } from "../../../builder/unread.ts";
import { isMissing } from "../../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts, type Position } from "../../../model/facts.ts";
import { AI_LEGACY_SCHEME } from "../dialects/ai-legacy.ts";
import { isOpen, type Returned } from "../notes.ts";
import { producerNamed } from "../producers.ts";
import { NO_TRACE } from "../read/reader.ts";
import { SAMPLED_TURNS } from "../read/sampling.ts";
import { type Invocation, stepsOf } from "./invocations.ts";
import { type InvocationPlace, NO_TURN_SPAN } from "./places.ts";
import { callsTools, type Response } from "./responses.ts";
import { exceededTotals } from "./roll-ups.ts";
import type { Trace } from "./trace.ts";
import { byStart, type SpanNode } from "./tree.ts";

const EXPORT_ALL =
  "Export every span of the trace, flush before the process exits, and audit all the files together.";

// A mapping cannot read the attributes of spans.
const USE_CONVENTIONS =
  "Give the spans OpenTelemetry's GenAI attributes, starting with gen_ai.operation.name.";

const AT_ONCE_MS = 5;

const lostSpans = (detail: string): LossFacts => ({
  cause: "lost",
  detail,
  fix: EXPORT_ALL,
  tables: LOSABLE_TABLES,
});

const SIGNS = {
  orphan: lostSpans("a span's parent never came"),
  open: {
    ...lostSpans("the trace ends on a tool call, and its open spans never came"),
    cause: "pending",
  },
  unended: { ...lostSpans("a span was written when it began, and has no end"), cause: "pending" },
  rollUp: lostSpans("a span's token total exceeds that of the model spans inside it"),
  unrun: lostSpans("a response asks for a call that has no tool span"),
  unanswered: lostSpans("an agent ends with an answer that none of its model spans gives"),
  refused: {
    ...lostSpans("a response asks for a call that has no tool span, and the next follows at once"),
    fix: "Give a span to each call, even one that is refused for its name or its arguments.",
    tables: ["toolCalls", "edits", "messages"],
  },
  unasked: lostSpans("a tool span runs a call that no response asks for"),
  returned: lostSpans("a request holds the result of a call that no response asks for"),
  bareStep: {
    ...lostSpans("a step failed, and the span of its request never came"),
    fix: "End the span of a request whose stream breaks off.",
    tables: ["modelCalls"],
  },
  gap: lostSpans("a graph's step numbers have a gap"),
  tangled: {
    cause: "ambiguous",
    detail: "two spans share an id, or parent ids form a cycle",
    fix: "Give each span an id of its own, and its true parent's id.",
    tables: LOSABLE_TABLES,
  },
  mingled: {
    cause: "absent",
    evidence: "parent-link",
    detail: "several agents share a trace whose spans name no parents",
    tables: LOSABLE_TABLES,
  },
  noModel: {
    cause: "absent",
    evidence: "input-tokens",
    detail: "an agent worked, and none of its model calls has a span",
    fix: "Instrument the model client too, so that each request has a span.",
    tables: ["modelCalls", "messages"],
  },
  opaque: {
    cause: "absent",
    detail: "an agent span has neither model nor tool spans inside it",
    fix: "Instrument the agent itself, and pass the trace's context on to it.",
    tables: LOSABLE_TABLES,
  },
  noTool: {
    cause: "absent",
    evidence: "tool-name",
    detail: "a response ends in tool calls that neither its content nor a tool span shows",
    fix: "Give each tool call a span.",
    tables: ["toolCalls", "edits", "messages"],
  },
  loop: {
    cause: "absent",
    evidence: "input-tokens",
    detail: "one model span stands for all the requests of a tool loop",
    fix: "Give each request a span: trace the model client below the loop that calls the tools.",
    tables: ["modelCalls"],
  },
  hosted: {
    cause: "absent",
    evidence: "tool-name",
    detail: "the provider ran a tool that the log has no call for",
    fix: "Record the content of each response.",
    tables: ["toolCalls"],
  },
  midTurn: {
    ...NO_TURN_SPAN,
    evidence: "turn-boundaries",
    tables: ["turns", "messages"],
  },
  sampled: SAMPLED_TURNS,
} satisfies Record<string, LossFacts>;

type LossSignKind = keyof typeof SIGNS;

export interface LossSign {
  loss: LossFacts;
  at: Position;
  /** Left out, any session of the trace may have lost rows. */
  invocation?: Invocation;
}

/** The steps that end in tool calls which neither their content nor a following tool span shows. */
function stepsWithLostCalls(invocation: Invocation): Response[] {
  const starts = invocation.executions.map(({ span }) => span.start ?? Number.NaN);
  let next = 0;
  return stepsOf(invocation).filter(({ span, model }, index, steps) => {
    const { calls, size } = model.reply ?? {};
    const lacksSome = isMissing(size) && (size.cause === "dropped" || size.cause === "capped");
    if (calls?.[0] ? !lacksSome : span.finish !== "tools") return false;
    while ((starts[next] ?? Infinity) < (span.start ?? 0)) next++;
    const start = starts[next];
    return start === undefined || start > (steps[index + 1]?.span.start ?? Infinity);
  });
}

/** No subagent or model call fits between such a step and the next, whatever tool it asked for. */
const followedAtOnce = (invocation: Invocation): Response[] =>
  stepsOf(invocation).filter(({ span }, index, steps) => {
    const pause = (steps[index + 1]?.span.start ?? Infinity) - (span.end ?? 0);
    // The span of a response may hold those of its calls.
    return (
      pause >= 0 && pause < AT_ONCE_MS && span.scheme !== AI_LEGACY_SCHEME && !span.model?.inferred
    );
  });

function idsOfCalls({ invocations, unrun, hosted, hasToolSpans }: Trace): Set<unknown> {
  const spanned = invocations.flatMap(({ executions }) => executions.map(({ tool }) => tool));
  return new Set([...hosted, ...(hasToolSpans ? spanned : unrun)].map(({ call }) => call.id));
}

/** A last response may ask for a call that nobody runs. One that the agent went on from did run. */
function* lostToolSpans(trace: Trace, toolsElsewhere: boolean): Generator<Position> {
  const { invocations, unrun, unasked, returns } = trace;
  // An agent whose framework gives tools spans has lost them, even if this trace has none.
  const spansTools = ({ span }: Invocation) => {
    const producer = producerNamed(span?.producer);
    return span && (producer ? !producer.mayOmit?.includes("calls") : toolsElsewhere);
  };
  const hasToolSpans = trace.hasToolSpans || invocations.some(spansTools);
  const lastSteps = new Set(invocations.map((invocation) => stepsOf(invocation).at(-1)));
  for (const { call, response } of hasToolSpans ? unrun : []) {
    if (!lastSteps.has(response) || unasked.size > 0 || returns.has(call.id)) {
      yield response;
    }
  }
  let ids: Set<unknown> | undefined;
  for (const invocation of invocations) {
    if (hasToolSpans) yield* stepsWithLostCalls(invocation).filter((step) => !lastSteps.has(step));
    for (const id of invocation.span?.agent?.ran ?? []) {
      ids ??= idsOfCalls(trace);
      if (!ids.has(undefined) && !ids.has(id)) yield invocation;
    }
  }
}

/** Where responses show their calls, a call that none of them asks for had a response of its own. */
function* lostModelSpans({ invocations, linked, unasked }: Trace): Generator<Position> {
  for (const invocation of linked.size > 0 && unasked.size > 0 ? invocations : []) {
    if (!stepsOf(invocation).every(({ model }) => model.reply?.calls)) continue;
    for (const run of invocation.executions) {
      if (unasked.has(run) && run.tool.call.id && !run.opensInvocation) yield run;
    }
  }
}

/** Where only model calls have spans, a result in the middle of a turn may be all that is left of one. */
function resultsOfLostResponses(trace: Trace): Position[] {
  if (trace.hasAgentSpans || trace.hasToolSpans) return [];
  return trace.invocations.flatMap((invocation) => {
    const steps = stepsOf(invocation);
    const asked = steps.map(({ model }) => model.reply?.calls);
    if (!asked.every((calls) => calls?.every(({ id }) => id))) return [];
    const known = new Set(steps[0]?.span.input?.results.map(({ id }) => id));
    const isUnasked = ({ id }: Returned) => !known.has(id) && trace.returns.get(id)?.asks === 0;
    return steps.filter(({ span }) => span.input?.results.some(isUnasked));
  });
}

/** A trace as a kill leaves it: with no root, and a last response that asks for a tool. */
function breaksOff({ roots, invocations, orphans }: Trace): boolean {
  if (roots.length > 0 || orphans.length === 0) return false;
  const last = invocations.flatMap(stepsOf).sort(byStart).at(-1);
  return last !== undefined && callsTools(last) === true;
}

/** A tool's result may end a turn too, which the agent's token total then shows. */
function lacksLastResponse(invocation: Invocation): boolean {
  const { span, children } = invocation;
  const steps = stepsOf(invocation);
  const isChecked = [span?.agent?.usage, ...steps.map(({ model }) => model.usage)].every(
    (usage) => typeof usage?.input === "number",
  );
  const handsOn = children.some(({ spawnedBy }) => !spawnedBy);
  return (
    span?.finish === "completed" && steps.at(-1)?.span.finish === "tools" && !isChecked && !handsOn
  );
}

const isBareStep = ({ span, children }: SpanNode) =>
  span.role === "step" && span.failed === true && children.length === 0;

function hasGap({ children }: SpanNode): boolean {
  const numbers = new Set(children.map(({ span }) => span.sequence));
  return [...numbers].filter((one) => one !== undefined && !numbers.has(one + 1)).length > 1;
}

function uninstrumented(invocation: Invocation, trace: Trace): LossSignKind | undefined {
  const { responses, executions, children, span } = invocation;
  if (responses.some(({ aside }) => !aside)) {
    return stepsWithLostCalls(invocation).length > 0 ? "noTool" : undefined;
  }
  if (trace.flat && trace.invocations.some((other) => other.responses.length > 0)) return undefined;
  if (executions.length > 0) return "noModel";
  return span && children.length === 0 && span.failed !== true ? "opaque" : undefined;
}

/**
 * All that shows spans to be missing from a trace. One sign of that is enough. `toolsElsewhere` says
 * that some trace of the log has tool spans.
 */
export function signsOfLoss(trace: Trace, toolsElsewhere: boolean): LossSign[] {
  const spanless = [...lostToolSpans(trace, toolsElsewhere)];
  const quick = new Set<Position>(
    spanless.length > 0 ? trace.invocations.flatMap(followedAtOnce) : [],
  );
  const suspects: [LossSignKind, Iterable<Position>][] = [
    ["tangled", trace.tangled],
    [breaksOff(trace) ? "open" : "orphan", trace.orphans],
    ["unended", trace.nodes.filter(({ span }) => span.role === "agent" && isOpen(span))],
    ["mingled", trace.mingled ? trace.roots : []],
    ["rollUp", exceededTotals(trace)],
    ["rollUp", trace.exceeded],
    ["gap", trace.nodes.filter((node) => node.children.length > 1 && hasGap(node))],
    ["unrun", spanless.filter((at) => !quick.has(at))],
    [
      "unrun",
      toolsElsewhere && trace.id === NO_TRACE ? trace.unrun.map(({ response }) => response) : [],
    ],
    ["unasked", lostModelSpans(trace)],
    ["returned", resultsOfLostResponses(trace)],
    ["unanswered", trace.invocations.filter(lacksLastResponse)],
    ["refused", spanless],
    ["bareStep", trace.nodes.filter(isBareStep)],
  ];
  for (const [kind, [at]] of suspects) if (at) return [{ loss: SIGNS[kind], at }];
  return trace.invocations.flatMap((invocation) => {
    const kind = uninstrumented(invocation, trace);
    return kind ? { loss: SIGNS[kind], at: invocation, invocation } : [];
  });
}

const CALL_TABLES = ["toolCalls", "edits"] as const;

/** What a trace holds that puts some of its figures in doubt, though no span need be missing. */
export function* doubtsOf(
  trace: Trace,
  places: ReadonlyMap<Invocation, InvocationPlace>,
): Generator<LossSign> {
  for (const stray of trace.strays) {
    const { unread, invocation, holdsWork } = stray;
    const steps = stepsOf(invocation);
    if (unread.mayBe === "anything") {
      // It names no model, so it is no model call; and it is no tool call that no response asked for.
      const accounted = steps.every(
        (step) => step.model.reply?.calls ?? callsTools(step) === false,
      );
      if (holdsWork || (accounted && steps.length > 0)) continue;
    }
    // A subagent inside it would have a turn of its own.
    const ofCalls = holdsWork ? ([...CALL_TABLES, "turns"] as const) : CALL_TABLES;
    const tables = unread.mayBe === "model" ? (["modelCalls"] as const) : ofCalls;
    const isAlone = steps.length === 0 && invocation.executions.length === 0;
    yield {
      loss: {
        ...notUnderstood(unread.label, isAlone ? LOSABLE_TABLES : tables),
        fix: USE_CONVENTIONS,
      },
      at: stray,
      invocation,
    };
  }
  for (const [invocation, { shared, turn }] of places) {
    const { doubled, responses, executions } = invocation;
    if (doubled) yield { loss: doubled, at: invocation, invocation };
    if (turn === NO_TURN_SPAN) yield { loss: SIGNS.midTurn, at: invocation, invocation };
    if (shared && trace.sampled) yield { loss: SIGNS.sampled, at: invocation, invocation };
    for (const at of responses) {
      const { reply, usedHostedTool } = at.model;
      if (at.isLoop) yield { loss: SIGNS.loop, at, invocation };
      if (reply?.unread)
        yield { loss: notUnderstood(`part ${reply.unread}`, CALL_TABLES), at, invocation };
      const isShown = () =>
        reply?.calls?.some(({ hosted }) => hosted) ||
        executions.some(({ tool }) => tool.kind === "hosted");
      if (usedHostedTool && !isShown()) yield { loss: SIGNS.hosted, at, invocation };
    }
  }
}
