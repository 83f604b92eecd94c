import type { Builder } from "../../builder/builder.ts";
import { finishOf } from "../../builder/providers.ts";
import type { Note } from "../../builder/sink.ts";
import { asId, count, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { groupBy } from "../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import {
  type MessageInfo,
  type MessagePart,
  messageOf,
  partOf,
  type SessionInfo,
  sessionOf,
} from "./message.ts";
import { MessageReader } from "./reader.ts";

// Up to release 1.1, the folder `storage` has a file for each session, each message and each part.

export interface StoredFile {
  session?: SessionInfo;
  message?: MessageInfo & { isMetered: boolean };
  part?: MessagePart & { message?: string };
}

const MISSING_FILES: LossFacts = {
  cause: "lost",
  detail: "the file of a session, a message or a part is missing",
  fix: "Audit the whole of OpenCode's folder `storage`.",
  tables: LOSABLE_TABLES,
};

export function isStored({ id, sessionID, time, version }: JsonObject): boolean {
  if (typeof id !== "string") return false;
  if (id.startsWith("ses_")) return time !== undefined && version !== undefined;
  return /^(?:msg|prt)_/.test(id) && String(sessionID).startsWith("ses_");
}

export function noteFile(record: JsonObject, out: Builder<StoredFile>): void {
  const id = String(record.id);
  const session = asId(record.sessionID) ?? id;
  if (id === session) out.note(session, id, { session: sessionOf(record) });
  else if (id.startsWith("prt_")) {
    out.note(session, id, { part: { ...partOf(record, out), message: asId(record.messageID) } });
  } else {
    const isMetered = Boolean(count(object(record.tokens).output));
    out.note(session, id, { message: { ...messageOf(record), isMetered } });
  }
}

/** Whether a message has the parts that it, or its last part, says it had. */
function isWhole(
  { role, finish, isMetered }: Required<StoredFile>["message"],
  parts: readonly MessagePart[],
) {
  const end = parts.findLast(({ type }) => type === "step-finish");
  if (!end) return role === "user" ? parts.length > 0 : !isMetered;
  return finishOf(end.finish ?? finish) !== "tools" || parts.some(({ call }) => call);
}

const byId = (a: { id?: string }, b: { id?: string }) => (String(a.id) < String(b.id) ? -1 : 1);

export function resolveFiles(notes: readonly Note<StoredFile>[], out: Builder<never>, id: string) {
  const info = notes.find(({ value }) => value.session)?.value.session;
  const messages = notes.flatMap((note) =>
    note.value.message ? { ...note.value.message, note } : [],
  );
  const parts = notes.flatMap((note) => (note.value.part ? { ...note.value.part, note } : []));
  if (messages.length + parts.length === 0) return;
  const reader = new MessageReader(info ?? sessionOf({ id }), out);
  const partsOf = groupBy(parts.sort(byId), ({ message }) => String(message));
  let isLacking = !info;
  for (const message of messages.sort(
    (a, b) => (a.created ?? 0) - (b.created ?? 0) || byId(a, b),
  )) {
    const own = partsOf.get(String(message.id)) ?? [];
    partsOf.delete(String(message.id));
    isLacking ||= !isWhole(message, own);
    out.cite(message.note);
    reader.read(message, own);
  }
  if (isLacking || partsOf.size > 0) out.session(id).lose(MISSING_FILES);
}
