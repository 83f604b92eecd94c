import type { Scheme } from "../../model/scheme.ts";
import { inFields, inFieldsAfter, never } from "../declare.ts";

const ONLY_IN_V2 = never("Write the trajectory as ATIF v2, which has a field for it.");

const v1 = inFieldsAfter("steps[].");

const V1: Scheme = {
  id: "atif-v1",
  title: "ATIF v1 trajectory",
  evidence: {
    prompt: v1("message"),
    "model-input": {
      ...inFields("agent.tool_definitions"),
      fix: "Open with a system step, and list the tools in agent.tool_definitions.",
    },
    "model-output": v1("message", "reasoning_content"),
    "model-name": inFields("steps[].model_name", "agent.model_name"),
    "tool-name": v1("tool_calls[].function_name"),
    "tool-arguments": v1("tool_calls[].arguments"),
    "tool-result": v1("observation.results[].content"),
    "tool-status": ONLY_IN_V2,
    "exit-code": ONLY_IN_V2,
    "end-reason": ONLY_IN_V2,
    "approval-decision": ONLY_IN_V2,
    "event-order": v1("step_id"),
    timestamps: v1("timestamp"),
    "turn-boundaries": v1("source"),
    "capture-boundaries": inFields("steps[].step_id", "final_metrics"),
    "request-attempts": ONLY_IN_V2,
    "compaction-markers": v1("extra.context_management"),
    "session-id": inFields("session_id", "trajectory_id"),
    "call-result-link": {
      ...v1("observation.results[].source_call_id", "tool_calls[].tool_call_id"),
      fix: "Have the producer write a result for every call, with the call's id in source_call_id.",
    },
    "invocation-link": v1("tool_calls"),
    "turn-link": v1("source"),
    "input-tokens": v1("metrics.prompt_tokens"),
    "output-tokens": v1("metrics.completion_tokens"),
    "side-call-tokens": v1("metrics", "observation.results[].subagent_trajectory_ref"),
    "cache-tokens": v1("metrics.cached_tokens"),
    "reasoning-tokens": v1("metrics.extra.reasoning_tokens", "metrics.extra.thoughts_tokens"),
    cost: v1("metrics.cost_usd"),
    "context-window": ONLY_IN_V2,
    "parent-link": v1("observation.results[].subagent_trajectory_ref"),
    "spawn-link": v1("observation.results[].source_call_id"),
    "child-sessions": inFields(
      "subagent_trajectories",
      "steps[].observation.results[].subagent_trajectory_ref",
    ),
    "edit-markers": v1("tool_calls[].function_name"),
    "edit-paths": v1("tool_calls[].arguments"),
    "edit-diffs": ONLY_IN_V2,
  },
  blindSpots: [
    "A failure is only prose in a result, so failures are unknown.",
    "Cache writes and reasoning tokens have no fixed key. They are unknown unless they are where Harbor's converters put them, in `metrics.extra`.",
  ],
};

const V1_EARLY: Scheme = {
  ...V1,
  id: "atif-v1-early",
  title: "ATIF trajectory before v1.7",
  evidence: {
    ...V1.evidence,
    "compaction-markers": never(
      "Write ATIF v1.7 or later, and mark each compaction with extra.context_management.",
    ),
  },
};

/** An event stream holds the same payloads as a consolidated file, under `event`. */
function v2Evidence(prefix: string): Scheme["evidence"] {
  const [step, trajectory] = [
    inFieldsAfter(`${prefix}step.`),
    inFieldsAfter(`${prefix}trajectory.`),
  ];
  const action = (...fields: string[]) => ({
    fields: fields.flatMap((field) => [
      `${prefix}step.actions[].${field}`,
      ...(prefix ? [`${prefix}action.${field}`] : []),
    ]),
  });
  return {
    prompt: step("content"),
    "model-input": trajectory("agent.system_instructions", "agent.tools"),
    "model-output": step("content"),
    "model-name": inFieldsAfter(prefix)("step.model.name", "trajectory.agent.model.name"),
    "tool-name": action("name"),
    "tool-arguments": action("arguments"),
    "tool-result": action("output"),
    "tool-status": action("errored"),
    "exit-code": action("canonical.shell_command.exit_code"),
    "end-reason": inFieldsAfter(prefix)("step.stop_reason", "trajectory.status"),
    "approval-decision": action("approval"),
    "event-order": prefix ? inFields("event.event_id") : step("step_id"),
    timestamps: {
      fields: [
        prefix ? "event.timestamp" : "step.start_time",
        ...step("metrics.duration_ms").fields,
        ...action("start_time", "end_time").fields,
      ],
    },
    "turn-boundaries": step("source"),
    "capture-boundaries": prefix
      ? inFields("event.seq")
      : inFields("step.step_id", "trajectory.step_count"),
    "request-attempts": step("metrics.retry_count"),
    "compaction-markers": step("compaction"),
    "session-id": inFields("trajectory_id", "session_id"),
    "call-result-link": action("action_id"),
    "invocation-link": step("actions"),
    "turn-link": step("source"),
    "input-tokens": step("metrics.input_tokens"),
    "output-tokens": step("metrics.output_tokens"),
    "side-call-tokens": step("metrics", "actions[].metrics"),
    "cache-tokens": step("metrics.cache_read_tokens", "metrics.cache_write_tokens"),
    "reasoning-tokens": step("metrics.reasoning_tokens"),
    cost: step("metrics.cost_usd"),
    "context-window": inFieldsAfter(prefix)(
      "trajectory.agent.model.context_window_tokens",
      "step.model.context_window_tokens",
    ),
    "parent-link": trajectory("parent_trajectory_id", "parent_reason"),
    "spawn-link": trajectory("parent_action_id"),
    "child-sessions": inFields("trajectory_id"),
    "edit-markers": action("canonical"),
    "edit-paths": action("canonical.file_write.path"),
    "edit-diffs": action("canonical.file_write.diff"),
  };
}

const OPTIONAL =
  'Nearly every field is optional: a missing `errored`, `approval` or `retry_count` is not a "no".';

const V2: Scheme = {
  id: "atif-v2",
  title: "ATIF v2 trajectory file",
  evidence: v2Evidence(""),
  blindSpots: [OPTIONAL],
};

const V2_EVENTS: Scheme = {
  id: "atif-v2-events",
  title: "ATIF v2 event stream",
  evidence: v2Evidence("event."),
  blindSpots: [
    OPTIONAL,
    "Without `seq`, nothing would show that a whole step is missing, so whether the capture is complete is unknown.",
  ],
};

export const SCHEMES = [V1, V1_EARLY, V2, V2_EVENTS] as const;
