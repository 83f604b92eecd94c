import type { SchemaNode } from "../read/documents.ts";
import type { Level, RegistryGroup } from "./groups.ts";

// What OpenTelemetry's GenAI conventions ask of the attributes that hold evidence, so that a
// registry can build on them with no network. It follows release 1.41.

type Levels = Record<string, Level>;

export const FAILURE = "error.type";
const TOOL_NAME = "gen_ai.tool.name";
const TOOL_NAME_REQUIRED_SINCE = 41;

const COMMON: Levels = {
  "gen_ai.operation.name": "required",
  "gen_ai.request.model": "conditionally_required",
  [FAILURE]: "conditionally_required",
};

const AGENT: Levels = {
  ...COMMON,
  "gen_ai.conversation.id": "conditionally_required",
  "gen_ai.usage.input_tokens": "recommended",
  "gen_ai.usage.output_tokens": "recommended",
  "gen_ai.usage.cache_read.input_tokens": "recommended",
  "gen_ai.usage.cache_creation.input_tokens": "recommended",
  "gen_ai.input.messages": "opt_in",
  "gen_ai.output.messages": "opt_in",
};

const INFERENCE: Levels = {
  ...AGENT,
  "gen_ai.response.id": "recommended",
  "gen_ai.response.model": "recommended",
  "gen_ai.usage.reasoning.output_tokens": "recommended",
};

const EMBEDDINGS: Levels = {
  ...COMMON,
  "gen_ai.response.model": "recommended",
  "gen_ai.usage.input_tokens": "recommended",
};

const OPENAI: Levels = { ...INFERENCE, "gen_ai.request.model": "required" };

const toolLevels = (release: number): Levels => ({
  [TOOL_NAME]: release >= TOOL_NAME_REQUIRED_SINCE ? "required" : "recommended",
  "gen_ai.tool.call.id": "recommended",
  "gen_ai.tool.call.arguments": "opt_in",
  "gen_ai.tool.call.result": "opt_in",
  [FAILURE]: "conditionally_required",
});

const levelsByGroup = (release: number): Record<string, Levels> => ({
  "attributes.gen_ai.common": COMMON,
  "attributes.gen_ai.common.client": COMMON,
  "attributes.gen_ai.inference.client": INFERENCE,
  "attributes.gen_ai.inference.openai_based": INFERENCE,
  "attributes.gen_ai.invoke_agent.common": AGENT,
  "attributes.gen_ai.invoke_agent.client": AGENT,
  "attributes.gen_ai.invoke_agent.internal": AGENT,
  "event.gen_ai.client.inference.operation.details": INFERENCE,
  "span.gen_ai.inference.client": INFERENCE,
  "span.gen_ai.embeddings.client": EMBEDDINGS,
  "span.gen_ai.execute_tool.internal": toolLevels(release),
  "span.gen_ai.invoke_agent.client": AGENT,
  "span.gen_ai.invoke_agent.internal": AGENT,
  "span.anthropic.inference.client": INFERENCE,
  "span.aws.bedrock.client": INFERENCE,
  "span.azure.ai.inference.client": INFERENCE,
  "span.openai.inference.client": OPENAI,
});

/** The conventions' groups. They have no file here, so they cite `node`, the line that names them. */
export function genaiGroups(node: SchemaNode, release = Number.POSITIVE_INFINITY): RegistryGroup[] {
  return Object.entries(levelsByGroup(release)).map(([id, levels]) => ({
    id,
    kind: (["span", "event"] as const).find((kind) => id.startsWith(kind)) ?? "other",
    name: id,
    parents: [],
    attributes: Object.entries(levels).map(([key, level]) => {
      return { key, level, absentIfNone: key === FAILURE, node };
    }),
    node,
  }));
}
