import { asId, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { remembered } from "../../model/collections.ts";
import type { Scheme } from "../../model/scheme.ts";
import { inFields, inFieldsAfter, never, under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import type { QwenNote } from "./notes.ts";
import { QwenReader } from "./reader.ts";
import { resolveRun } from "./resolve.ts";
import { TOOLS } from "./tools.ts";
import { exitOf } from "./usage.ts";

const inPart = inFieldsAfter("message.parts[].");
const inUsage = inFieldsAfter("usageMetadata.");
const inEvent = inFieldsAfter("systemPayload.uiEvent.");

const SCHEME: Scheme = {
  id: "qwen-code",
  title: "Qwen Code session",
  evidence: {
    prompt: inPart("text"),
    "model-input": never("Qwen Code saves neither its system prompt nor its tools."),
    "model-output": inPart("text"),
    "model-name": inFields("model"),
    "tool-name": inPart("functionCall.name"),
    "tool-arguments": inPart("functionCall.args"),
    "tool-result": inPart("functionResponse.response"),
    "tool-status": inFields("toolCallResult.status"),
    "exit-code": inFields("toolCallResult.resultDisplay.exitCode"),
    "end-reason": inFields("type"),
    "approval-decision": inEvent("decision"),
    "event-order": inFields("parentUuid"),
    timestamps: inFields("timestamp"),
    "turn-boundaries": inFields("type"),
    "capture-boundaries": inFields("uuid", "parentUuid"),
    "request-attempts": never("Qwen Code's HTTP client sends a request again without a record."),
    "compaction-markers": inFields("subtype"),
    "shutdown-marker": never("Keep Qwen Code's exit status: a session has no last record."),
    "session-id": inFields("sessionId"),
    "call-result-link": inPart("functionCall.id", "functionResponse.id"),
    "invocation-link": inPart("functionCall.id"),
    "turn-link": inFields("type"),
    "input-tokens": inUsage("promptTokenCount"),
    "output-tokens": inUsage("candidatesTokenCount"),
    "side-call-tokens": {
      fields: [...inEvent("input_token_count", "output_token_count").fields, "models"],
      fix: "Audit ~/.qwen/usage_record.jsonl with the chats, once Qwen Code has exited.",
    },
    "cache-tokens": inUsage("cachedContentTokenCount"),
    "reasoning-tokens": inUsage("thoughtsTokenCount"),
    "context-window": inFields("contextWindowSize"),
    "parent-link": inFields("agentId", "parentAgentId"),
    "spawn-link": inFields("toolUseId"),
    "child-sessions": {
      fields: ["agentId"],
      fix: "Audit the project's folder, which has `subagents` beside `chats`.",
    },
    "edit-markers": inPart("functionCall.name"),
    "edit-paths": inPart("functionCall.args.file_path"),
    "edit-diffs": inPart("functionCall.args.new_string", "functionCall.args.content"),
    "command-effects": never("`git diff` shows what Qwen Code's commands changed."),
  },
  blindSpots: [
    "In release 0.24 the HTTP client sends a failed request again up to three times, and only a fourth failure is recorded.",
    "Some requests, as to recall a memory, judge a command or suggest a prompt, are only in the totals of `usage_record.jsonl`. Without that file, tokens and cost are lower bounds.",
    "No finish reason is kept, so an answer cannot be told from a text that a limit cut short.",
    "Cache writes are not counted apart, so the cost is a lower bound where they have a rate of their own.",
    "Where the provider does not count reasoning, Qwen Code estimates it. Such a count is unknown.",
    "The agent that extracts memories has no transcript. It is a side call or, if it uses a tool, a subagent whose results are unknown.",
  ],
};

/** The file beside a subagent's transcript. */
const isMeta = (record: JsonObject) =>
  "parentSessionId" in record && "agentType" in record && "agentId" in record;

/** A line of `usage_record.jsonl`. */
const isExit = (record: JsonObject) =>
  "sessionId" in record && "models" in record && "startTime" in record && "project" in record;

const recognises = (record: JsonObject) =>
  isMeta(record) ||
  isExit(record) ||
  ("parentUuid" in record &&
    (Array.isArray(object(record.message).parts) || record.subtype === "ui_telemetry"));

/** The chat recordings of Qwen Code, with those of its subagents. */
export const qwenCode: Format<QwenNote> = {
  id: "qwen-code",
  title: SCHEME.title,
  schemes: [SCHEME],
  producers: [{ name: "Qwen Code", mayOmit: ["approvals"] }],
  usualProducer: "Qwen Code",
  tools: TOOLS,
  kinds: ["type", "subtype"],
  fields: [
    ...words(`uuid parentUuid sessionId timestamp type subtype cwd version model usageMetadata
      contextWindowSize forkedFrom agentId agentName agentRound agentType parentSessionId
      parentAgentId toolUseId models startTime project`),
    ...under("toolCallResult", words("callId status resultDisplay.exitCode")),
    ...under("systemPayload", words("info titleSource")),
    ...under(
      "message.parts[]",
      words("thought functionResponse.id functionResponse.name functionCall.id functionCall.name"),
    ),
  ],
  bulk: [
    "systemPayload.uiEvent",
    ...under("message.parts[]", words("text functionCall.args functionResponse.response")),
  ],
  homes: [".qwen"],
  childrenHaveOwnFiles: true,
  recognises,
  open(out) {
    const readers = new Map<string, QwenReader>();
    return (record) => {
      if (isExit(record)) {
        out.note(String(record.sessionId), `exit ${record.timestamp}`, exitOf(record));
        return;
      }
      const agent = asId(record.agentId);
      if (agent && isMeta(record)) {
        const [parent, spawnCall] = [asId(record.parentAgentId), asId(record.toolUseId)];
        out.note(String(record.parentSessionId), `meta ${agent}`, {
          kind: "meta",
          agent,
          parent,
          spawnCall,
        });
        return;
      }
      const open = () => new QwenReader(record, out);
      remembered(readers, `${record.sessionId} ${agent}`, open).read(record);
    };
  },
  resolve: resolveRun,
};
