import type { Cell } from "../../model/cell.ts";
import type { Outcome, Role, ToolCallFacts, Usage } from "../../model/facts.ts";

// What is kept of a dsh event, whichever way it was delivered: small, and free of content.

/** A message as dsh's token meter sees it. */
export interface Message {
  role: Role;
  size?: Cell<number>;
  tokens: number;
  text?: string;
}

/** The first and last of the messages that a new one replaces, by their `seq`. */
export type Span = [start: number, end: number];

export interface Failure {
  error?: string;
  httpStatus?: number;
  refused?: true;
}

export interface Route {
  model?: string;
  provider?: string;
}

export interface Reading {
  surface?: number;
  total?: number;
  delta?: number;
}

export interface Call {
  kind: "call";
  id?: string;
  facts: ToolCallFacts;
  /** The `run_code` call that made this one. */
  within?: string;
  /** A fingerprint of the task that it hands to a subagent. */
  task?: number;
}

export interface Result {
  kind: "result";
  callId?: string;
  outcome: Outcome;
  /** What the text says if it is a shell's. Other tools can print the same words. */
  asShell: Outcome;
  /** The same, if it is that of a call that starts a subagent. */
  child?: string | true;
  diffPath?: string;
  /** A call made by code returns to that code, not to the model, and so has none. */
  message?: Message;
}

interface Response extends Route {
  kind: "response";
  message: Message;
  usage?: Usage;
  callIds: string[];
  interrupted?: boolean;
}

export type Detail =
  | Call
  | Result
  | Response
  | { kind: "other" | "turn-start" | "step-start" | "step-end" | "retry-started" | "titled" }
  | { kind: "turn-end"; reason?: string; failure?: Failure }
  | { kind: "seed-end"; inherited: boolean }
  | { kind: "message"; message: Message; task?: number }
  | ({ kind: "header"; tokens: number; fingerprint: number; kept: boolean } & Route)
  | { kind: "window"; tokens?: number }
  | { kind: "chunk"; usage?: Usage; failure?: Failure }
  | { kind: "attempt"; usage?: Usage; failure: Failure }
  | { kind: "retry"; failure: Failure }
  | ({ kind: "side-request"; purpose: "title" | "other" } & Route)
  | { kind: "compaction-start" }
  | { kind: "compaction-end"; failed: boolean }
  | { kind: "prune"; shadows?: Span }
  | ({ kind: "summary"; shadows?: Span; usage?: Usage } & Route)
  | { kind: "approval-policy"; policy?: string }
  | { kind: "approval-asked"; id?: string; callId?: string }
  | { kind: "approval-decided"; id?: string; outcome?: string }
  | { kind: "hook"; decision?: string }
  | { kind: "descriptor" | "untyped" }
  | { kind: "child"; id?: string };

export interface Envelope {
  /** The session's format version. Each version numbers the same events anew. */
  version: number;
  seq: number;
  /** A packed row stands for this many events. */
  length?: number;
  /** The row has no `seq`, so its place in the file stands in. */
  unnumbered?: boolean;
  time?: number;
  turn?: string;
  step?: string;
  replaces?: Span;
}

export type Event<Kind extends Detail["kind"] = Detail["kind"]> = Envelope &
  Detail & { kind: Kind };

export interface Header {
  kind: "session";
  version: number;
  /** The release of dsh. */
  release?: string;
  anonymous?: true;
  /** The header is missing, or has no id. */
  piece?: true;
  createdAt?: number;
  cwd?: string;
  parent?: string;
  /** Left out where the header does not say whether it is a subagent or a user's fork. */
  isSubagent?: boolean;
  agent?: string;
  seedLength?: number;
  /** It inherited events, though it does not say how many. */
  isSeeded?: boolean;
  /** It came through the telemetry seam, which leaves some events out. */
  exported?: true;
}

/** What is known of a session apart from its own sequence of events. */
export type Aside =
  | Header
  | { kind: "started-by"; parent: string }
  /** `began` is given only for a subagent, and not for what may be a user's fork. */
  | { kind: "child-prompt"; child: string; task: number; began?: number }
  | { kind: "reading"; after: number; reading: Reading }
  | { kind: "shutdown"; time?: number }
  | { kind: "agent-error"; time?: number; turn?: string; error?: string };

export type Kept = Event | Aside;
