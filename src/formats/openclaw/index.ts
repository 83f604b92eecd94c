import { name, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import type { Scheme } from "../../model/scheme.ts";
import { inFields, never, under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import { pi } from "../pi/index.ts";
import { SCHEME as PI_SCHEME } from "../pi/scheme.ts";
import { OpenClawReader } from "./reader.ts";
import { coldEntryOf, IN_FILE, isCold, STORE } from "./store.ts";
import { findMark, TOOLS } from "./tools.ts";

const SCHEME: Scheme = {
  id: "openclaw",
  title: "OpenClaw session",
  evidence: {
    ...PI_SCHEME.evidence,
    "model-input": never("A transcript has neither the system prompt nor the tools."),
    "tool-status": inFields("message.isError", "message.details.status"),
    "exit-code": inFields("message.details.exitCode"),
    "approval-decision": never("A transcript does not say who allowed a command."),
    "request-attempts": never(
      "OpenClaw takes a request that it sends again out of the transcript.",
    ),
    "side-call-tokens": inFields("usage"),
    "reasoning-tokens": inFields("message.usage.reasoningTokens"),
    "shutdown-marker": never("Keep OpenClaw's exit status: a session has no last entry."),
    "command-effects": never("`git diff` shows what OpenClaw's commands changed."),
    "parent-link": inFields("message.details.childSessionKey"),
    "spawn-link": inFields("message.details.childSessionKey"),
    "child-sessions": {
      fields: ["id"],
      fix: "Audit all of ~/.openclaw/agents: each subagent has a session of its own.",
    },
  },
  blindSpots: [
    "A request that failed and was sent again may leave no entry.",
    "A model that a tool asks, or that describes an attachment, has no usage, so tokens are then lower bounds. One that a plugin asks leaves no sign.",
    "A subagent that cannot be tied to the call that started it is a run of its own, and its parent's totals are unknown.",
    "An exported trajectory has only the current branch of its session. Its counts are lower bounds if its runtime events show another.",
    "Secrets are shortened before they are stored, so arguments or a result that hold one cannot be compared.",
  ],
};

const ABSENT_ARCHIVE: LossFacts = {
  cause: "lost",
  detail: "a session was moved to an archive file that is not in the log",
  fix: "Audit all of ~/.openclaw/agents.",
  tables: LOSABLE_TABLES,
};

const OWN_ENTRY = /^(?:model-snapshot$|openclaw[.:])/;

const isExported = (record: JsonObject) => record.traceSchema === "openclaw-trajectory";

function recognises(record: JsonObject): boolean {
  if (isExported(record)) return record.source === "transcript";
  if (isCold(record)) return record.kind === "header";
  if (record.type === "custom") return OWN_ENTRY.test(name(record.customType) ?? "");
  if (record.type === "session") return record.__openclaw === true;
  const { provider, __openclaw: own } = object(record.message);
  return record.type === "message" && (own !== undefined || provider === "openclaw");
}

/** The entry that an exported event was made from. The other events repeat what the entries say. */
function entryOf(event: JsonObject): JsonObject | undefined {
  const data = object(event.data);
  if (event.source !== "transcript" || event.type === "tool.call") return undefined;
  const type = data.message ? "message" : name(event.type)?.replace(/^session\./, "");
  return { ...data, type, id: event.entryId, parentId: event.parentEntryId, timestamp: event.ts };
}

/** OpenClaw's transcripts: as JSON Lines, in its SQLite store and its archives, or in an exported trajectory. */
export const openClaw: Format<"named" | "read"> = {
  id: "openclaw",
  title: SCHEME.title,
  schemes: [SCHEME],
  producers: [{ name: "OpenClaw" }],
  usualProducer: "OpenClaw",
  tools: TOOLS,
  kinds: pi.kinds,
  fields: [
    ...pi.fields,
    ...words("__openclaw customType data traceSchema source sessionId entryId parentEntryId ts"),
    ...words("kind generation row.event_json"),
    IN_FILE,
    ...under("message", ["__openclaw", "customType"]),
  ],
  bulk: pi.bulk,
  decoder: STORE,
  homes: [".openclaw/agents"],
  recognises,
  open(out) {
    out.options = { ...out.options, findMark };
    let reader: OpenClawReader | undefined;
    return (record) => {
      if (record.type === "model.completed") reader?.attempted(object(object(record.data).usage));
      else if (record.type === "session.ended") reader?.checkAttempts();
      let entry: JsonObject | undefined = record;
      if (isExported(record)) entry = entryOf(record);
      else if (isCold(record)) entry = coldEntryOf(record);
      if (record[IN_FILE]) out.note(String(record.id), "named", "named");
      else if (record.kind === "header") out.note(String(record.sessionId), "read", "read");
      if (entry?.type === "session") reader = new OpenClawReader(entry, out);
      else if (entry) {
        reader ??= new OpenClawReader(entry === record ? undefined : { id: record.sessionId }, out);
        reader.read(entry);
      }
    };
  },
  resolve(archives, out, id) {
    if (archives.every(({ value }) => value === "named")) out.session(id).lose(ABSENT_ARCHIVE);
  },
};
