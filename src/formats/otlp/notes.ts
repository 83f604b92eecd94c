import type { Finish } from "../../builder/providers.ts";
import { type Cell, isMissing, type MissingReason } from "../../model/cell.ts";
import type { ModelCallFacts, Outcome, Purpose, ToolCallFacts, Usage } from "../../model/facts.ts";

// What is kept of a span until its trace can be put together. It is the same for every dialect,
// and holds no content but the excerpts of `--show-content`.

/** A `step` holds one response and the calls that it issued. An `embedding` is any call that is no chat. */
export type SpanRole = "agent" | "step" | "model" | "embedding" | "tool" | "other";

/** A call's result, as a later message hands it to the model. */
export interface Returned extends Outcome {
  id: string;
}

/** A call as a response asks for it. */
export interface AskedCall extends ToolCallFacts {
  /** The provider ran it, within the response. */
  hosted?: true;
}

export interface Message {
  role?: string;
  size: number;
  whyMissing?: MissingReason;
  text?: string;
  /** A fingerprint of a response's last text. */
  answer?: number;
  finish?: Finish | MissingReason;
  calls: AskedCall[];
  results: Returned[];
  /** It holds a result, whether or not that was read. */
  handsBack?: true;
  /** The type of a part that is not understood. */
  unread?: string;
}

/** What a request held. */
export interface Input {
  kept: true | MissingReason;
  systemSize: number;
  /** The size of the last user message. */
  prompt?: Cell<number>;
  promptText?: string;
  /** The size of the messages before it. */
  historySize: number;
  /** How many prompts it holds, and how many of them a response follows. */
  prompts: number;
  answeredPrompts: number;
  /** The results that came in since the last response. */
  results: Returned[];
}

/** What a response held. `calls` is left out if the log does not show them. */
export interface ResponseNote {
  size: number | MissingReason;
  calls?: AskedCall[];
  /** A fingerprint of its text, where that is all that it holds. */
  answer?: number;
  /** The results in it: those of hosted tools, or of a whole loop that it sums up. */
  results?: Returned[];
  unread?: string;
}

export interface ModelNote {
  usage: Usage;
  /** The provider's earlier passes for the same request, which `usage` leaves out. */
  passes?: ModelCallFacts[];
  model?: Cell<string>;
  provider?: string;
  tier?: string;
  region?: string;
  purpose?: Purpose;
  /** Only one that the provider gave. */
  responseId?: string;
  httpStatus?: number;
  /** How long the response took, where the span lasts longer. */
  durationMs?: number;
  /** What a trace store or an instrumentation has worked out from its own prices. */
  estimatedCost?: number;
  /** No convention names its operation, so it may be a roll-up. */
  inferred?: boolean;
  /** It stands for all the requests of a loop. */
  sumsLoop?: boolean;
  /** Its metadata shows that the provider ran a tool. */
  usedHostedTool?: boolean;
  reply?: ResponseNote;
}

interface AgentNote {
  /** The sum of its model calls, by its own account. */
  usage: Usage;
  /** The ids of the calls whose results it lists. */
  ran: string[];
  /** The agent before it handed the conversation over, so the same turn goes on. */
  takesOver?: boolean;
}

/** A `handoff` has a span of another name than the tool that asks for it. */
export type ToolKind = "hosted" | "mcp" | "handoff";

export interface ToolNote {
  call: ToolCallFacts;
  kind?: ToolKind;
  /** The agent that a handoff names. */
  handsTo?: string;
  /** The lengths of values that are plain text, which a length limit cuts without a trace. */
  plainArguments?: number;
  plainResult?: number;
}

/** A span or a log record that is not understood, and what its attributes say that it could be. */
export interface UnreadNote {
  label: string;
  mayBe: "tool" | "model" | "anything";
}

export interface SpanNote {
  role: SpanRole;
  id: string;
  parent?: string;
  /** Its parent, if it has one, was left out of the export on purpose. */
  top?: boolean;
  /** It is a log record with the attributes of a model span, and so has only a start. */
  isEvent?: boolean;
  start?: number;
  end?: number;
  /** Left out, the span has no status to go by. */
  failed?: boolean | MissingReason;
  /** Its status is OK, which is more than that it has no error. */
  succeeded?: boolean;
  /** It was left in order to wait for a person, or cancelled. */
  stopped?: "paused" | "cancelled";
  /** A code or class name, never a message. */
  error?: string;
  scheme?: string;
  /** Tells one instrumentation's spans from another's: the scope or, failing that, the span's name. */
  instrumentation?: string;
  /** The fingerprint of the span's name, which may hold content. */
  namePrint?: number;
  /** The name of a known producer, or else the scope. */
  producer?: string;
  version?: string;
  sampled?: boolean;
  conversation?: string;
  agentName?: string;
  finish?: Finish | MissingReason;
  /** The length at which one of its values was cut. */
  cutAt?: number;
  /** The id of the call that the tool span below it runs. */
  callId?: string;
  /** The one call that failed within it, where that call's own span does not name it. */
  failedCall?: { id?: string; tool?: string };
  /** Its number among its siblings, which leave none out. */
  sequence?: number;
  /** The usage of the model calls inside it, where it is no agent and no call itself. */
  total?: Usage;
  input?: Input;
  agent?: AgentNote;
  model?: ModelNote;
  tool?: ToolNote;
  unread?: UnreadNote;
}

/** A tool that fails may have its error for a result even where results are not recorded. */
export const holdsResult = ({ tool }: SpanNote): boolean =>
  tool !== undefined && tool.call.status !== "error" && tool.call.result !== undefined;

/** It was written when it began, and not again. */
export const isOpen = ({ failed }: SpanNote): boolean =>
  isMissing(failed) && failed.cause === "pending";

/** One message of a request or response, sent as a log record beside its span. */
export interface MessageNote {
  role: "message";
  span: string;
  time?: number;
  side: "input" | "output";
  message: Message;
}

export type OtlpNote = SpanNote | MessageNote;
