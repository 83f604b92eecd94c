import type { Cell, MissingReason } from "../cell.ts";
import type { Placed } from "./session.ts";

export const MEDIA_TOKENS = [
  "audioInput",
  "audioCacheRead",
  "audioOutput",
  "imageInput",
  "imageOutput",
  "videoInput",
] as const;

/** Uses of the provider's hosted tools. */
export const HOSTED_TOOLS = ["webSearches", "fileSearches"] as const;

/** Counts that matter only for the price. Those of tokens are parts of the input or the output. */
export const PRICED_COUNTS = [
  // The part of `cacheWrite` that is kept for an hour.
  "cacheWriteHour",
  ...MEDIA_TOKENS,
  ...HOSTED_TOOLS,
] as const;

export interface Usage extends Partial<Record<(typeof PRICED_COUNTS)[number], Cell<number>>> {
  /** Cache reads and writes included. */
  input?: Cell<number>;
  /** Reasoning included. */
  output?: Cell<number>;
  cacheRead?: Cell<number>;
  cacheWrite?: Cell<number>;
  reasoning?: Cell<number>;
  /** US dollars, as the log records them. */
  cost?: Cell<number>;
  /** Something else was billed, such as another hosted tool, so a list price is only a lower bound. */
  unpriced?: MissingReason;
}

export type Purpose = "step" | "title" | "routing" | "compaction" | "other";

/** One attempt at a model request. A side call that the log shows but does not meter is a row too. */
export interface ModelCallFacts extends Placed, Usage {
  /** `step`, the default, is the agent's own loop; the rest are side calls. */
  purpose?: Purpose;
  model?: Cell<string>;
  provider?: string;
  /** The service tier as the provider spells it, such as `flex`, `priority`, `batch` or `fast`. */
  tier?: Cell<string>;
  /** Where the request was bound to run, if the provider charges for that, as Anthropic does for `us`. */
  region?: string;
  /** Its `cost` is the agent's own estimate, from a table that may be stale or lack the model. */
  costIsEstimate?: true;
  /** That estimate includes any call that the provider made within the request, and the counts do not. */
  estimateIsWider?: true;
  /** Whether the response asked for a tool, where its content or its finish reason shows that. */
  callsTools?: boolean;
  /** `ok` by default. */
  outcome?: Cell<"ok" | "failed">;
  /** For a failed attempt: whether the request was sent again. */
  retried?: Cell<boolean>;
  /** With 400 or more and no usage, the request was refused and used no tokens. */
  httpStatus?: number;
  /** The same, where the log shows a retry of an HTTP error but not its status. */
  refused?: true;
  /** A code or class name, never a message. */
  error?: string;
  endTime?: Cell<number>;
  contextWindow?: Cell<number>;
  /** The log holds, or lets one rebuild, all that the request held. */
  inputKept?: Cell<true>;
  /** The size of the response's text and calls, in characters or bytes. */
  outputSize?: Cell<number>;
}

export const isStep = ({ purpose = "step" }: ModelCallFacts): boolean => purpose === "step";

/**
 * A total of the log's own, on the root session. A run's totals add up to all of its model calls,
 * children included, to the end of the log; totals that cover less must not be given. They answer
 * where single calls cannot, and one above the sum of its parts is a sign of loss.
 */
export interface TotalFacts extends Usage {
  model?: string;
  /** Its record is also the sign of a shutdown, and only its place in the file says that it is last. */
  undated?: boolean;
}
