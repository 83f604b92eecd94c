import type { LossFacts, Position } from "../../../model/facts.ts";
import type { SpanNote, ToolNote, UnreadNote } from "../notes.ts";
import { completed } from "../read/usage.ts";
import { countedOnce, mergeLayers, mergeToolLayers, type Response } from "./responses.ts";
import { byStart, type SpanNode, type Tree } from "./tree.ts";

/** One run of a tool. */
export interface Execution extends Position {
  span: SpanNote;
  tool: ToolNote;
  fragment?: string;
  /** The responses of the model or step span that it lies in. */
  under?: Response[];
  /** The tool span that it lies in, so that no response need have asked for it. */
  outer?: Execution;
  /** It comes before any response, so an earlier trace may have asked for it. */
  opensInvocation: boolean;
  /** No response follows it, and the agent's span does not say that it finished. */
  mayBeCancelled?: boolean;
}

/** The work that one agent did on one request. */
export interface Invocation extends Position {
  /** The agent's span. Work outside any has none, nor has a tool that runs a loop of its own. */
  span?: SpanNote;
  /** Stands in for the span of a loop that has none, and ran during another loop's call. */
  beside?: SpanNote;
  fragment?: string;
  parent?: Invocation;
  spawnedBy?: Execution;
  conversation?: string;
  responses: Response[];
  executions: Execution[];
  children: Invocation[];
  /** Some of its calls have a second span, which another invocation or this one keeps. */
  gaveUpCopies?: boolean;
  /** What follows from the copies that were merged into its calls. */
  doubled?: LossFacts;
}

/** A span that is not understood, and could be a call that no other span stands for. */
export interface UnreadSpan extends Position {
  unread: UnreadNote;
  invocation: Invocation;
  /** Model calls lie in it, so it may be an agent. */
  holdsWork: boolean;
}

/** A model span that sums up the model spans inside it. */
export interface RollUp extends Position {
  span: SpanNote;
  responses: Response[];
}

/** What the spans above a span make of it. */
interface SpanContext {
  invocation?: Invocation;
  conversation?: string;
  /** The nearest tool span within the invocation. */
  execution?: Execution;
  /** How many tool spans lie directly in that one. */
  toolsInside?: number;
  /** The layers so far of a model call that has a further span below. */
  layers?: SpanNote;
  under?: Response[];
  /** The agent span above does nothing but call the next one, as a proxy does. */
  proxied?: boolean;
}

/** The responses of the agent's own loop. */
export const stepsOf = ({ responses }: Invocation): Response[] =>
  responses.filter(({ aside, model }) => !aside && !model.purpose);

/** Whether two names are one tool's. A client may put its server's name before it. */
export function isSameTool(a: unknown, b: unknown): boolean {
  if (typeof a !== "string" || typeof b !== "string") return false;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return long.endsWith(short) && !/[a-z\d]$/i.test(long.slice(0, long.length - short.length));
}

export const differ = (a: unknown, b: unknown): boolean =>
  a !== b && typeof a === typeof b && (typeof a === "string" || typeof a === "number");

/** A framework, an MCP client and its server may each have a span for one call, under ids of their own. */
function repeats(
  { call: outer }: ToolNote,
  { call: inner, kind }: ToolNote,
  isOnly: boolean,
): boolean {
  if (inner.id !== undefined && outer.id === inner.id) return true;
  if (!isSameTool(outer.tool, inner.tool)) return false;
  if (outer.tool === inner.tool && !differ(outer.id, inner.id)) return true;
  const sameArguments = typeof outer.arguments === "number" && outer.arguments === inner.arguments;
  const nothingDiffers = !differ(outer.id, inner.id) && !differ(outer.arguments, inner.arguments);
  return isOnly && (kind === "mcp" || sameArguments || nothingDiffers);
}

/**
 * One producer may wrap a call in layers of different names. Two producers, or two spans of one
 * name, have traced it twice.
 */
function noteDoubled(owner: Invocation, outer: SpanNote, inner: SpanNote): void {
  const isCopy =
    !inner.isEvent &&
    outer.namePrint === inner.namePrint &&
    outer.instrumentation === inner.instrumentation;
  if (isCopy || differ(outer.producer, inner.producer)) {
    owner.doubled ??= countedOnce([outer.instrumentation, inner.instrumentation]);
  }
}

/** Sorts a trace's spans into invocations, with each model call and tool run counted once. */
export class Invocations {
  /** Parents come before their children. */
  readonly all: Invocation[] = [];
  readonly rollUps: RollUp[] = [];
  readonly #loose = new Map<string | undefined, Invocation>();
  readonly strays: UnreadSpan[] = [];
  /** The latest agent below each span, which the next one continues after a handoff. */
  readonly #latestBelow = new Map<SpanNode | undefined, Invocation>();

  constructor({ nodes }: Tree) {
    const contexts = new Map<SpanNode | undefined, SpanContext>();
    for (const node of nodes) {
      const above = contexts.get(node.parent) ?? {};
      const conversation = node.span.conversation ?? above.conversation;
      const given = conversation === above.conversation ? above : { ...above, conversation };
      const context = this.#enter(node, given);
      if (context.invocation) context.invocation.conversation ??= conversation;
      if (node.children.length > 0) contexts.set(node, context);
    }
    for (const { responses, executions, span } of this.all) {
      responses.sort(byStart);
      executions.sort(byStart);
      const firstStep = responses.find(({ aside }) => !aside)?.span.start ?? Infinity;
      const lastStep = responses.findLast(({ aside }) => !aside)?.span.start ?? Infinity;
      for (const run of executions) {
        const { start = Infinity } = run.span;
        run.opensInvocation = start < firstStep;
        run.mayBeCancelled = start >= lastStep && span && !span.finish && !span.succeeded;
      }
    }
  }

  #enter(node: SpanNode, context: SpanContext): SpanContext {
    const { role, tool, unread } = node.span;
    if (role === "agent") return this.#enterAgent(node, context);
    if (role === "step") return { ...context, under: [] };
    if (node.span.model) return this.#enterModel(node, context);
    if (unread) this.#enterUnread(node, unread, context);
    return tool ? this.#enterTool(node, tool, context) : context;
  }

  #enterUnread(node: SpanNode, unread: UnreadNote, context: SpanContext): void {
    const { file, line, models, tools, agents, parent } = node;
    const holdsWork = models + agents > 0;
    // A record in or around a span of its own kind is a detail or a wrapper of that one.
    if (unread.mayBe === "model" && (holdsWork || parent?.span.model)) return;
    if (unread.mayBe === "tool" && (tools > 0 || parent?.span.tool)) return;
    if (unread.mayBe === "anything" && models === 0 && tools + agents > 0) return;
    if (unread.mayBe === "anything" && holdsWork && !context.invocation && !context.execution)
      return;
    this.strays.push({ file, line, unread, holdsWork, invocation: this.#owner(node, context) });
  }

  #begin(node: SpanNode, span?: SpanNote, parent?: Invocation, spawnedBy?: Execution): Invocation {
    const { file, line, fragment } = node;
    const invocation: Invocation = {
      file,
      line,
      fragment,
      span,
      parent,
      spawnedBy,
      conversation: undefined,
      responses: [],
      executions: [],
      children: [],
    };
    parent?.children.push(invocation);
    this.all.push(invocation);
    return invocation;
  }

  /**
   * The invocation that a span belongs to. Spans outside any agent span share one for each
   * conversation.
   */
  #owner(node: SpanNode, { invocation, conversation }: SpanContext): Invocation {
    if (invocation) return invocation;
    const loose = this.#loose.get(conversation) ?? this.#begin(node);
    loose.conversation = conversation;
    this.#loose.set(conversation, loose);
    return loose;
  }

  #enterAgent(node: SpanNode, context: SpanContext): SpanContext {
    const { execution, conversation } = context;
    let { invocation } = context;
    const before = node.span.agent?.takesOver ? this.#latestBelow.get(node.parent) : undefined;
    if (before?.span) {
      const { end = 0, failed } = node.span;
      if (end > (before.span.end ?? 0)) before.span = { ...before.span, end, failed };
      invocation = before;
    } else if (context.proxied && invocation?.span) {
      const { agentName = invocation.span.agentName, agent } = node.span;
      invocation.span = { ...completed(invocation.span, node.span), agentName, agent };
    } else {
      const parent = execution ? this.#owner(node, context) : invocation;
      invocation = this.#begin(node, node.span, parent, execution);
    }
    this.#latestBelow.set(node.parent, invocation);
    const proxied = node.agents === 1 && node.models + node.tools === 0;
    return { invocation, conversation, proxied };
  }

  #enterModel(node: SpanNode, context: SpanContext): SpanContext {
    const { layers, under: siblings } = context;
    const isLayer = layers && node.span.role === layers.role;
    const span = isLayer ? mergeLayers(node.span, layers) : node.span;
    const under = isLayer && siblings ? siblings : [];
    const wrapsAgents = node.span.model?.inferred && node.agents > 0 && node.tools === 0;
    // The span of a batch of embeddings holds one for each request.
    if (span.role === "embedding" && node.children.some((child) => child.span.model))
      return context;
    if (node.models > 0 || wrapsAgents) {
      const { file, line } = node;
      if (!wrapsAgents) this.rollUps.push({ file, line, span: node.span, responses: under });
      return { ...context, under, layers: node.models === 1 && !wrapsAgents ? span : undefined };
    }
    const response = this.#respond(node, span, context);
    const bothMeter = isLayer && layers.model?.usage.input && node.span.model?.usage.input;
    if (bothMeter) noteDoubled(this.#owner(node, context), layers, node.span);
    if (response && span.role === "model") siblings?.push(response);
    if (node.children.length === 0) return context;
    return { ...context, layers: undefined, under: response && [response] };
  }

  #respond(node: SpanNode, span: SpanNote, context: SpanContext): Response | undefined {
    const { model } = span;
    if (!model) return undefined;
    const aside = context.execution !== undefined;
    const { file, line, fragment } = node;
    const response = { file, line, fragment, span, model, aside };
    this.#owner(node, context).responses.push(response);
    return response;
  }

  #enterTool(node: SpanNode, own: ToolNote, context: SpanContext): SpanContext {
    const { conversation, under, execution: outer } = context;
    const owner = this.#owner(node, context);
    const id = own.call.id ?? (node.parent?.tools === 1 ? node.parent.span.callId : undefined);
    const tool = id === own.call.id ? own : { ...own, call: { ...own.call, id } };
    const isLayer = outer && repeats(outer.tool, tool, context.toolsInside === 1);
    const { file, line, fragment, span } = node;
    const execution: Execution = isLayer
      ? outer
      : { file, line, fragment, span, tool, under, outer, opensInvocation: false };
    // An MCP span adds to the span of its call, and is no copy of it.
    if (isLayer && tool.kind !== "mcp") noteDoubled(owner, outer.span, span);
    if (isLayer) outer.tool = mergeToolLayers(outer.tool, tool);
    else owner.executions.push(execution);
    const runsLoop = node.models > 0 && node.tools > 0;
    return runsLoop
      ? { invocation: this.#begin(node, undefined, owner, execution), conversation }
      : { invocation: context.invocation, conversation, execution, toolsInside: node.tools };
  }
}
