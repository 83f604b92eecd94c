import type { Counts } from "../../builder/usage.ts";
import type { Cell } from "../../model/cell.ts";
import type { LosableTable, Outcome, Role, ToolCallFacts } from "../../model/facts.ts";

// What is kept of a dsh event, whichever way it was delivered: small, and free of content.

/** A message as dsh's token meter sees it. */
export interface MeteredMessage {
  role: Role;
  size?: Cell<number>;
  tokens: number;
  text?: string;
}

/** The first and last of the messages that a new one replaces, by their `seq`. */
export type SeqRange = [start: number, end: number];

export interface RequestFailure {
  error?: string;
  httpStatus?: number;
  refused?: true;
}

export interface Route {
  model?: string;
  provider?: string;
}

/** `blanked`: a count's key is there and holds no number, so it is not a zero that was left out. */
export type DshCounts = Counts & { blanked?: true };

export interface MeterReading {
  surface?: number;
  total?: number;
  delta?: number;
}

/** The files that a patch says it changed. */
export interface PatchReport {
  paths: string[];
  stopped: boolean;
  /** It may have changed others before it stopped. */
  unsure: boolean;
}

export type EventDetail =
  | { kind: "other" | "turn-start" | "step-start" | "step-end" | "retry-started" | "titled" }
  | { kind: "compaction-start" | "descriptor" | "directory" }
  | { kind: "unknown"; type: string; tables: readonly LosableTable[] }
  | { kind: "turn-end"; reason?: string; failure?: RequestFailure }
  | { kind: "seed-end"; inherited: boolean }
  | { kind: "message"; message: MeteredMessage; task?: number; finishedChild?: string }
  | ({ kind: "header"; tokens: number; fingerprint: number; kept: boolean } & Route)
  | { kind: "window"; tokens?: number }
  | { kind: "chunk" | "attempt"; usage?: DshCounts; failure?: RequestFailure }
  | { kind: "retry"; failure: RequestFailure }
  | ({
      kind: "response";
      message: MeteredMessage;
      usage?: DshCounts;
      callIds: string[];
      interrupted?: boolean;
      /** The type of a block that is not understood. */
      unread?: string;
    } & Route)
  | {
      kind: "call";
      facts: ToolCallFacts;
      /** The `run_code` call that made this one. */
      within?: string;
      /** A fingerprint of the task that it hands to a subagent. */
      task?: number;
      /** The files that its patch moves away. */
      moved?: string[];
    }
  | {
      kind: "result";
      callId?: string;
      outcome: Outcome;
      // Its call may come later, so its text is read as each kind of tool would mean it.
      flag?: Outcome["status"];
      asShell: Outcome;
      child?: string | true;
      patch?: PatchReport;
      diffPath?: string;
      /** A call made by code returns to that code, not to the model, and so has none. */
      message?: MeteredMessage;
    }
  | ({ kind: "side-request"; purpose: "title" | "other" } & Route)
  | { kind: "compaction-end"; failed: boolean }
  | { kind: "prune"; shadows?: SeqRange }
  | ({ kind: "summary"; shadows?: SeqRange; usage?: DshCounts } & Route)
  | { kind: "approval-policy"; policy?: string }
  | { kind: "approval-asked"; id?: string; callId?: string }
  | { kind: "approval-decided"; id?: string; outcome?: string }
  | { kind: "hook"; decision?: string }
  | { kind: "child"; id?: string };

export interface EventPlace {
  /** The session's format version. Each version numbers the same events anew. */
  version: number;
  seq: number;
  /** A packed row stands for this many events. */
  length?: number;
  /** The row has no `seq`, so its place in the file stands in. */
  unnumbered?: boolean;
  time?: number;
}

export type DshEvent<Kind extends EventDetail["kind"] = EventDetail["kind"]> = EventPlace &
  EventDetail & { kind: Kind; turn?: string; step?: string; replaces?: SeqRange };

export interface SessionHeader {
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
  /** It came from dsh's telemetry, which leaves some events out. */
  exported?: true;
}

/** What is known of a session apart from its own sequence of events. */
export type SessionNote =
  | SessionHeader
  | { kind: "started-by"; parent: string }
  /** `began` is given only for a subagent, and not for what may be a user's fork. */
  | { kind: "child-prompt"; child: string; task: number; began?: number }
  | { kind: "reading"; after: number; reading: MeterReading }
  | { kind: "shutdown"; time?: number }
  | { kind: "agent-error"; time?: number; turn?: string; error?: string };

export type DshNote = DshEvent | SessionNote;
