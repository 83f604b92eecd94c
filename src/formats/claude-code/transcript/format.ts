import { object } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { DETAILS, MESSAGE, MESSAGE_BULK } from "../line.ts";
import { PRODUCERS } from "../producer.ts";
import { TOOLS } from "../tools.ts";
import type { TranscriptNote } from "./notes.ts";
import { BOOKKEEPING, CONVERSATION, opensFile, TranscriptReader } from "./reader.ts";
import { resolveRun } from "./resolve.ts";
import { CURRENT, EARLY } from "./schemes.ts";
import {
  isMetaFile,
  isSavedOutput,
  readMeta,
  readSavedOutput,
  savedOutputs,
} from "./side-files.ts";

/** A line of the conversation, as it stands alone or is relayed inside a `progress` line. */
const MESSAGE_LINE = [
  ...words(`
    type uuid timestamp isMeta isCompactSummary origin.kind requestId costUSD isApiErrorMessage
    apiErrorStatus permissionDecision.decision permissionDecision.source toolDenialKind
  `),
  ...under("message", MESSAGE),
  ...under("toolUseResult", DETAILS),
];
const MESSAGE_LINE_BULK = [...under("message", MESSAGE_BULK), "toolUseResult.stdout"];

const OTHER_FIELDS = [
  ...words(`
    subtype parentUuid logicalParentUuid sessionId agentId isSidechain version cwd requestRef
    requestSessionId forkedFrom.sessionId error.status microcompactMetadata.preTokens
    parentToolUseID data.hookEvent data.agentId id querySource base params.model modelUsage
    hasUnknownModelCost startTime totalDuration leafUuid messageId agentType toolUseId
    parentAgentId parentSessionId savedOutputDigest requestSetId responseGroupId
  `),
  ...under("compactMetadata", words("trigger preTokens postTokens")),
  ...under(
    "attachment",
    words("type commandMode origin.kind isMeta source sent.model came.stop_reason came.usage"),
  ),
];

const SUBTYPES = new Set<unknown>(
  words("api_error compact_boundary stop_hook_summary turn_duration"),
);

/** Other agents link their lines in the same way, but their messages are not those of the API. */
function recognises(record: JsonObject, file: string): boolean {
  const { type } = record;
  if (type === "user" || type === "assistant") {
    const { content, id } = object(record.message);
    return (content ?? id) !== undefined && ("parentUuid" in record || "isSidechain" in record);
  }
  if (type === "system") return "isSidechain" in record && SUBTYPES.has(record.subtype);
  if (CONVERSATION.has(type)) return "isSidechain" in record;
  if (BOOKKEEPING.has(type)) return (record.leafUuid ?? record.messageId) !== undefined;
  if (type === "cost-state" || type === "api-request") return record.sessionId !== undefined;
  if ("agentType" in record) return isMetaFile(file) && !("parentSessionId" in record);
  return "savedOutputDigest" in record;
}

/** The transcripts that Claude Code keeps of every session, with the files beside them. */
export const claudeCode: Format<TranscriptNote> = {
  id: "claude-code",
  title: "Claude Code transcript",
  schemes: [CURRENT, EARLY],
  ...PRODUCERS,
  tools: TOOLS,
  kinds: ["type", "subtype"],
  fields: [...MESSAGE_LINE, ...under("data.message", MESSAGE_LINE), ...OTHER_FIELDS],
  bulk: [
    ...MESSAGE_LINE_BULK,
    ...under("data.message", MESSAGE_LINE_BULK),
    ...words("rendered[].content attachment.prompt"),
  ],
  decoder: savedOutputs,
  homes: [".claude/projects", ".config/claude/projects"],
  recognises,
  startsAfresh: opensFile,
  open(out) {
    if (isMetaFile(out.file)) return (record) => readMeta(record, out);
    if (isSavedOutput(out.file)) return (record) => readSavedOutput(record, out);
    const reader = new TranscriptReader(out);
    return (record) => reader.read(record);
  },
  resolve: resolveRun,
};
