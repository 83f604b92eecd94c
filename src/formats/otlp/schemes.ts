import type { Scheme, Support } from "../../model/scheme.ts";
import { never, under } from "../declare.ts";
import { AGENTS_SDK_SCHEME, agentsSdk } from "./dialects/agents-sdk.ts";
import { AI_LEGACY_SCHEME, aiLegacy } from "./dialects/ai-legacy.ts";
import type { AttributeKeys, Dialect, UsageKeys } from "./dialects/dialect.ts";
import { EXIT_CODES_SCHEME, GENAI_SCHEME, genai, OLD_GENAI_SCHEME } from "./dialects/genai.ts";
import { GENKIT_OUTPUT, GENKIT_SCHEME, genkit } from "./dialects/genkit.ts";
import { LANGFUSE_SCHEME, langfuse } from "./dialects/langfuse.ts";
import { LANGSMITH_SCHEME, langSmith } from "./dialects/langsmith.ts";
import { MLFLOW_SCHEME, MLFLOW_USAGE, mlflow } from "./dialects/mlflow.ts";
import { OPENINFERENCE_SCHEME, openInference } from "./dialects/openinference.ts";

export const attributeFields = (keys: readonly string[]): string[] => under("attributes", keys);

const NAME_EXIT_CODE =
  "Return the exit code in the tool's result, and name its key under `tools:` in the settings.";

/** What every dialect records, each under its own names. How to turn content on is a producer's to say. */
function evidenceOf(
  dialect: Pick<Dialect, "keys" | "usage">,
  conversation: string,
): Scheme["evidence"] {
  const keys: AttributeKeys & UsageKeys = { ...dialect.keys, ...dialect.usage };
  const own = (fact: keyof typeof keys) => attributeFields(keys[fact]?.slice(0, 1) ?? []);
  const set = (fact: keyof typeof keys, span: string): Support => ({
    fields: own(fact),
    fix: `Set ${keys[fact]?.[0]} on each ${span} span.`,
  });
  const nesting = {
    fields: ["parentSpanId", ...own("role")],
    fix: "Start a subagent's span in the context of the tool span that runs it.",
  };
  return {
    prompt: { fields: own("request") },
    "model-input": { fields: own("request") },
    "model-output": { fields: own("response") },
    "model-name": set("model", "model"),
    "tool-name": set("tool", "tool"),
    "tool-arguments": { fields: own("arguments") },
    "tool-result": { fields: own("result") },
    "tool-status": { fields: ["status.code", "attributes.error.type"] },
    "exit-code": { fields: own("result"), fix: NAME_EXIT_CODE },
    "end-reason": { fields: ["status.code", ...own("finish")] },
    "event-order": { fields: ["startMs"] },
    timestamps: { fields: ["startMs", "endMs"] },
    "turn-boundaries": { fields: ["traceId", ...own("role")] },
    "capture-boundaries": { fields: ["parentSpanId"] },
    "request-attempts": never(
      "Log each attempt yourself: a client's retries happen inside one span and leave no mark.",
    ),
    "session-id": { fields: [`attributes.${conversation}`, "traceId"] },
    "call-result-link": { fields: ["spanId"] },
    "invocation-link": {
      fields: [...own("callId"), ...own("response"), "parentSpanId"],
      fix: `Set ${keys.callId?.[0] ?? "the call's id"} on each tool span, and record the responses that hold those ids.`,
    },
    "turn-link": { fields: ["traceId", "parentSpanId"] },
    "input-tokens": set("input", "model"),
    "output-tokens": set("output", "model"),
    "side-call-tokens": { fields: [...own("input"), ...own("output")] },
    "cache-tokens": {
      ...set("cacheRead", "model"),
      fields: [...own("cacheRead"), ...own("cacheWrite")],
    },
    "reasoning-tokens": set("reasoning", "model"),
    ...(keys.cost && { cost: set("cost", "model") }),
    "parent-link": nesting,
    "spawn-link": nesting,
    "child-sessions": nesting,
    "edit-markers": { fields: own("tool") },
    "edit-paths": {
      fields: own("arguments"),
      fix: "Record the tool's arguments, and name the one that holds the path under `tools:` in the settings.",
    },
  };
}

const HEALTHY_FAILURES =
  "A command that exits with an error is a healthy span: the failure shows only if its result is recorded and has a key for it.";
const SET_EXIT_CODE = `Set process.exit.code on the span of each tool that runs a command. Or return it in the result, and name its key under \`tools:\` in the settings.`;

const BLIND_SPOTS = [
  "A span is written when it ends, so a killed agent leaves nothing of its open spans or its last batch.",
  "A full export queue, and a sampler that writes no threshold into the trace state, drop spans without a mark, unless a parent or a token total gives it away.",
  "A request that the client retried is one healthy span, so retries are unknown.",
  HEALTHY_FAILURES,
  "Nothing says which tools change files, until `tools:` in the settings does.",
  "A side call in a trace of its own is not tied to the run that caused it. A subagent is, if it ran within a tool span and its answer is that tool's result.",
  "A length limit cuts values without a mark, which shows only where it breaks JSON.",
];

const genaiEvidence = evidenceOf(genai, "gen_ai.conversation.id");

const contentEvents = (old: string): Support => ({ fields: ["body", `attributes.${old}`] });

/** For a tracer that wraps functions: a tool's name is its span's, and all usage is in one attribute. */
function wrapperScheme(
  id: string,
  title: string,
  { keys }: Dialect,
  usage: string,
  more: AttributeKeys & UsageKeys = {},
): Scheme {
  const counts = { input: [usage], output: [usage], cacheRead: [usage], reasoning: [usage] };
  const evidence = evidenceOf({ keys, usage: { ...counts, ...more } }, "session.id");
  const named = { fields: ["name"] };
  return {
    id,
    title,
    evidence: { ...evidence, "tool-name": named, "edit-markers": named },
    blindSpots: BLIND_SPOTS,
  };
}

export const SCHEMES: readonly [Scheme, ...Scheme[]] = [
  {
    id: GENAI_SCHEME,
    title: "OpenTelemetry GenAI trace",
    evidence: { ...genaiEvidence, "exit-code": never(SET_EXIT_CODE) },
    blindSpots: BLIND_SPOTS,
  },
  {
    id: EXIT_CODES_SCHEME,
    title: "OpenTelemetry GenAI trace with exit codes",
    evidence: {
      ...genaiEvidence,
      "exit-code": { fields: ["attributes.process.exit.code"], fix: SET_EXIT_CODE },
    },
    blindSpots: BLIND_SPOTS.filter((blindSpot) => blindSpot !== HEALTHY_FAILURES),
  },
  {
    id: OLD_GENAI_SCHEME,
    title: "OpenTelemetry GenAI trace (conventions up to 1.36)",
    evidence: {
      ...genaiEvidence,
      prompt: contentEvents("gen_ai.prompt"),
      "model-input": contentEvents("gen_ai.prompt"),
      "model-output": contentEvents("gen_ai.completion"),
    },
    blindSpots: BLIND_SPOTS,
  },
  {
    id: AI_LEGACY_SCHEME,
    title: "AI SDK trace (ai.* attributes)",
    evidence: evidenceOf(aiLegacy, "session.id"),
    blindSpots: BLIND_SPOTS,
  },
  {
    id: OPENINFERENCE_SCHEME,
    title: "OpenInference trace",
    evidence: evidenceOf(openInference, "session.id"),
    blindSpots: [
      ...BLIND_SPOTS,
      "Each message takes several attributes, so a long history reaches the limit of 128 a span.",
    ],
  },
  wrapperScheme(
    LANGFUSE_SCHEME,
    "Langfuse SDK trace",
    langfuse,
    "langfuse.observation.usage_details",
    {
      cost: ["langfuse.observation.cost_details"],
    },
  ),
  wrapperScheme(MLFLOW_SCHEME, "MLflow trace", mlflow, MLFLOW_USAGE),
  wrapperScheme(LANGSMITH_SCHEME, "LangSmith trace", langSmith, "langsmith.usage", {
    model: ["langsmith.metadata.ls_model_name"],
  }),
  wrapperScheme(AGENTS_SDK_SCHEME, "OpenAI Agents SDK trace", agentsSdk, "openai_agents.usage"),
  wrapperScheme(GENKIT_SCHEME, "Genkit trace", genkit, GENKIT_OUTPUT),
];
