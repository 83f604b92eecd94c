import type { Cell, Hole } from "../../model/cell.ts";
import type { Outcome, Purpose, ToolCallFacts, Usage } from "../../model/facts.ts";

// What is kept of a span until its trace can be put together. It is the same for every dialect,
// and holds no content but the excerpts of `--show-content`.

/** A `step` holds one response and the calls that it issued. */
export type SpanRole = "agent" | "step" | "model" | "embedding" | "tool" | "other";

export type Finish = "tools" | "limit" | "blocked" | "stop";

/** A call's result, as a later message hands it to the model. */
export interface Returned extends Pick<Outcome, "result" | "resultSize" | "resultText"> {
  id: string;
}

export interface Message {
  role?: string;
  size: number;
  hole?: Hole;
  text?: string;
  finish?: Finish;
  calls: ToolCallFacts[];
  results: Returned[];
}

/** What a request held. */
export interface Input {
  kept: true | Hole;
  systemSize: number;
  /** The size of the last user message. */
  prompt?: Cell<number>;
  promptText?: string;
  /** The size of the messages before it. */
  historySize: number;
  /** The results that came in since the last response. */
  results: Returned[];
}

/** What a response held. `calls` is left out if the log does not show them all. */
export interface Reply {
  size: number | Hole;
  calls?: ToolCallFacts[];
}

export interface ModelNote {
  usage: Usage;
  model?: Cell<string>;
  provider?: string;
  purpose?: Purpose;
  responseId?: string;
  httpStatus?: number;
  /** How long the response took, where the span lasts longer. */
  durationMs?: number;
  /** No convention names its operation, so it may be a roll-up. */
  inferred?: boolean;
  reply?: Reply;
}

interface AgentNote {
  /** The sum of its model calls, by its own account. */
  usage: Usage;
  /** The ids of the calls whose results it lists. */
  ran: string[];
}

export interface ToolNote {
  call: ToolCallFacts;
  /** The lengths of values that are plain text, which a length limit cuts without a trace. */
  plainArguments?: number;
  plainResult?: number;
}

export interface SpanNote {
  role: SpanRole;
  id: string;
  parent?: string;
  start?: number;
  end?: number;
  /** Left out, the span has no status to go by. */
  failed?: boolean | Hole;
  /** A code or class name, never a message. */
  error?: string;
  scheme?: string;
  conversation?: string;
  agentName?: string;
  finish?: Finish;
  /** The length at which one of its values was cut. */
  cutAt?: number;
  /** The id of the call that the tool span below it runs. */
  callId?: string;
  /** Its number among its siblings, which leave none out. */
  sequence?: number;
  input?: Input;
  agent?: AgentNote;
  model?: ModelNote;
  tool?: ToolNote;
}

/** A tool that fails may have its error for a result even where results are not recorded. */
export const holdsResult = ({ tool }: SpanNote): boolean =>
  tool !== undefined && tool.call.status !== "error" && tool.call.result !== undefined;

/** One message of a request or response, sent as a log record beside its span. */
export interface MessageNote {
  role: "message";
  span: string;
  time?: number;
  side: "input" | "output";
  message: Message;
}

export type OtlpNote = SpanNote | MessageNote;
