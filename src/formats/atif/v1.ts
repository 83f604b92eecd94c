import type { Builder } from "../../builder/builder.ts";
import { excerpt, sizeOf, textSize } from "../../builder/content.ts";
import { array, asId, count, name, object, objects, time } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { lineOf } from "../../input/lines.ts";
import type { MissingReason } from "../../model/cell.ts";
import type { Usage } from "../../model/facts.ts";
import { describeAgentCall, isSummariser, producerOf, TERMINUS } from "./agents.ts";
import type { Trajectory, TrajectoryStep } from "./trajectory.ts";
import { readV1Metrics } from "./usage.ts";

/** A pointer to a subagent's document. */
export interface ChildReference {
  /** The index of the step that holds it. */
  step: number;
  callId?: string;
  id?: string;
  path?: string;
  run?: string;
}

/** One v1 document, before its pointers to others are followed. */
export interface V1Document {
  trajectory: Omit<Trajectory, "key" | "at" | "losses">;
  id?: string;
  /** Its number in its file. */
  index: number;
  /** The document that embeds it. Its own id is unique only there. */
  container?: { index: number; identity: number };
  continuedIn?: string;
  references: ChildReference[];
  /** One for each step, to tell a copy of a document from another with the same ids. */
  signatures: number[];
}

const ONE_TIME: MissingReason = {
  cause: "blind-spot",
  detail: "a step has one time, and so no duration",
};

/** The editions from before `context_management`. */
const EARLY = /^ATIF-v1\.[0-6]$/;

/** Converters for these agents write a response's text and each of its calls as separate steps. */
const SPLIT_RESPONSES = new Set<unknown>(["claude-code", "codex"]);

const resultsOf = (step: JsonObject) => objects(object(step.observation).results);

function referencesOf(step: JsonObject, index: number): ChildReference[] {
  return resultsOf(step).flatMap((result) =>
    objects(result.subagent_trajectory_ref).map((reference) => ({
      step: index,
      callId: asId(result.source_call_id),
      id: asId(reference.trajectory_id),
      path: name(reference.trajectory_path),
      run: asId(reference.session_id),
    })),
  );
}

function compactionOf(step: JsonObject, agent: string | undefined): TrajectoryStep["compaction"] {
  // Terminus marks a compaction only by naming its summarisers in a system step.
  if (agent === TERMINUS.name && step.source === "system" && referencesOf(step, 0).length > 0) {
    return { summarised: true };
  }
  const { context_management: management } = object(step.extra);
  if (!isObject(management)) return undefined;
  if (management.type === "injection" || management.boundary === "append") return undefined;
  return { summarised: management.type !== "pruning" && management.boundary !== "truncate" };
}

function stepOf(
  step: JsonObject,
  usage: Usage,
  agent: string | undefined,
  out: Builder,
): TrajectoryStep {
  const calls = objects(step.tool_calls);
  const line = lineOf(step);
  const { speed, service_tier, inference_geo } = object(object(step.metrics).extra);
  const said = [step.message, ...calls.map((call) => call.arguments)];
  return {
    at: line === undefined ? undefined : { file: out.file, line },
    number: count(step.step_id),
    source: name(step.source),
    copied: step.is_copied_context === true,
    inlined: object(step.extra).is_sidechain === true,
    time: time(step.timestamp),
    endTime: time(step.timestamp),
    answeredAt: ONE_TIME,
    size: said.reduce<number>(
      (size, part) => size + sizeOf(part),
      textSize(step.reasoning_content),
    ),
    text: excerpt(step.message, out.options),
    model: {
      model: name(step.model_name),
      tier: name(speed === "fast" ? speed : service_tier),
      region: name(inference_geo),
    },
    usage,
    requests: count(step.llm_call_count),
    compaction: compactionOf(step, agent),
    actions: calls.map(({ function_name: tool, arguments: input, tool_call_id: id }) => ({
      type: "call",
      call: { ...describeAgentCall(agent, asId(tool), input, out.options), id: asId(id) },
    })),
    results: resultsOf(step).map(({ content, source_call_id }) => {
      const outcome = out.describeResult(undefined, { content });
      const { result, resultSize = 0, resultText, resultMatches } = outcome;
      const callId = asId(source_call_id);
      return { callId, result, resultSize, resultText, resultMatches, endTime: ONE_TIME };
    }),
    children: [],
  };
}

function stepsOf(record: JsonObject, agent: string | undefined, out: Builder) {
  const written = objects(record.steps);
  const metrics = written.map((step) => object(step.is_copied_context ? undefined : step.metrics));
  const { usages, total } = readV1Metrics(metrics, record.final_metrics, agent);
  const steps = written.map((step, index) => stepOf(step, usages[index] ?? {}, agent, out));
  const splits = SPLIT_RESPONSES.has(agent) || usages.some(({ input }) => input !== undefined);
  for (const [index, step] of steps.entries()) {
    const before = steps[index - 1];
    if (agent === TERMINUS.name) {
      // Terminus hands its summary to the model in the user's name, though it is no prompt.
      if (step.source === "user" && before?.compaction) step.source = "system";
    } else if (splits && before?.source === "agent" && step.requests === undefined) {
      step.mayContinue = (step.usage.input ?? step.usage.output) === undefined;
    }
  }
  return { steps, total };
}

function documentOf(record: JsonObject, out: Builder): Omit<V1Document, "index"> {
  const { name: agentName, version, model_name, tool_definitions } = object(record.agent);
  const agent = name(agentName);
  const written = objects(record.steps);
  const { steps, total } = stepsOf(record, agent, out);
  const [id, run] = [asId(record.trajectory_id), asId(record.session_id)];
  const early =
    EARLY.test(name(record.schema_version) ?? "") && producerOf(agent) !== TERMINUS.name;
  return {
    id,
    trajectory: {
      scheme: early ? "atif-v1-early" : "atif-v1",
      run,
      anonymous: (id ?? run) === undefined || undefined,
      reason: isSummariser(agent) ? "compaction" : undefined,
      agent,
      version: name(version),
      model: { model: name(model_name) },
      rebuildable: steps[0]?.source === "system" && array(tool_definitions).length > 0,
      over: total !== undefined,
      total,
      rollsUp: true,
      steps,
    },
    continuedIn: name(record.continued_trajectory_ref),
    references: written.flatMap((step, at) => (steps[at]?.copied ? [] : referencesOf(step, at))),
    signatures: written.map(({ timestamp, message, tool_calls }, at) => {
      const { copied, usage } = steps[at] ?? {};
      return fingerprint([timestamp, message, tool_calls, copied, usage?.output]);
    }),
  };
}

/** Notes each document of a file, and all that it embeds. */
export function readV1(out: Builder<V1Document>) {
  let documents = 0;
  return (root: JsonObject): void => {
    const queue: [JsonObject, V1Document["container"]?][] = [[root]];
    const group = `${out.file}#${documents}`;
    for (const [record, container] of queue) {
      const index = documents++;
      const document = { ...documentOf(record, out), index, container };
      out.cite(record);
      out.note(group, index, document);
      const { id, trajectory, signatures } = document;
      const identity = fingerprint([container?.identity, id, trajectory.run, signatures[0]]);
      for (const child of objects(record.subagent_trajectories)) {
        queue.push([child, { index, identity }]);
      }
    }
  };
}
