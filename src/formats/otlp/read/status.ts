import { mayMeanFailure } from "../../../builder/results.ts";
import { name, object, objects } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { MissingReason } from "../../../model/cell.ts";
import type { SpanNote } from "../notes.ts";
import { type SpanRecord, STATUS_ERROR, STATUS_OK, STATUS_UNSET } from "../records.ts";

const UNDECIDED: MissingReason = {
  cause: "contradictory",
  detail: "a span records an exception but no error status",
  fix: "Set the status of a span that fails to ERROR, and of one that recovers to OK.",
};
const DISPUTED: MissingReason = {
  cause: "contradictory",
  detail: "a span has the status OK and an error type",
};
const FLAGGED: MissingReason = {
  cause: "contradictory",
  detail: "a tool span has no error status, and an attribute that may say that it failed",
  fix: "Set the status of a span that fails to ERROR.",
};
const NOT_ENDED: MissingReason = { cause: "pending", detail: "a span has no end" };

/** Some producers put a whole message where the class of an error belongs. */
const CLASS_NAME = /^[\w.:$-]{1,80}$/;

/** Classes of exception that are no failure, as a type or at the head of a message or a stack. */
const thrownAs = (classes: string) => new RegExp(`^(?:[\\w.]+\\.)?(?:${classes})(?:$|[:(])`, "m");
/** Python prints a `GraphInterrupt` as `(Interrupt(value=...),)`. */
const PAUSE = thrownAs(
  "GraphInterrupt|\\(Interrupt|NodeInterrupt|ApprovalRequired|CallDeferred|ToolInterruptError",
);
const JUMP = thrownAs("ParentCommand");
const CANCELLATION = thrownAs("KeyboardInterrupt|CancelledError|AbortError");

/** Attributes that are there only for a failure: an error's message, and JSON-RPC's code for one. */
const OF_FAILURE = ["error.message", "rpc.response.status_code", "rpc.jsonrpc.error_code"];

/** A doubt of a healthy span, if it has an attribute such as `tool.success=false`. */
export function flagOfFailure(attributes: JsonObject): MissingReason | undefined {
  for (const key in attributes) {
    const value = attributes[key];
    const lastWord = key.slice(key.lastIndexOf(".") + 1).replace("status_code", "status");
    if (value === "false" || value === "OK") continue;
    if (mayMeanFailure(lastWord, value) || (value && OF_FAILURE.includes(key))) return FLAGGED;
  }
  return undefined;
}

export interface Status extends Pick<SpanNote, "failed" | "succeeded" | "stopped" | "error"> {
  /** Log text: fit for a fingerprint, and not for a report. */
  message?: string;
}

/** An unset status is how a span normally succeeds. `failure` is a producer's own word for one. */
export function statusOf(span: SpanRecord, failure?: string | boolean): Status {
  const { code, message } = object(span.status);
  const type = name(span.attributes["error.type"]);
  const exception = objects(span.events).findLast((event) => event.name === "exception");
  if (code === STATUS_OK && !failure) return { failed: type ? DISPUTED : false, succeeded: !type };
  const failed = code === STATUS_ERROR || Boolean(type ?? failure);
  if (!failed && code !== STATUS_UNSET) return {};
  if (!failed && !exception) return { failed: span.endMs === undefined ? NOT_ENDED : false };

  const thrown = object(exception?.attributes);
  const error = type ?? name(thrown["exception.type"]);
  const said = name(message) ?? name(thrown["exception.message"]) ?? name(failure);
  const names = `${error}\n${said}`;
  if (PAUSE.test(names)) return { failed: false, stopped: "paused" };
  if (JUMP.test(names)) return { failed: false };
  if (!failed) return { failed: UNDECIDED };
  return {
    failed,
    stopped: CANCELLATION.test(`${error}`) ? "cancelled" : undefined,
    error: error && CLASS_NAME.test(error) ? error : undefined,
    message: said,
  };
}
