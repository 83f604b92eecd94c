import type { Cause, Cell, MissingReason } from "../cell.ts";
import type { EvidenceId, LabelId } from "../evidence.ts";

/** Where an event stands in its session. */
export interface Placed {
  /**
   * Rises through a session, on one scale for all tables. Two equal numbers leave the order
   * unknown.
   */
  order?: Cell<number>;
  /** When it began, in milliseconds since 1970. */
  time?: Cell<number>;
  /** The key of its turn; `null` if it belongs to none. */
  turn?: Cell<string>;
  /**
   * An id that the row keeps when it is copied, as a fork copies its source's history. Of the rows
   * that share one, only that of the original session counts.
   */
  origin?: string;
}

/** The values of the user's labels. The core reads them, so no format need. */
export type Labels = Record<LabelId, string | MissingReason | undefined>;

export interface SessionFacts extends Labels {
  /** Which of the format's schemes describes this session; the first, by default. */
  scheme?: string;
  /** The program that wrote it: one of the format's `producers`, or what the log calls another. */
  producer?: string;
  /** The release of the program that wrote the log. */
  version?: string;
  /** The session that started this one as a subagent. Left out, the session is a root. */
  parent?: Cell<string>;
  /** The `id` of the parent's call that started it, or `null` if none did. A result's `spawned` serves as well. */
  spawnCall?: Cell<string>;
  /** The call that started it returned at once, so that call's result does not show its end. */
  background?: true;
  /** The session that a user forked this one from. A fork is a run of its own. */
  forkOf?: string;
  /** Where a fork's own work begins. Rows of a lower `order` were inherited, and do not count. */
  ownFrom?: number;
  /** The kind of agent. Reports show it, so it is a name and never a description. */
  agent?: string;
  /** Relative paths of edited files are resolved against it. */
  cwd?: string;
  /** The log gives no id, and the reader made one up (from the file's name, say). */
  anonymous?: true;
  /**
   * The record that names the session is missing, as in the second half of a split file. It may
   * therefore be part of another run of the log, or overlap one.
   */
  piece?: true;
  /** Why its calls and steps may follow others, which are in another run or in none. */
  continues?: MissingReason;
  /** Work was still going on when the log ended, though no open turn shows it. */
  open?: true;
  /** The agent recorded that it shut down, after the session's last event. */
  shutdown?: Cell<boolean>;
  /** The `order` of that record, where the reader cannot tell whether work followed it. */
  shutdownOrder?: number;
  /** `messages` hold the whole context, results and responses too, and say what left it. */
  metered?: true;
  /** Why failed requests may have no row, though the scheme records them. It doubts nothing else. */
  unseenAttempts?: MissingReason;
  /** The log keeps only some runs, so totals over the log are lower bounds. Each run is whole. */
  sampled?: MissingReason;
  /** The builder sets these, so that the kinds of event in a log are known without its rows. */
  hasCalls?: true;
  hasResponses?: true;
  hasCompactions?: true;
  hasApprovals?: true;
  hasFailedRequests?: true;
}

export type TurnEnd = "completed" | "error" | "interrupted" | "limit" | "blocked";

export interface TurnFacts extends Placed {
  /** The log shows that the turn is over. A last turn that is not makes every answer "so far". */
  closed?: true;
  end?: Cell<TurnEnd>;
  endTime?: Cell<number>;
}

/** An error of the agent itself, as against a tool's or a request's. */
export interface ErrorFacts extends Placed {
  /** A code or class name, never a message. */
  error?: string;
}

/** How a turn ends if no request or call follows in it. */
export interface EndingFacts extends Placed {
  end?: Cell<TurnEnd>;
  /** The key of the failed request that was then not sent again. */
  failedRequest?: string;
}

/** `user` is a prompt; `context` is what the harness injects, summaries included. */
export type Role = "user" | "system" | "context" | "assistant" | "tool";

/** Results and responses need no row here unless the session is `metered`. */
export interface MessageFacts extends Placed {
  role?: Role;
  /** In characters or bytes. */
  size?: Cell<number>;
  /** The format's own estimate; otherwise a quarter of the size. */
  tokens?: number;
  callId?: string;
  /** The id of a subagent in the background, if the message says that it has finished. */
  finishedChild?: string;
  /** It has left the context of a `metered` session. */
  evicted?: true;
  /** Only under `--show-content`. */
  text?: string;
}

export interface CompactionFacts extends Placed {
  trigger?: string;
  /** It cleared only some old results, and left the rest of the context. */
  partial?: true;
  tokensBefore?: Cell<number>;
  tokensAfter?: Cell<number>;
}

/** A reading of the agent's own token meter. */
export interface MeterReadingFacts extends Placed {
  surface?: Cell<number>;
  total?: Cell<number>;
  delta?: Cell<number>;
}

export const LOSABLE_TABLES = [
  "sessions",
  "turns",
  "modelCalls",
  "toolCalls",
  "messages",
  "edits",
  "approvals",
  "compactions",
  "errors",
] as const;

export type LosableTable = (typeof LOSABLE_TABLES)[number];

/** A sign that rows are missing. Damaged lines, orphans and absent children are found by the core. */
export interface LossFacts {
  cause: Cause;
  /** A clause for the report, with no ids and no log text. */
  detail: string;
  fix?: string;
  /** `capture-boundaries` by default. */
  evidence?: EvidenceId;
  /** All of the session's own, by default. With `sessions`, whole children may be missing too. */
  tables?: readonly LosableTable[];
  /** Columns that every lost row is known to have, such as `{ decision: "allowed" }`. */
  known?: Record<string, string | boolean | null>;
}
