import type { Builder } from "../../builder/builder.ts";
import { excerpt, textSize } from "../../builder/content.ts";
import { notUnderstood, tablesAtRisk } from "../../builder/unread.ts";
import { array, asId, count, name, number, object, objects, time } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import { isCut, sizeOfParts } from "./output.ts";
import type { Trajectory, TrajectoryStep } from "./trajectory.ts";
import { readMetrics } from "./usage.ts";
import { type ActionPatch, actionPatch, modelOf } from "./v2-actions.ts";

export interface StepPatch
  extends Omit<TrajectoryStep, "actions" | "results" | "children" | "answeredAt"> {
  actions: ActionPatch[];
  duration?: number;
  cut?: boolean;
}

export interface TrajectoryHeader
  extends Pick<
    Trajectory,
    "parent" | "reason" | "spawnCall" | "after" | "agent" | "version" | "cwd" | "model" | "total"
  > {
  status?: string;
  instructed?: true;
  equipped?: true;
  stepCount?: number;
  firstStep?: number;
  children?: string[];
}

/** What one row says of its trajectory. */
export interface V2Row {
  trajectory: string;
  run?: string;
  header?: TrajectoryHeader;
  step?: StepPatch;
  action?: ActionPatch;
  /** It is of an unknown type, or an event with nothing in it. */
  loss?: LossFacts;
  /** Only the rows of an event stream have it. */
  event?: { sequence?: number; response?: string; branches: boolean };
}

const BLANK: LossFacts = { cause: "absent", detail: "an event has no payload" };

const IGNORED = new Set<unknown>(["meta", "session", "extension"]);

function headerOf(trajectory: JsonObject): TrajectoryHeader {
  const agent = object(trajectory.agent);
  const { final_metrics: total, child_trajectory_ids: children } = trajectory;
  return {
    parent: asId(trajectory.parent_trajectory_id),
    reason: name(trajectory.parent_reason),
    spawnCall: asId(trajectory.parent_action_id),
    after: count(trajectory.parent_step_id),
    agent: name(agent.name),
    version: name(agent.version),
    model: modelOf(object(agent.model)),
    instructed: (!!textOf(agent.system_instructions)?.size && !isCut(agent)) || undefined,
    equipped: Array.isArray(agent.tools) || undefined,
    cwd: name(objects(trajectory.environments)[0]?.cwd),
    status: name(trajectory.status),
    total: isObject(total) ? readMetrics(total) : undefined,
    stepCount: count(trajectory.step_count),
    firstStep: count(trajectory.first_step_id),
    children: Array.isArray(children) ? array(children).flatMap((id) => asId(id) ?? []) : undefined,
  };
}

function compactionOf(compaction: unknown): TrajectoryStep["compaction"] {
  if (!isObject(compaction) || compaction.boundary === "append") return undefined;
  return {
    trigger: name(compaction.trigger),
    tokensBefore: count(compaction.tokens_before),
    tokensAfter: count(compaction.tokens_after),
    summarised: compaction.boundary !== "truncate" && compaction.trigger !== "pruning",
  };
}

function stepPatch(
  step: JsonObject,
  agent: string | undefined,
  out: Builder,
  written?: number,
): StepPatch {
  const parts = objects(step.content);
  const metrics = object(step.metrics);
  return {
    number: count(step.step_id),
    source: name(step.source),
    copied: asId(step.original_trajectory_id) !== undefined,
    time: time(step.start_time) ?? written,
    endTime: time(step.end_time) ?? written,
    duration: number(metrics.duration_ms),
    size: sizeOfParts(parts) + textSize(object(step.compaction).summary),
    cut: parts.some(isCut),
    text: excerpt(parts[0]?.text, out.options),
    model: modelOf(object(step.model)),
    usage: readMetrics(metrics),
    requests: count(object(object(step.extensions)["com.harborframework.v1"]).llm_call_count),
    retries: count(metrics.retry_count),
    stop: name(step.stop_reason) ?? (name(step.error) && "errored"),
    acts: step.stop_reason === "tools" || parts.some((part) => asId(part.action_id)) || undefined,
    compaction: compactionOf(step.compaction),
    actions: objects(step.actions).map((action) => actionPatch(action, agent, out)),
  };
}

function eventEntry(event: JsonObject, agent: string | undefined, out: Builder) {
  const { trajectory, step, action } = event;
  const written = time(event.timestamp);
  const patch = isObject(action) ? actionPatch(action, agent, out) : undefined;
  if (patch?.output) patch.endTime ??= written;
  return {
    header: isObject(trajectory) ? headerOf(trajectory) : undefined,
    step: isObject(step) ? stepPatch(step, agent, out, written) : undefined,
    action: patch,
    loss: [trajectory, step, action, event.session, event.branch].some(isObject)
      ? undefined
      : BLANK,
    event: {
      sequence: count(event.seq),
      response: asId(event.response_id),
      branches: isObject(event.branch),
    },
  };
}

/** Notes each row of a v2 file. The manifest previews them, and so is not read. */
export function readV2(out: Builder<V2Row>) {
  const { file } = out;
  const agents = new Map<string, string>();
  return (record: JsonObject): void => {
    const type = name(record.type);
    const id = asId(record.trajectory_id);
    const agent = agents.get(id ?? file);
    const note = (key: string, said: Omit<V2Row, "trajectory">) => {
      const entry = { ...said, trajectory: id ?? file, run: asId(record.session_id) };
      if (said.header?.agent) agents.set(entry.trajectory, said.header.agent);
      out.note(entry.trajectory, `${entry.run}\0${type}\0${key}`, entry);
    };
    const { trajectory, step, event } = record;
    if (type === "trajectory") note(file, { header: headerOf(object(trajectory)) });
    else if (type === "step") {
      const patch = stepPatch(object(step), agent, out);
      note(`${patch.number ?? fingerprint(step)}`, { step: patch });
    } else if (type === "event") {
      const fields = object(event);
      const key = asId(fields.event_id) ?? `${fingerprint(event)}`;
      note(key, eventEntry(fields, agent, out));
    } else if (!IGNORED.has(type)) {
      const label = out.unknownType(type);
      const tables = (step ?? event) ? LOSABLE_TABLES : tablesAtRisk(out.wholeRecord() ?? record);
      if (tables.length > 0) note(`${tables}`, { loss: notUnderstood(label, tables) });
    }
  };
}
