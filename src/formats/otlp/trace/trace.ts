import type { Note } from "../../format.ts";
import { holdsResult, type OtlpNote } from "../notes.ts";
import { type Invocation, Invocations, type RollUp } from "./invocations.ts";
import { type Pairing, pairCalls } from "./pairing.ts";
import { type Returns, returnsIn } from "./returns.ts";
import { buildTree, type Tree } from "./tree.ts";

/** One trace, put together. */
export interface Trace extends Tree, Pairing {
  id: string;
  invocations: Invocation[];
  rollUps: RollUp[];
  hasAgentSpans: boolean;
  hasToolSpans: boolean;
  hasExitCodes: boolean;
  spansHoldResults: boolean;
  /** Agent spans stand beside their calls, not above them: the parent ids were left out. */
  flat: boolean;
  /** It is flat and has several agents, so any call may be any one's. */
  mingled: boolean;
  returns: Returns;
  /** The length at which the exporter is seen to cut values. */
  lengthLimit: number;
}

/** An idle agent span in a broken trace may be a proxy for an agent in one of the other pieces. */
function withoutCutOffProxies(invocations: Invocation[]): Invocation[] {
  const isIdle = ({ responses, executions, children }: Invocation) =>
    responses.length + executions.length + children.length === 0;
  const hasStray = invocations.some(
    (one) => one.span && one.fragment && !one.parent && !isIdle(one),
  );
  return hasStray ? invocations.filter((one) => one.parent || !isIdle(one)) : invocations;
}

/** Nothing, if no span of the trace is an agent's. */
export function assembleTrace(id: string, notes: readonly Note<OtlpNote>[]): Trace | undefined {
  if (notes.every(({ value }) => value.role === "other" || value.role === "step")) return undefined;
  const tree = buildTree(notes);
  const { all, rollUps } = new Invocations(tree);
  const invocations = withoutCutOffProxies(all);
  const { roots, nodes, orphans, tangled } = tree;
  const { linked, unrun, unasked } = pairCalls(invocations);
  const spansHoldResults = nodes.some(({ span }) => holdsResult(span));
  const flat = roots.length > 1 && roots.some(({ span }) => span.model ?? span.tool);
  return {
    id,
    nodes,
    roots,
    orphans,
    tangled,
    linked,
    unrun,
    unasked,
    invocations,
    rollUps,
    hasAgentSpans: invocations.some(({ span }) => span),
    hasToolSpans: nodes.some(({ span }) => span.tool),
    hasExitCodes: nodes.some(({ span }) => span.tool?.call.exitCode !== undefined),
    spansHoldResults,
    flat,
    mingled: flat && nodes.filter(({ span }) => span.role === "agent").length > 1,
    returns: returnsIn(invocations, spansHoldResults),
    lengthLimit: nodes.reduce((limit, { span }) => Math.min(limit, span.cutAt ?? limit), Infinity),
  };
}
