import { exampleOf } from "./example-of.ts";
import type { ModelRequest, ReturnedResult, ServedCall } from "./model/api.ts";
import type { Exchange, ModelReply } from "./model/server.ts";
import { isSpawn, type ProbeScript, type ScriptCall, TASK } from "./script.ts";

/** A call that was served, and what the agent sent back for it. */
export interface PlayedCall {
  call: ScriptCall;
  /** The number of the request whose response held it. */
  request: number;
  result?: ReturnedResult;
}

/** How far the agent, or the subagent, has got in its part of the script. */
export interface PlayedConversation {
  /** The numbers of its requests, refused ones included. */
  requests: number[];
  calls: PlayedCall[];
  /** It got its last response. */
  ended: boolean;
}

const TOO_MANY_REQUESTS = 429;
const ANSWER = "Done.";

const offered = ({ tools }: ModelRequest, call: ScriptCall) =>
  tools.find(({ name }) => name === call.tool);

const textFor = ({ schema }: ModelRequest): ModelReply => ({
  text: schema === undefined ? ANSWER : JSON.stringify(exampleOf(schema, ANSWER)),
});

/** What a retry has in common with its first attempt. Agents may add a reminder beside results. */
const gistOf = ({ results, text }: ModelRequest) =>
  results.length > 0 ? JSON.stringify(results) : text;

/** The result of each call, by its id or else by its place; nothing unless the request has all. */
function resultsOf(calls: readonly ServedCall[], { results }: ModelRequest) {
  const lackIds =
    results.length === calls.length && !results.some(({ id }) => id?.includes("probe"));
  const returned = lackIds
    ? results
    : calls.flatMap((call) => results.find(({ id }) => id?.endsWith(call.id)) ?? []);
  return calls.length > 0 && returned.length === calls.length ? returned : undefined;
}

/** Answers each request from the script. Any that is not its next step, such as a title's, gets a text. */
export class Player {
  readonly agent: PlayedConversation = { requests: [], calls: [], ended: false };
  readonly subagent: PlayedConversation = { requests: [], calls: [], ended: false };
  readonly #stepsLeft: Map<PlayedConversation, ScriptCall[][]>;
  readonly #named: readonly ScriptCall[];
  #hasRefused = false;

  constructor({ agent, subagent }: ProbeScript) {
    this.#named = agent.flat();
    this.#stepsLeft = new Map([
      [this.agent, [...agent]],
      [this.subagent, [...subagent]],
    ]);
  }

  respond(request: ModelRequest, earlier: readonly Exchange[]): ModelReply {
    const conversation =
      this.#begunBy(request) ??
      [this.subagent, this.agent].find((one) => this.#takeResults(one, request, earlier));
    if (!conversation) return textFor(request);
    const number = earlier.length + 1;
    const before = earlier[(conversation.requests.at(-1) ?? 0) - 1];
    if (request.continues && before) request.tools = before.request.tools;
    conversation.requests.push(number);

    const calls = this.#nextStep(conversation, request);
    // The refusal comes last, so that an agent which does not retry has still done all the rest.
    if (calls.length === 0 && conversation === this.agent && !this.#hasRefused) {
      this.#hasRefused = true;
      return { status: TOO_MANY_REQUESTS };
    }
    conversation.calls.push(...calls.map((call) => ({ call, request: number })));
    conversation.ended = calls.every(({ isLast }) => isLast);
    if (calls.length === 0) return textFor(request);
    return {
      calls: calls.map((call) => ({
        name: call.tool,
        namespace: offered(request, call)?.namespace,
        arguments: call.arguments,
      })),
    };
  }

  #begunBy(request: ModelRequest): PlayedConversation | undefined {
    const { agent, subagent } = this;
    if (agent.requests.length === 0) {
      const fits = this.#named.length === 0 || this.#named.some((call) => offered(request, call));
      return fits ? agent : undefined;
    }
    // A request for the subagent's title holds the task too, and gives way to one that has tools.
    const replaces =
      subagent.ended &&
      subagent.calls.length === 0 &&
      request.tools.length > 0 &&
      request.results.length === 0;
    const isDue =
      (subagent.requests.length === 0 || replaces) && agent.calls.some(({ call }) => isSpawn(call));
    // A router is shown the task too, but has no tools and answers in JSON.
    const isRouter = request.tools.length === 0 && request.schema !== undefined;
    if (!isDue || !request.text.includes(TASK) || isRouter) return undefined;
    subagent.requests = [];
    return subagent;
  }

  /** Whether the request carries the conversation on: it has the last calls' results, or is a retry. */
  #takeResults(
    conversation: PlayedConversation,
    request: ModelRequest,
    earlier: readonly Exchange[],
  ) {
    const last = earlier[(conversation.requests.at(-1) ?? 0) - 1];
    if (!last || conversation.ended) return false;
    if (!last.response) return gistOf(request) === gistOf(last.request);
    const results = resultsOf(last.response.calls, request);
    const waiting = conversation.calls.filter((played) => played.request === last.number);
    for (const [at, played] of waiting.entries()) played.result = results?.[at];
    return results !== undefined;
  }

  /** The next step that has a call which the agent offers. With none left, the end. */
  #nextStep(conversation: PlayedConversation, request: ModelRequest): ScriptCall[] {
    const steps = this.#stepsLeft.get(conversation) ?? [];
    while (steps.length > 0 && request.tools.length > 0) {
      const calls = steps.shift()?.filter((call) => offered(request, call)) ?? [];
      if (calls.length > 0) return calls;
    }
    return [];
  }
}
