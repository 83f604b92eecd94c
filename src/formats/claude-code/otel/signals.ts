import type { Cell } from "../../../model/cell.ts";
import { overlay } from "../../../model/collections.ts";
import type {
  ApprovalFacts,
  CompactionFacts,
  ModelCallFacts,
  Outcome,
  Position,
  ToolCallFacts,
} from "../../../model/facts.ts";

/** Stands for the session of the records that name none. */
export const NO_SESSION = "(no session id)";

/** What the reader `saw` if any record names one. */
export const NAMED_SESSION = "a session id";

/** What an event or a span says, without its content. Both report the same requests and calls. */
export interface ClaudeSignal {
  kind:
    | "request"
    | "declined"
    | "call"
    | "reply"
    | "body"
    | "prompt"
    | "compaction"
    | "completed"
    | "other";
  session: string;
  source: "event" | "span" | "body";
  version?: string;
  /** The `user.id`, which is that of one installation. */
  machine?: string;
  agent?: string;
  parentAgent?: string;
  agentType?: string;
  /** The `prompt.id` of an event. */
  prompt?: string;
  sequence?: number;
  /** A span's own id, or that of the span in which an event happened. */
  span?: string;
  parentSpan?: string;
  sampled?: true;
  /** When the record was made: an event's time, or a span's start. */
  stamp?: number;

  /** Of the request, the call or the request's body. */
  id?: string;
  /** The request that made this call, or that this replies to. */
  request?: string;
  time?: number;
  endTime?: number;
  failed?: true;
  /** The record is written when its call or its turn has ended. */
  ended?: true;
  /** Of a prompt or a reply. */
  size?: Cell<number>;
  text?: string;
  /** A subagent's report, which comes as a prompt. */
  injected?: boolean;

  modelCall?: ModelCallFacts;
  querySource?: string;
  /** The tries that the request took, the last included. */
  attempts?: number;
  brokeOff?: true;
  /** Of a stream that broke off: a span shows that it was sent again. */
  retried?: true;
  /** Of a span: a stream may have broken off in it, and its counts then add up several tries. */
  restarted?: true;
  /** It was sent with no stream, as Claude Code does once a stream has failed. */
  unstreamed?: true;
  /** Claude Code does not know the model, and priced it as another. */
  costIsGuess?: true;
  stop?: string;

  call?: ToolCallFacts;
  outcome?: Outcome;
  approval?: ApprovalFacts;
  diff?: true;
  compaction?: CompactionFacts;

  /** From a whole response body: every call that it made, refused ones included. */
  calls?: ToolCallFacts[];
  /** The body of the request that this replies to. */
  body?: string;
  /** The type of a block in a response body that is not read. */
  unread?: string;
  /** What a whole request body hands back to the model. No other record holds an error or a report. */
  results?: { id?: string; outcome: Outcome }[];
}

export type SignalDetail = Pick<ClaudeSignal, "kind"> & Partial<ClaudeSignal>;

export type CitedSignal = ClaudeSignal & Position;

/** The records of one thing, events before spans. */
export type SignalGroup = readonly [CitedSignal, ...CitedSignal[]];

export const ofKind = (
  signals: readonly CitedSignal[],
  kind: ClaudeSignal["kind"],
): CitedSignal[] => signals.filter((signal) => signal.kind === kind);

/** The first of the records to say something of a thing. */
export const first = <K extends keyof ClaudeSignal>(records: readonly CitedSignal[], key: K) =>
  records.find((record) => record[key] !== undefined)?.[key];

/** Each member from the first of the parts that has it. */
export const combine = <T extends object>(parts: readonly (T | undefined)[]): Partial<T> =>
  parts.reduceRight<Partial<T>>((later, part) => overlay(later, part), {});

/** A key for a record, which may have no id of its own. */
export const keyOf = ({ id, span, source, stamp, sequence, line }: CitedSignal): string =>
  id ?? `${source}:${span}:${stamp ?? line}:${sequence}`;
