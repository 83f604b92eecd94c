import type { Cell } from "../../../model/cell.ts";
import type {
  ApprovalFacts,
  CompactionFacts,
  Outcome,
  Position,
  ToolCallFacts,
  Usage,
} from "../../../model/facts.ts";

// What an event or a span says, without its content. Both report the same requests and calls.

/** Stands for the session of the records that name none. */
export const NO_SESSION = "(no session id)";

/** What every record carries. */
interface Common {
  session: string;
  source: "event" | "span" | "body";
  version?: string;
  agent?: string;
  parentAgent?: string;
  /** The `prompt.id` of an event. */
  prompt?: string;
  sequence?: number;
  /** A span's own id, or that of the span in which an event happened. */
  span?: string;
  parentSpan?: string;
  /** When the record was made: an event's time, or a span's start. */
  stamp?: number;
}

export interface Request {
  kind: "request";
  id?: string;
  time?: number;
  endTime?: number;
  querySource?: string;
  agentType?: string;
  model?: string;
  contextWindow?: number;
  usage: Usage;
  /** The tries that it took, the last included. */
  attempts?: number;
  failed?: true;
  brokeOff?: true;
  httpStatus?: number;
  stop?: string;
}

export interface Call {
  kind: "call";
  id?: string;
  request?: string;
  call: ToolCallFacts;
  /** The record is written when the call has ended. */
  ended?: true;
  outcome?: Outcome;
  approval?: ApprovalFacts;
  diff?: true;
}

interface Reply {
  kind: "reply";
  request?: string;
  size: Cell<number>;
  /** From a whole response body: every call that it made, refused ones included. */
  calls?: ToolCallFacts[];
  body?: string;
}

export interface RequestBody {
  kind: "body";
  id?: string;
  whole: boolean;
  /** The results that it hands back to the model. No other record holds an error or a report. */
  results: { id?: string; outcome: Outcome }[];
}

export interface Prompt {
  kind: "prompt";
  size: Cell<number> | undefined;
  text?: string;
  /** A subagent's report, which comes as a prompt. */
  injected?: boolean;
  /** A span also tells how the turn ended. */
  ended?: { endTime?: number; failed: boolean };
}

export type Detail =
  | Request
  | Call
  | Reply
  | RequestBody
  | Prompt
  | ({ kind: "compaction" } & CompactionFacts)
  | { kind: "completed"; agentType?: string }
  | { kind: "other" };

export type Signal = Common & Detail;

export type Placed<Kind extends Detail["kind"] = Detail["kind"]> = Extract<Signal, { kind: Kind }> &
  Position;

export const ofKind = <Kind extends Detail["kind"]>(signals: readonly Placed[], kind: Kind) =>
  signals.filter((signal): signal is Placed & Placed<Kind> => signal.kind === kind);

/** The first of the records to say something of a thing. */
export function first<T, V>(
  records: readonly T[],
  read: (record: T) => V | undefined,
): V | undefined {
  for (const record of records) {
    const value = read(record);
    if (value !== undefined) return value;
  }
  return undefined;
}
