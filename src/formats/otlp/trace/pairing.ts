import { addTo } from "../../../model/collections.ts";
import type { ToolCallFacts } from "../../../model/facts.ts";
import type { AskedCall } from "../notes.ts";
import type { Execution, Invocation } from "./invocations.ts";
import type { Response } from "./responses.ts";

/** A call as a response asks for it. */
export interface RequestedCall {
  call: AskedCall;
  index: number;
  response: Response;
  invocation: Invocation;
}

export interface Pairing {
  /** The requested calls that an id ties to a tool span. */
  linked: Map<Execution, RequestedCall>;
  /** The requested calls that have no tool span. */
  unrun: RequestedCall[];
  /** The calls that the provider ran, and that need no span. */
  hosted: RequestedCall[];
  /**
   * The tool spans that no response requested. They may be the unmatched requests under other
   * names.
   */
  unasked: Set<Execution>;
}

/** A way to tell that a requested call and a tool span are one call. */
interface MatchRule {
  keyOf(call: ToolCallFacts, side: "ask" | "span"): string | number | undefined;
  /** What else must hold of two calls with one key. */
  agree?(asked: ToolCallFacts, run: ToolCallFacts): boolean;
}

const text = (cell: unknown) => (typeof cell === "string" ? cell : undefined);
const printOf = (call: ToolCallFacts) =>
  typeof call.arguments === "number" ? call.arguments : undefined;
const sameTool = (asked: ToolCallFacts, run: ToolCallFacts) => text(asked.tool) === text(run.tool);
const sameWork = (asked: ToolCallFacts, run: ToolCallFacts) =>
  asked.arguments === run.arguments && sameTool(asked, run);

const BY_ID: MatchRule = { keyOf: ({ id }) => text(id) };
const BY_ID_AND_TOOL: MatchRule = { ...BY_ID, agree: sameTool };
const BY_ID_AND_ARGUMENTS: MatchRule = {
  keyOf: (call) => (printOf(call) === undefined ? undefined : text(call.id)),
  agree: sameWork,
};

/** A name alone is too little to overrule two ids that differ, so one side must have none. */
const byTool = (idless: "ask" | "span"): MatchRule => ({
  keyOf: ({ id, tool }, side) => (side === idless && text(id) ? undefined : text(tool)),
});

const ANY: MatchRule = { keyOf: () => "" };

const WITHOUT_ID = [{ keyOf: printOf, agree: sameWork }, byTool("span"), byTool("ask")];

const isAsk = (item: RequestedCall | Execution) => "response" in item;
const startOf = (item: RequestedCall | Execution) =>
  (isAsk(item) ? item.response : item).span.start ?? 0;

/**
 * Pairs each tool span with the latest matching request before it, or else any that matches, and
 * removes both from their sets.
 */
function pairBy({ keyOf, agree }: MatchRule, asks: Set<RequestedCall>, executions: Set<Execution>) {
  const pairs = new Map<Execution, RequestedCall>();
  if (asks.size === 0 || executions.size === 0) return pairs;
  const waiting = new Map<unknown, RequestedCall[]>();
  const claim = (execution: Execution) => {
    const { call } = execution.tool;
    const alike = waiting.get(keyOf(call, "span")) ?? [];
    const at = alike.findLastIndex((ask) => agree?.(ask.call, call) ?? true);
    const [ask] = at < 0 ? [] : alike.splice(at, 1);
    if (!ask) return;
    pairs.set(execution, ask);
    asks.delete(ask);
    executions.delete(execution);
  };
  for (const item of [...asks, ...executions].sort((a, b) => startOf(a) - startOf(b))) {
    if (!isAsk(item)) {
      claim(item);
      continue;
    }
    const key = keyOf(item.call, "ask");
    if (key !== undefined) addTo(waiting, key, item);
  }
  for (const execution of executions) claim(execution);
  return pairs;
}

/**
 * Holds the calls that responses ask for against the tool spans. Only an id links the two. A like
 * name or like arguments just keep a call from being counted twice.
 */
export function pairCalls(invocations: readonly Invocation[]): Pairing {
  const executions = new Set<Execution>();
  const asks = new Set<RequestedCall>();
  for (const invocation of invocations) {
    for (const execution of invocation.executions) executions.add(execution);
    for (const response of invocation.responses) {
      for (const [index, call] of response.model.reply?.calls?.entries() ?? []) {
        if (!response.aside || call.hosted) asks.add({ call, index, response, invocation });
      }
    }
  }
  const linked = pairBy(BY_ID_AND_ARGUMENTS, asks, executions);
  const byId = [BY_ID_AND_TOOL, BY_ID].flatMap((rule) => [...pairBy(rule, asks, executions)]);
  for (const [execution, ask] of byId) {
    const { call, response } = ask;
    // An id that one response uses twice names neither of its calls.
    const reused = response.model.reply?.calls?.some((one) => one !== call && one.id === call.id);
    if (!reused) linked.set(execution, ask);
  }
  for (const likeness of WITHOUT_ID) pairBy(likeness, asks, executions);
  const handoffs = new Set([...executions].filter(({ tool }) => tool.kind === "handoff"));
  for (const [execution, ask] of pairBy(ANY, asks, handoffs)) {
    linked.set(execution, ask);
    executions.delete(execution);
  }
  for (const execution of executions) if (execution.outer) executions.delete(execution);
  const left = [...asks];
  const hosted = left.filter(({ call }) => call.hosted);
  return { linked, unrun: left.filter(({ call }) => !call.hosted), hosted, unasked: executions };
}
