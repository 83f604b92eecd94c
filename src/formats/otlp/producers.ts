import type { ToolOutput } from "../../builder/results.ts";
import type { ToolTable } from "../../builder/tools.ts";
import type { CountingRules } from "../../builder/usage.ts";
import { name, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import { remembered } from "../../model/collections.ts";
import type { Producer } from "../../model/scheme.ts";
import * as copilot from "../copilot-cli/tools.ts";
import * as qwen from "../qwen-code/tools.ts";
import type { LogRecord, SpanRecord } from "./records.ts";

/** What a producer's way of counting tokens may depend on. */
export interface MeteredCall {
  span: SpanRecord;
  /** The provider and the model, in one text. */
  servedBy: string;
  cacheRead?: number;
  reasoning?: number;
}

interface SpanProducer extends Producer {
  /** Matches the instrumentation scope and its release, as in `pydantic-ai 1.2.0`. */
  scope?: RegExp;
  /** Attributes, or `attribute=value`, that only it writes. Many exports drop the scope. */
  marks?: readonly string[];
  /** Where its counts depart from the conventions, in which they include all their parts. */
  countingRules?(call: MeteredCall): CountingRules | false;
  /** Why its counts for a call are false, where it is known to have that fault. */
  miscounts?(span: SpanRecord): MissingReason | undefined;
  /** Whether it records a response without its calls, and as if it ended the turn. */
  hidesCalls?(span: SpanRecord, responseId?: string): boolean;
  /** For an agent with tools of its own: what they do, and what their results mean. */
  tools?: ToolTable;
  resultOf?(tool: string | undefined, content: unknown): ToolOutput;
  isSideCall?(span: SpanRecord): boolean;
  /** The log events that only repeat what its spans say. */
  echoes?: RegExp;
  /** Its agent span may be one step of a loop that the application runs. */
  runsSteps?: true;
  /** Its costs come from a price table of its own. */
  estimatesCost?: true;
  /** It leaves out a cache count of zero. */
  omitsEmptyCache?: true;
  /** The agent spans whose token total also holds work that was done before they began. */
  runningTotals?: "all" | "all-but-first";
  /** It puts all spans of a run under one parent, so only their times show what lies in what. */
  flat?: true;
}

const content = (inputs: string, outputs = inputs): Producer["switches"] => ({
  prompt: inputs,
  "model-input": inputs,
  "tool-arguments": inputs,
  "model-output": outputs,
  "tool-result": outputs,
});

/** A library that sees only the frameworks or clients that it was set up for. */
const SEES_PART = ["calls", "subagents"] as const;

/** Anthropic's and Bedrock's APIs count the cache apart from the input. */
export const CACHE_APART = /anthropic|claude|bedrock/i;

export const isOfResponsesApi = (responseId = ""): boolean => responseId.startsWith("resp_");

/** Gemini's API counts thoughts apart from the output. */
const thoughtsApart = ({ servedBy }: MeteredCall) =>
  /gemini/i.test(servedBy) && { outputIncludesReasoning: false };

const THINKING_GEMINI = /^(?:google|vertex)\S* .*gemini-(?:2\.5|[3-9])/;
const [AI_SDK_4_MARK, AI_SDK_RELEASE] = ["ai.prompt.format", "ai.request.headers.user-agent"];

/** Up to release 5 the AI SDK passed on the provider's counts, and had no count of uncached tokens. */
function aiSdkCountingRules({
  span: { attributes },
  servedBy,
  cacheRead,
}: MeteredCall): CountingRules | false {
  const isLater =
    !("ai.operationId" in attributes) ||
    "ai.usage.inputTokenDetails.noCacheTokens" in attributes ||
    /\bai\/[6-9]\./.test(name(attributes[AI_SDK_RELEASE]) ?? "");
  if (isLater) return false;
  if (THINKING_GEMINI.test(servedBy)) return { outputIncludesReasoning: false };
  // The first builds of release 6 write the attributes of release 5.
  const mayBeLater = cacheRead && !(AI_SDK_4_MARK in attributes);
  const isApart = CACHE_APART.test(servedBy.split(" ", 1)[0] ?? "");
  return isApart && { inputIncludesCache: mayBeLater ? undefined : false };
}

const [FUNCTION, IS_STREAM] = ["code.function.name", "gen_ai.request.is_stream"];
const QWEN_CONTEXT = "llm_request.context";
const CHUNKS_ADDED: MissingReason = {
  cause: "contradictory",
  detail: "this release adds up the running counts of a stream's chunks",
  fix: "Use opentelemetry-instrumentation-google-genai 0.7b0 or later.",
};

const OPENINFERENCE = {
  switches: content(
    "Unset OPENINFERENCE_HIDE_INPUTS and the other OPENINFERENCE_HIDE_INPUT_* settings.",
    "Unset OPENINFERENCE_HIDE_OUTPUTS and the other OPENINFERENCE_HIDE_OUTPUT_* settings.",
  ),
};

const LANGSMITH = {
  switches: content(
    "Unset LANGSMITH_HIDE_INPUTS, and export the field `inputs`.",
    "Unset LANGSMITH_HIDE_OUTPUTS, and export the field `outputs`.",
  ),
};

const OPENLLMETRY = {
  mayOmit: SEES_PART,
  switches: content("Leave TRACELOOP_TRACE_CONTENT unset, and the SDK's traceContent option on."),
};

/** The first that matches is taken. */
export const PRODUCERS: readonly SpanProducer[] = [
  {
    name: "AI SDK",
    scope: /^(?:ai|gen_ai) /,
    marks: ["ai.operationId"],
    switches: content(
      "Leave recordInputs on in the telemetry settings.",
      "Leave recordOutputs on in the telemetry settings.",
    ),
    countingRules: aiSdkCountingRules,
    runsSteps: true,
  },
  {
    name: "Mastra",
    scope: /^@mastra\//,
    marks: ["mastra.span.type"],
    switches: content(
      "Leave hideInput off in tracingOptions, and export every type of span.",
      "Leave hideOutput off in tracingOptions, and export every type of span.",
    ),
    // Releases 0.x, which have this attribute, pass on the provider's counts.
    countingRules: ({ span, servedBy }) =>
      "mastra.span_id" in span.attributes &&
      CACHE_APART.test(servedBy) && { inputIncludesCache: false },
  },
  {
    name: "Pydantic AI",
    scope: /^pydantic-ai /,
    marks: ["model_request_parameters", "pydantic_ai.all_messages", "all_messages_events"],
    switches: content("Leave include_content on in InstrumentationSettings."),
    omitsEmptyCache: true,
    runningTotals: "all-but-first",
  },
  {
    name: "Google ADK",
    scope: /^gcp\.vertex\.agent /,
    marks: ["gcp.vertex.agent.event_id"],
    switches: content("Set ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true."),
    // Thoughts came into the output count together with the conventions' name for them.
    countingRules: (call) =>
      !("gen_ai.usage.reasoning.output_tokens" in call.span.attributes) &&
      !/^[2-9]/.test(call.span.scopeVersion ?? "") &&
      thoughtsApart(call),
  },
  {
    name: "Strands Agents",
    scope: /^strands[.-]/,
    marks: ["gen_ai.event.start_time"],
    switches: content("Strands records content as span events: keep those in the export."),
    countingRules: ({ servedBy }) =>
      CACHE_APART.test(servedBy) && { inputIncludesCache: undefined },
    runningTotals: "all",
  },
  {
    name: "Microsoft Agent Framework",
    scope: /^(?:agent_framework |(?:Experimental\.)?Microsoft\.Agents\.AI)/,
    marks: [
      "gen_ai.provider.name=microsoft.agent_framework",
      "agent_framework.function.invocation.duration",
    ],
    switches: content("Set ENABLE_SENSITIVE_DATA=true or, in .NET, EnableSensitiveData."),
  },
  {
    name: "Genkit",
    marks: ["genkit:name"],
    switches: content("Export the attributes genkit:input and genkit:output as they are."),
    countingRules: (call) =>
      CACHE_APART.test(call.servedBy) ? { inputIncludesCache: false } : thoughtsApart(call),
  },
  {
    name: "Langfuse SDK",
    scope: /^langfuse-sdk /,
    marks: ["langfuse.observation.type"],
    mayOmit: SEES_PART,
    switches: content(
      "Give each observation its input, and leave capture_input (captureInput) on.",
      "Give each observation its output, and leave capture_output (captureOutput) on.",
    ),
  },
  {
    name: "MLflow Tracing",
    scope: /^mlflow[. ]/,
    marks: ["mlflow.spanType"],
    mayOmit: SEES_PART,
    switches: content("Give each span its inputs.", "Give each span its outputs."),
    countingRules: ({ servedBy }) =>
      CACHE_APART.test(servedBy) && { inputIncludesCache: undefined },
  },
  {
    ...LANGSMITH,
    name: "LangSmith for LangChain",
    marks: ["langsmith.library=langchain-core", "langsmith.library=langchain-js"],
  },
  { ...LANGSMITH, name: "LangSmith SDK", marks: ["langsmith.run_type"], mayOmit: SEES_PART },
  {
    name: "OpenAI Agents SDK",
    marks: ["openai_agents.type"],
    switches: content(
      "Leave trace_include_sensitive_data on. With the Responses API the SDK exports no messages, so trace it with OpenInference.",
    ),
    blindSpots: ["With the Responses API, a model span names no model and holds no messages."],
  },
  {
    ...OPENINFERENCE,
    name: "OpenInference for the Claude Agent SDK",
    scope: /openinference.instrumentation.claude.agent.sdk /,
    countingRules: () => ({ inputIncludesCache: false }),
    blindSpots: ["Model calls have no spans: only the cost of a whole query is known."],
  },
  {
    ...OPENINFERENCE,
    name: "OpenInference for an agent framework",
    scope:
      /openinference.instrumentation.(?:langchain|openai.agents|llama.index|smolagents|crewai|google.adk|agno) /,
  },
  { ...OPENINFERENCE, name: "OpenInference", scope: /openinference/, mayOmit: SEES_PART },
  {
    ...OPENLLMETRY,
    name: "OpenLLMetry for LangChain.js",
    scope: /^@traceloop\/instrumentation-langchain /,
    flat: true,
    blindSpots: ["A tool's span is named after its class, so only its result can name the tool."],
  },
  {
    ...OPENLLMETRY,
    name: "OpenLLMetry",
    // In Python it shares its names with OpenTelemetry's own, whose releases are such as `2.1b0`.
    scope: /^@?traceloop[./]|^opentelemetry\.instrumentation\.\S+ 0\.\d\d\.\d+$/,
    marks: ["traceloop.span.kind", "traceloop.workflow.name"],
    hidesCalls: ({ scope }, responseId) =>
      scope === "@traceloop/instrumentation-openai" && isOfResponsesApi(responseId),
  },
  {
    name: "OpenTelemetry GenAI instrumentation",
    scope:
      /^opentelemetry\.(?:instrumentation|util\.genai|genai)\.|^@opentelemetry\/instrumentation-/,
    mayOmit: SEES_PART,
    switches: content(
      "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental. Without the second, set the first to true, and audit the exported logs with the traces.",
    ),
    countingRules: (call) => call.reasoning === undefined && thoughtsApart(call),
    miscounts: ({ scope, scopeVersion, attributes }) =>
      /google_genai 0\.[1-6]b/.test(`${scope} ${scopeVersion}`) &&
      /stream/.test(`${attributes[FUNCTION]}`)
        ? CHUNKS_ADDED
        : undefined,
  },
  {
    name: "Anthropic SDK",
    scope: /^com\.anthropic\.sdk\./,
    mayOmit: SEES_PART,
    switches: content("Set ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content."),
    blindSpots: ["The model calls of a batch, or of an agent that Anthropic hosts, have no spans."],
  },
  {
    name: "GitHub Copilot CLI",
    scope: /^github\.copilot /,
    switches: content("Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true."),
    tools: copilot.TOOLS,
    resultOf: (tool, content) => copilot.resultOf({ result: { content } }, tool),
  },
  {
    name: "Qwen Code",
    scope: /^qwen-code /,
    switches: content("Set telemetry.includeSensitiveSpanAttributes in Qwen Code's settings."),
    tools: qwen.TOOLS,
    resultOf: (tool, content) => qwen.resultOf({ name: tool, response: object(content) }, {}),
    isSideCall: ({ attributes }) => attributes[QWEN_CONTEXT] === "standalone",
    echoes: /^qwen-code\.tool_result_injected$/,
  },
  {
    name: "OpenLIT",
    scope: /^@?openlit[ ./]/,
    marks: ["telemetry.sdk.name=openlit"],
    mayOmit: SEES_PART,
    switches: content("Leave capture_message_content (captureMessageContent) on."),
    estimatesCost: true,
    countingRules: ({ servedBy }) =>
      CACHE_APART.test(servedBy) && { inputIncludesCache: undefined },
    hidesCalls: ({ attributes }, responseId) =>
      attributes[IS_STREAM] === true && isOfResponsesApi(responseId),
  },
  {
    name: "LiteLLM",
    scope: /^litellm /,
    mayOmit: SEES_PART,
    switches: content("Leave turn_off_message_logging off."),
  },
  {
    name: "MCP instrumentation",
    scope: /^(?:mcp-python-sdk|fastmcp|Experimental\.ModelContextProtocol) /,
    marks: ["mcp.method.name"],
    mayOmit: [...SEES_PART, "responses"],
    switches: content("Trace the agent too: an MCP span holds only the one call."),
  },
];

const BY_SCOPE = new Map<string, SpanProducer | null>();

const MARKS = PRODUCERS.flatMap((producer) =>
  (producer.marks ?? []).map((mark) => {
    const [key = mark, value] = mark.split("=");
    return { producer, key, value };
  }),
);

/** The attributes that tell producers, and their ways of counting tokens, apart. */
export const MARK_KEYS = [
  ...MARKS.map(({ key }) => key),
  FUNCTION,
  IS_STREAM,
  QWEN_CONTEXT,
  AI_SDK_4_MARK,
  AI_SDK_RELEASE,
];

const byMarks = (attributes: JsonObject) =>
  MARKS.find(({ key, value }) => (value ? attributes[key] === value : key in attributes))?.producer;

export function producerOf({ scope, scopeVersion, attributes }: SpanRecord | LogRecord) {
  const byScope = remembered(
    BY_SCOPE,
    `${name(scope)} ${name(scopeVersion) ?? ""}`,
    (release) => PRODUCERS.find((producer) => producer.scope?.test(release)) ?? null,
  );
  return byScope ?? byMarks(attributes);
}

const BY_NAME = new Map(PRODUCERS.map((producer) => [producer.name, producer]));

export const producerNamed = (known: string | undefined) => BY_NAME.get(known ?? "");
