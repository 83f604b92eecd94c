import { holdsResult } from "../notes.ts";
import { encloses } from "./by-time.ts";
import {
  type Invocation,
  type Invocations,
  type RollUp,
  stepsOf,
  type UnreadSpan,
} from "./invocations.ts";
import { joinSteps, splitLoops } from "./loops.ts";
import { type Pairing, pairCalls } from "./pairing.ts";
import { type Returns, returnsIn } from "./returns.ts";
import type { Tree } from "./tree.ts";

/** One trace, put together. */
export interface Trace extends Tree, Pairing {
  id: string;
  invocations: Invocation[];
  rollUps: RollUp[];
  strays: UnreadSpan[];
  hasAgentSpans: boolean;
  hasToolSpans: boolean;
  hasExitCodes: boolean;
  spansHoldResults: boolean;
  sampled: boolean;
  /** A tool stopped the agent to wait for a person. */
  paused: boolean;
  /** Agent spans stand beside their calls, not above them: the parent ids were left out. */
  flat: boolean;
  /** It is flat and has several agents, so any call may be any one's. */
  mingled: boolean;
  returns: Returns;
  /** The length at which the exporter is seen to cut values. */
  lengthLimit: number;
}

const isIdle = ({ responses, executions, children }: Invocation) =>
  responses.length + executions.length + children.length === 0;

/**
 * In a broken trace, an agent span with nothing in it may only wrap an agent in one of the other
 * fragments.
 */
function withoutCutOffProxies(invocations: Invocation[]): Invocation[] {
  const hasStray = invocations.some(
    (one) => one.span && one.fragment && !one.parent && !isIdle(one),
  );
  return hasStray
    ? invocations.filter((one) => one.parent || !one.span || !isIdle(one))
    : invocations;
}

/** An invocation that held nothing but copies of another's calls is a copy itself. */
function withoutCopies(invocations: Invocation[]): Invocation[] {
  const isCopy = (one: Invocation) => one.gaveUpCopies && isIdle(one);
  for (const one of invocations.toReversed()) {
    if (!one.children.some(isCopy)) continue;
    one.children = one.children.filter((child) => !isCopy(child));
    one.gaveUpCopies = true;
  }
  return invocations.filter((one) => !isCopy(one));
}

/**
 * A model span that ends with an answer, though tools ran during it, stands for a whole loop of
 * requests. It shows that there was one, and its usage is their sum.
 */
function findLoops(invocation: Invocation): RollUp[] {
  const steps = stepsOf(invocation);
  return steps.flatMap((response) => {
    const { file, line, span, model } = response;
    const { calls = [], results } = model.reply ?? {};
    const answers =
      response === steps.at(-1) && span.finish === "completed" && model.durationMs === undefined;
    if (!model.sumsLoop && !(answers && (calls.length === 0 || results))) return [];
    const ranTools = invocation.executions.some(
      (run) =>
        run.tool.kind !== "hosted" &&
        (run.under?.includes(response) || (model.sumsLoop && encloses(span, run.span))),
    );
    if (!ranTools) return [];
    response.model = { ...model, usage: {}, reply: undefined };
    response.isLoop = true;
    return [{ file, line, span, responses: [response] }];
  });
}

export function assembleTrace(id: string, tree: Tree, sorted: Invocations): Trace {
  const { roots, nodes } = tree;
  const found = withoutCutOffProxies(withoutCopies(sorted.all));
  const hasOnlyModels = !nodes.some(({ span }) => span.agent ?? span.tool);
  const invocations = hasOnlyModels ? found.flatMap(splitLoops) : joinSteps(found);
  const rollUps = [...sorted.rollUps, ...invocations.flatMap(findLoops)];
  const spansHoldResults = nodes.some(({ span }) => holdsResult(span));
  const flat = roots.length > 1 && roots.some(({ span }) => span.model ?? span.tool);
  return {
    id,
    ...tree,
    ...pairCalls(invocations),
    invocations,
    rollUps,
    strays: sorted.strays,
    hasAgentSpans: invocations.some(({ span }) => span),
    hasToolSpans: nodes.some(({ span }) => span.tool),
    hasExitCodes: nodes.some(({ span }) => span.tool?.call.exitCode !== undefined),
    spansHoldResults,
    sampled: nodes.some(({ span }) => span.sampled),
    paused: nodes.some(({ span }) => span.stopped === "paused"),
    flat,
    mingled: flat && nodes.filter(({ span }) => span.role === "agent").length > 1,
    returns: returnsIn(invocations, spansHoldResults),
    lengthLimit: nodes.reduce((limit, { span }) => Math.min(limit, span.cutAt ?? limit), Infinity),
  };
}
