import { object, objects } from "../../builder/values.ts";
import { remembered } from "../../model/collections.ts";
import type { Scheme } from "../../model/scheme.ts";
import { inFields, inFieldsAfter, never, under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import { messageOf, partOf, sessionOf } from "./message.ts";
import { MessageReader } from "./reader.ts";
import { isStored, noteFile, resolveFiles, type StoredFile } from "./storage.ts";
import { STORE } from "./store.ts";
import { TOOLS } from "./tools.ts";

const inMessage = inFieldsAfter("messages[].info.");
const inPart = inFieldsAfter("messages[].parts[].");

const SCHEME: Scheme = {
  id: "opencode",
  title: "OpenCode session",
  evidence: {
    prompt: inPart("text"),
    "model-input": never("OpenCode saves neither its system prompt nor its tools."),
    "model-output": inPart("text"),
    "model-name": inMessage("modelID"),
    "tool-name": inPart("tool"),
    "tool-arguments": inPart("state.input"),
    "tool-result": inPart("state.output", "state.error"),
    "tool-status": inPart("state.status"),
    "exit-code": inPart("state.metadata.exit"),
    "end-reason": inMessage("finish", "error.name"),
    "approval-decision": never("OpenCode does not save who allowed a call."),
    "event-order": inMessage("id"),
    timestamps: inMessage("time.created", "time.completed"),
    "turn-boundaries": inMessage("role", "finish"),
    "capture-boundaries": inFields("info.tokens.output", "messages[].info.parentID"),
    "request-attempts": never("A request that was sent again shows only in OpenCode's log folder."),
    "compaction-markers": inFields(
      "messages[].info.summary",
      "messages[].parts[].state.time.compacted",
    ),
    "shutdown-marker": never("Keep OpenCode's exit status: a session has no last record."),
    "session-id": inFields("info.id"),
    "call-result-link": inPart("callID"),
    "invocation-link": inPart("type"),
    "turn-link": inMessage("role"),
    "input-tokens": inPart("tokens.input"),
    "output-tokens": inPart("tokens.output"),
    "side-call-tokens": {
      ...inPart("tokens"),
      fix: "OpenCode keeps no usage for a title. Take the run's total from the provider or a gateway.",
    },
    "cache-tokens": inPart("tokens.cache.read", "tokens.cache.write"),
    "reasoning-tokens": inPart("tokens.reasoning"),
    cost: inPart("cost"),
    "parent-link": inFields("info.parentID"),
    "spawn-link": inPart("state.metadata.sessionId"),
    "child-sessions": {
      fields: ["info.id"],
      fix: "Audit opencode.db itself, or export each subagent's session too.",
    },
    "edit-markers": inPart("tool"),
    "edit-paths": inPart("state.input.filePath"),
    "edit-diffs": inPart("state.input.newString", "state.input.content"),
    "command-effects": never("`git diff` shows what OpenCode's commands changed."),
  },
  blindSpots: [
    "A request that writes a title has no usage, so a run's tokens and cost are lower bounds.",
    "A request that failed and was sent again leaves no message.",
    "Costs are OpenCode's own estimate, and are unknown where the list price differs.",
    "In the folder `storage` of releases up to 1.1, the lost file of one call among several leaves no sign.",
  ],
};

const OF_SESSION = words("id parentID directory version agent time tokens");
const OF_MESSAGE = words("id parentID role time modelID providerID finish error summary");
const OF_PART = words(`id type synthetic tool callID reason tokens cost state.status state.time
  state.metadata`);
const CONTENT = words("text prompt state.input state.output state.error");

/** OpenCode's SQLite store, its earlier folder `storage`, and what `opencode export` prints. */
export const openCode: Format<StoredFile> = {
  id: "opencode",
  title: SCHEME.title,
  schemes: [SCHEME],
  producers: [{ name: "OpenCode" }],
  usualProducer: "OpenCode",
  tools: TOOLS,
  kinds: ["messages[].info.role"],
  fields: [
    ...under("info", OF_SESSION),
    ...under("messages[].info", OF_MESSAGE),
    ...under("messages[].parts[]", OF_PART),
    ...new Set([...OF_SESSION, ...OF_MESSAGE, ...OF_PART, "sessionID", "messageID"]),
  ],
  bulk: [...under("messages[].parts[]", CONTENT), ...CONTENT],
  decoder: STORE,
  homes: [".local/share/opencode/opencode.db", ".local/share/opencode/storage"],
  recognises: (record) =>
    isStored(record) ||
    (Array.isArray(record.messages) && String(object(record.info).id).startsWith("ses_")),
  open(out) {
    const readers = new Map<unknown, MessageReader>();
    return (record) => {
      if (isStored(record)) return noteFile(record, out);
      const info = object(record.info);
      const reader = remembered(readers, info.id, () => new MessageReader(sessionOf(info), out));
      for (const message of objects(record.messages)) {
        out.cite(message);
        const parts = objects(message.parts).map((part) => partOf(part, out));
        reader.read(messageOf(object(message.info)), parts);
      }
      reader.checkTotal(object(info.tokens).output);
    };
  },
  resolve: resolveFiles,
};
