import type { Position, ToolCallFacts } from "../../../model/facts.ts";
import type { SpanNote, ToolNote } from "../notes.ts";
import { completed, isSameCall, mergeLayers, type Response } from "./responses.ts";
import { byStart, type Node, type Tree } from "./tree.ts";

/** One run of a tool. */
export interface Execution extends Position {
  span: SpanNote;
  tool: ToolNote;
  fragment?: string;
  /** The responses of the model or step span that it lies in. */
  under?: Response[];
  /** It lies in a tool span, so no response need have asked for it. */
  nested: boolean;
  /** It comes before any response, so an earlier trace may have asked for it. */
  opensInvocation: boolean;
}

/** The work that one agent did on one request. */
export interface Invocation extends Position {
  /** The agent's span. Work outside any has none, nor has a tool that runs a loop of its own. */
  span?: SpanNote;
  fragment?: string;
  parent?: Invocation;
  spawnedBy?: Execution;
  conversation?: string;
  responses: Response[];
  executions: Execution[];
  children: Invocation[];
}

/** A model span that sums up the model spans inside it. */
export interface RollUp extends Position {
  span: SpanNote;
  responses: Response[];
}

/** What the spans above a span make of it. */
interface Context {
  invocation?: Invocation;
  conversation?: string;
  /** The nearest tool span within the invocation. */
  execution?: Execution;
  /** The layers so far of a model call that has a further span below. */
  layers?: SpanNote;
  under?: Response[];
  /** The agent span above does nothing but call the next one, as a proxy does. */
  proxied?: boolean;
}

/** The responses of the agent's own loop. */
export const stepsOf = ({ responses }: Invocation): Response[] =>
  responses.filter(({ aside, model }) => !aside && !model.purpose);

/** A client may put its server's name before the tool's, and the server give the call a new id. */
const sameCall = (outer: ToolCallFacts, inner: ToolCallFacts) =>
  (inner.id !== undefined && outer.id === inner.id) ||
  (typeof outer.tool === "string" &&
    typeof inner.tool === "string" &&
    outer.tool.endsWith(inner.tool));

/** Sorts a trace's spans into invocations, with each model call and tool run counted once. */
export class Invocations {
  /** Parents come before their children. */
  readonly all: Invocation[] = [];
  readonly rollUps: RollUp[] = [];
  readonly #loose = new Map<string | undefined, Invocation>();
  readonly #byResponseId = new Map<string, Response>();

  constructor({ nodes }: Tree) {
    const contexts = new Map<Node | undefined, Context>();
    for (const node of nodes) {
      const above = contexts.get(node.parent) ?? {};
      const conversation = node.span.conversation ?? above.conversation;
      const given = conversation === above.conversation ? above : { ...above, conversation };
      const context = this.#enter(node, given);
      if (context.invocation) context.invocation.conversation ??= conversation;
      if (node.children.length > 0) contexts.set(node, context);
    }
    for (const { responses, executions } of this.all) {
      responses.sort(byStart);
      executions.sort(byStart);
      const firstStep = responses.find(({ aside }) => !aside)?.span.start ?? Infinity;
      for (const run of executions) run.opensInvocation = (run.span.start ?? Infinity) < firstStep;
    }
  }

  #enter(node: Node, context: Context): Context {
    const { role, tool } = node.span;
    if (role === "agent") return this.#enterAgent(node, context);
    if (role === "step") return { ...context, under: [] };
    if (node.span.model) return this.#enterModel(node, context);
    return tool ? this.#enterTool(node, tool, context) : context;
  }

  #begin(node: Node, span?: SpanNote, parent?: Invocation, spawnedBy?: Execution): Invocation {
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

  /** The invocation that a span works for, which is a loose one outside any agent span. */
  #owner(node: Node, { invocation, conversation }: Context): Invocation {
    if (invocation) return invocation;
    const loose = this.#loose.get(conversation) ?? this.#begin(node);
    loose.conversation = conversation;
    this.#loose.set(conversation, loose);
    return loose;
  }

  #enterAgent(node: Node, context: Context): Context {
    const { execution, conversation } = context;
    let { invocation } = context;
    if (context.proxied && invocation?.span) {
      const { agentName = invocation.span.agentName, agent } = node.span;
      invocation.span = { ...completed(invocation.span, node.span), agentName, agent };
    } else {
      const parent = execution ? this.#owner(node, context) : invocation;
      invocation = this.#begin(node, node.span, parent, execution);
    }
    const proxied = node.agents === 1 && node.models + node.tools === 0;
    return { invocation, conversation, proxied };
  }

  #enterModel(node: Node, context: Context): Context {
    const { layers, under: siblings } = context;
    const isLayer = layers && node.span.role === "model";
    const span = isLayer ? mergeLayers(node.span, layers) : node.span;
    const under = isLayer && siblings ? siblings : [];
    const wrapsAgents = node.span.model?.inferred && node.agents > 0 && node.tools === 0;
    if (node.models > 0 || wrapsAgents) {
      const { file, line } = node;
      if (!wrapsAgents) this.rollUps.push({ file, line, span: node.span, responses: under });
      return { ...context, under, layers: node.models === 1 && !wrapsAgents ? span : undefined };
    }
    const response = this.#respond(node, span, context);
    if (response && span.role === "model") siblings?.push(response);
    if (node.children.length === 0) return context;
    return { ...context, layers: undefined, under: response && [response] };
  }

  #respond(node: Node, span: SpanNote, context: Context): Response | undefined {
    const { model } = span;
    if (!model) return undefined;
    const twin = this.#byResponseId.get(model.responseId ?? "");
    if (twin && isSameCall(twin.span, span)) {
      twin.span = { ...mergeLayers(span, twin.span), id: twin.span.id };
      twin.model = twin.span.model ?? model;
      return undefined;
    }
    const aside = context.execution !== undefined;
    const { file, line, fragment } = node;
    const response = { file, line, fragment, span, model, aside };
    if (model.responseId) this.#byResponseId.set(model.responseId, response);
    this.#owner(node, context).responses.push(response);
    return response;
  }

  #enterTool(node: Node, own: ToolNote, context: Context): Context {
    const { conversation, under, execution: outer } = context;
    const owner = this.#owner(node, context);
    const id = own.call.id ?? (node.parent?.tools === 1 ? node.parent.span.callId : undefined);
    const tool = id === own.call.id ? own : { ...own, call: { ...own.call, id } };
    // A framework, an MCP client and its server may each have a span for one call.
    const repeats = outer && sameCall(outer.tool.call, tool.call);
    const { file, line, fragment, span } = node;
    const execution: Execution = repeats
      ? outer
      : { file, line, fragment, span, tool, under, nested: !!outer, opensInvocation: false };
    if (repeats) outer.tool = { ...outer.tool, call: completed(outer.tool.call, tool.call) };
    else owner.executions.push(execution);
    const runsLoop = node.models > 0 && node.tools > 0;
    return runsLoop
      ? { invocation: this.#begin(node, undefined, owner, execution), conversation }
      : { invocation: context.invocation, conversation, execution };
  }
}
