import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { MESSAGE, MESSAGE_BULK, TOTALS, TWIN, TWIN_BULK, USAGE } from "../fields.ts";
import type { Kept } from "./notes.ts";
import { BOOKKEEPING, CONVERSATION, opensFile, TranscriptReader } from "./reader.ts";
import { resolveRun } from "./resolve.ts";
import { CURRENT, EARLY } from "./schemes.ts";
import {
  folderSays,
  isMetaFile,
  isSavedOutput,
  readMeta,
  readSavedOutput,
  savedOutputs,
} from "./side-files.ts";

const LINE_FIELDS = [
  ...words(`
    type subtype uuid parentUuid logicalParentUuid timestamp sessionId agentId isSidechain
    version cwd isMeta isCompactSummary requestId requestRef requestSessionId costUSD
    isApiErrorMessage apiErrorStatus error.status permissionDecision.decision
    permissionDecision.source compactMetadata.trigger compactMetadata.preTokens
    compactMetadata.postTokens microcompactMetadata.preTokens
  `),
  ...under("message", MESSAGE),
  ...under("toolUseResult", TWIN),
];

const PROGRESS_FIELDS = [
  ...words(`
    parentToolUseID data.hookEvent data.agentId data.message.type data.message.uuid
    data.message.timestamp data.message.isMeta
  `),
  ...under("data.message.message", MESSAGE),
  ...under("data.message.toolUseResult", TWIN),
];

const BOOKKEEPING_FIELDS = [
  ...words(`
    id querySource base params.model hasUnknownModelCost startTime totalDuration leafUuid messageId
  `),
  ...under("modelUsage", TOTALS),
];

const SIDE_FILE_FIELDS = [
  ...words(`
    agentType toolUseId parentAgentId savedOutputDigest attachment.source attachment.sent.model
    attachment.came.stop_reason
  `),
  ...under("attachment.came.usage", USAGE),
];

function recognises(record: JsonObject, file: string): boolean {
  const { type, sessionId } = record;
  if (CONVERSATION.has(type)) {
    return "parentUuid" in record
      ? "uuid" in record || "sessionId" in record
      : "isSidechain" in record;
  }
  if (BOOKKEEPING.has(type)) return (record.leafUuid ?? record.messageId) !== undefined;
  if (type === "cost-state" || type === "api-request") return sessionId !== undefined;
  return "savedOutputDigest" in record || ("agentType" in record && isMetaFile(file));
}

/** The transcripts that Claude Code keeps of every session, with the files beside them. */
export const claudeCode: Format<Kept> = {
  id: "claude-code",
  title: "Claude Code transcript",
  schemes: [CURRENT, EARLY],
  kinds: ["type", "subtype"],
  fields: [...LINE_FIELDS, ...PROGRESS_FIELDS, ...BOOKKEEPING_FIELDS, ...SIDE_FILE_FIELDS],
  bulk: [
    ...under("message", MESSAGE_BULK),
    ...under("data.message.message", MESSAGE_BULK),
    ...under("toolUseResult", TWIN_BULK),
    ...under("data.message.toolUseResult", TWIN_BULK),
    "rendered[].content",
  ],
  decoder: savedOutputs,
  homes: [".claude/projects", ".config/claude/projects"],
  recognises,
  startsAfresh: opensFile,
  folderSays,
  open(out, options, file) {
    const source = { out, options, file };
    if (isMetaFile(file)) return (record) => readMeta(record, source);
    if (isSavedOutput(file)) return (record) => readSavedOutput(record, source);
    const reader = new TranscriptReader(source);
    return (record) => reader.read(record);
  },
  resolve: resolveRun,
};
