import type { Builder } from "../../builder/builder.ts";
import { sizeOf, textSize } from "../../builder/content.ts";
import { asId, count, name, number, object, objects, time } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import type { Cell, MissingReason } from "../../model/cell.ts";
import { EMPTY, isMissing } from "../../model/cell.ts";
import { overlay } from "../../model/collections.ts";
import type { ApprovalFacts, Effect, Outcome, ToolCallFacts, Usage } from "../../model/facts.ts";
import { WHOLE } from "../../model/facts.ts";
import { words } from "../declare.ts";
import { describeAgentCall } from "./agents.ts";
import { type ActionOutput, concatenate, isCut, outputOf } from "./output.ts";
import type { Action, FileChange, StepModel } from "./trajectory.ts";
import { readMetrics } from "./usage.ts";

/** What one record says of an action. Later events add to it. */
export interface ActionPatch {
  id?: string;
  type?: Action["type"];
  call: ToolCallFacts;
  argumentSize?: number;
  effect?: Effect;
  changes?: FileChange[];
  /** The digest of the file as written shows the change, whatever `errored` leaves unsaid. */
  written?: true;
  errored?: boolean;
  exitCode?: number;
  detached?: true;
  output?: ActionOutput;
  /** Why its output cannot be compared, and what the output itself says of a failure. */
  mark?: MissingReason;
  reported?: Outcome["status"];
  text?: string;
  matches?: Outcome["resultMatches"];
  time?: number;
  endTime?: number;
  approval?: ApprovalFacts;
  usage?: Usage;
  model?: StepModel;
  child?: string;
}

const VARIANTS: Record<Effect, readonly string[]> = {
  command: ["shell_command", "shell_send_input", "script_exec", "skill_script"],
  edit: ["file_write", "file_move", "file_delete"],
  spawn: ["subagent"],
  read: words(`file_read file_search file_list search web_fetch resource_discovery message_send
      message_read elicitation timer synthetic_context task_status task_list task_stop
      skill_activate skill_reference`),
};

const DECISIONS = new Map<unknown, "allowed" | "denied">([
  ["approved", "allowed"],
  ["rejected", "denied"],
  ["timeout", "denied"],
]);

const TYPES = new Map<unknown, Action["type"]>([
  ["tool", "call"],
  ["user_interaction", "call"],
  ["system", "ambient"],
  ["policy", "ambient"],
  ["internal", "ambient"],
]);

export const modelOf = (model: JsonObject): StepModel => ({
  model: name(model.name),
  provider: name(model.provider),
  contextWindow: count(model.context_window_tokens),
});

function changesOf(part: JsonObject): FileChange[] {
  const { file_write: write, file_move: move, file_delete: removal } = part;
  if (isObject(write)) {
    return [{ path: name(write.path), diff: textSize(write.diff) > 0 ? true : undefined }];
  }
  const whole = (path: unknown): FileChange => ({ path: name(path), diff: true });
  if (isObject(move)) return [whole(move.source), whole(move.destination)];
  return isObject(removal) ? [whole(removal.path)] : [];
}

export function actionPatch(
  action: JsonObject,
  agent: string | undefined,
  out: Builder,
): ActionPatch {
  const { options } = out;
  const canonical = object(action.canonical);
  const parts = isObject(canonical.multi) ? objects(canonical.multi.actions) : [canonical];
  const effects = Object.keys(VARIANTS) as Effect[];
  const effect = effects.find((kind) =>
    parts.some((part) => VARIANTS[kind].some((key) => isObject(part[key]))),
  );
  const changes = parts.flatMap(changesOf);
  const tool = asId(action.name);
  const call = describeAgentCall(agent, tool, action.arguments, options);
  if (isCut(action) && typeof call.arguments === "number") {
    call.arguments = { cause: "cut", kept: call.arguments };
  }
  const output = objects(action.output);
  const { approval, metrics, type } = action;
  const content = output.map((part) => part.text ?? part.data);
  const { status, result, resultText, resultMatches } = out.describeResult(tool, {
    status: "ok",
    content,
    details: content[0],
    mayBeEmpty: true,
  });
  return {
    id: asId(action.action_id),
    type:
      name(type) === undefined
        ? undefined
        : (TYPES.get(type) ?? { unread: out.unknownType(type, "action/") }),
    call,
    argumentSize: sizeOf(action.arguments) || undefined,
    effect: options.tools.get(tool ?? "")?.does ?? effect,
    changes: changes.length > 0 ? changes : undefined,
    written: name(object(canonical.file_write).after_digest) !== undefined || undefined,
    errored: typeof action.errored === "boolean" ? action.errored : undefined,
    exitCode: number(object(canonical.shell_command ?? canonical.script_exec).exit_code),
    detached: action.task_detached === true || undefined,
    output: Array.isArray(action.output) ? outputOf(output) : undefined,
    mark: isMissing(result) ? result : undefined,
    reported: status === "ok" ? undefined : status,
    text: content.length > 0 ? resultText : undefined,
    matches: Array.isArray(action.output) ? resultMatches : undefined,
    time: time(action.start_time),
    endTime: time(action.end_time),
    approval: isObject(approval)
      ? { decision: DECISIONS.get(approval.decision), decidedBy: name(approval.authority) }
      : undefined,
    usage: isObject(metrics) ? readMetrics(metrics) : undefined,
    model: isObject(action.model) ? modelOf(action.model) : undefined,
    child: asId(object(canonical.subagent).trajectory_id),
  };
}

export function mergeActions(earlier: ActionPatch, later: ActionPatch): ActionPatch {
  const changes = later.changes?.map((change, index) =>
    overlay(earlier.changes?.[index] ?? {}, change),
  );
  return {
    ...overlay(earlier, { ...later, changes }),
    call: overlay(earlier.call, later.call),
    errored: earlier.errored || (later.errored ?? earlier.errored),
    output:
      earlier.output && later.output
        ? concatenate(earlier.output, later.output)
        : (earlier.output ?? later.output),
    text: earlier.text ?? later.text,
    // A pattern may lie across two pieces of an output, so a miss in each proves nothing.
    matches:
      earlier.matches && later.matches
        ? [...earlier.matches, ...later.matches].filter((source) => source !== WHOLE)
        : (earlier.matches ?? later.matches),
  };
}

function resultOf({ output, mark, exitCode }: ActionPatch): Cell<number> | undefined {
  if (!output || mark) return mark;
  if (output.size === 0 && exitCode === undefined) return EMPTY;
  // A preview of a long output may be sampled from anywhere in it, so it proves nothing.
  return output.cut ? { cause: "cut" } : fingerprint([`${output.remainder}`, exitCode]);
}

export function actionOf(patch: ActionPatch): Action {
  const { exitCode, output, approval, usage, type = "call" } = patch;
  const failed = patch.errored ?? (exitCode === undefined ? undefined : exitCode !== 0);
  const ended = [output, failed, patch.endTime].some((sign) => sign !== undefined);
  const changed = failed === false || (failed === undefined && patch.written);
  const healthy = failed === false ? "ok" : undefined;
  // What a file or a command prints is no report on the call.
  const reported = (patch.effect ?? patch.call.effect) ? undefined : patch.reported;
  return {
    type,
    changes: changed ? patch.changes : undefined,
    // An action without `approval` may have had one all the same.
    approval: approval ?? {},
    sideCall: usage && { ...usage, ...patch.model },
    call: {
      ...overlay(patch.call, { effect: patch.effect, path: patch.changes?.[0]?.path }),
      id: patch.id,
      finished: ended || approval?.decision === "denied" || undefined,
      status: failed ? "error" : (reported ?? healthy),
      exitCode: exitCode ?? (patch.detached ? null : undefined),
      result: resultOf(patch),
      resultSize: output?.size,
      resultText: patch.text,
      resultMatches: patch.matches,
      time: patch.time,
      // Counted from the step's start, the model's time would pass for the tool's.
      endTime: patch.time === undefined ? undefined : patch.endTime,
    },
  };
}
