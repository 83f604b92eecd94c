import { object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { Scheme } from "../../model/scheme.ts";
import { inFields, inFieldsAfter, never, under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import { EventReader } from "./reader.ts";
import { TOOLS } from "./tools.ts";

const inData = inFieldsAfter("data.");
const inUsage = (...counts: string[]) => ({
  fields: under("data.usage", counts),
  fix: "Use a release of Copilot CLI that writes `session.usage_record`, as 1.0.102 does.",
});

const SCHEME: Scheme = {
  id: "copilot-cli",
  title: "GitHub Copilot CLI session",
  evidence: {
    prompt: inData("content"),
    "model-input": never("Copilot CLI does not save the tools that it offers the model."),
    "model-output": inData("content"),
    "model-name": inData("model", "usage.model"),
    "tool-name": inData("toolRequests[].name"),
    "tool-arguments": inData("toolRequests[].arguments"),
    "tool-result": inData("result.content", "error.message"),
    "tool-status": inData("success"),
    "exit-code": inData("shellExecution.exitCode"),
    "end-reason": inData("usage.finishReason"),
    "approval-decision": inData("result.kind"),
    "event-order": inFields("parentId"),
    timestamps: inFields("timestamp"),
    "turn-boundaries": inFields("type"),
    "capture-boundaries": inFields("id", "parentId"),
    "request-attempts": never("A request that was sent again shows only in ~/.copilot/logs."),
    "compaction-markers": inFields("type"),
    "shutdown-marker": inFields("type"),
    "session-id": inData("sessionId"),
    "call-result-link": inData("toolRequests[].toolCallId", "toolCallId"),
    "invocation-link": inData("toolRequests"),
    "turn-link": inFields("type"),
    "input-tokens": inUsage("inputTokens"),
    "output-tokens": inUsage("outputTokens"),
    "side-call-tokens": inData("compactionTokensUsed"),
    "cache-tokens": inUsage("cacheReadTokens", "cacheWriteTokens"),
    "reasoning-tokens": inUsage("reasoningTokens"),
    "parent-link": inFields("agentId", "data.parentToolCallId"),
    "spawn-link": inData("toolCallId", "parentToolCallId"),
    "child-sessions": inFields("agentId"),
    "edit-markers": inData("toolRequests[].name"),
    "edit-paths": inData("fileEdits[].path", "toolRequests[].arguments.path"),
    "edit-diffs": inData("toolRequests[].arguments"),
    "command-effects": never("`git diff` shows what Copilot CLI's commands changed."),
  },
  blindSpots: [
    "A request that failed and was sent again leaves no event.",
    "Earlier releases have input tokens only in the totals at shutdown, and no finish reason.",
    "Costs are list prices. GitHub bills a subscription in its own units.",
    "A call that a rule or a flag allows leaves no decision.",
  ],
};

const OWN_TYPE = /^(?:session\.start|assistant\.turn_start|tool\.execution_(?:start|complete))$/;

const recognises = (record: JsonObject) =>
  OWN_TYPE.test(String(record.type)) && "parentId" in record && "id" in record && "data" in record;

/** The `events.jsonl` of GitHub Copilot CLI. */
export const copilotCli: Format = {
  id: "copilot-cli",
  title: SCHEME.title,
  schemes: [SCHEME],
  producers: [{ name: "GitHub Copilot CLI", mayOmit: ["approvals"] }],
  usualProducer: "GitHub Copilot CLI",
  tools: TOOLS,
  fields: [
    ...words("type id parentId timestamp agentId"),
    ...under(
      "data",
      words(`sessionId copilotVersion context.cwd source isAutopilotContinuation delivery
        infoType kind usage model
        apiCallId outputTokens serverTools toolCallId parentToolCallId success
        shellExecution fileEdits result.kind error.code agentName cancelled errorType shutdownType modelMetrics
        compactionTokensUsed trigger preCompactionTokens postCompactionTokens
        preTruncationTokensInMessages toolRequests[].name toolRequests[].toolCallId`),
    ),
  ],
  bulk: under("data", words("content toolRequests[].arguments result.content error.message")),
  homes: [".copilot/session-state"],
  recognises,
  open(out) {
    let reader: EventReader | undefined;
    return (record) => {
      if (record.type === "session.start") reader = new EventReader(object(record.data), out);
      reader ??= new EventReader(undefined, out);
      reader.read(record);
    };
  },
};
