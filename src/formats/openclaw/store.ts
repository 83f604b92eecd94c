import { asId, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { jsonIn, type SqlQuery, sqliteDecoder } from "../../input/sqlite.ts";

/** A result names its subagent by a key, and only the store knows which session that is. */
function nameChild(entry: JsonObject | undefined, query: SqlQuery): void {
  const outer = object(object(entry?.message).details);
  const details = object(object(outer.result).details ?? outer);
  const key = asId(details.childSessionKey);
  if (!key) return;
  const [child, ...later] = query(
    "select session_id from session_windows where session_key = ?",
    key,
  );
  if (child && later.length === 0) Object.assign(details, { childSessionId: child.session_id });
}

/** A long entry is compressed. If that data is damaged, what comes out is no whole JSON. */
async function unpacked(bytes: Uint8Array): Promise<Buffer> {
  const { Unzstd } = await import("../../input/stream/zstd.ts");
  const pieces: Uint8Array[] = [];
  const stage = new Unzstd({ write: (piece) => void pieces.push(piece), stop() {} }, "an entry");
  await stage.write(bytes);
  await stage.stop({ final: true });
  return Buffer.concat(pieces);
}

/** A record of the archive of a session that has long been idle. */
export const isCold = (record: JsonObject): boolean =>
  typeof record.kind === "string" && ("row" in record || "generation" in record);

/** Its other records are indexes. An entry that is damaged has no type, which is taken for a loss. */
export function coldEntryOf({ kind, sessionId, row }: JsonObject): JsonObject | undefined {
  if (kind === "header") return { type: "session", id: sessionId };
  return kind === "event" ? object(jsonIn(object(row).event_json)) : undefined;
}

/** Marks the header that stands for a session whose archive is a file of its own. */
export const IN_FILE = "__inFile";

/** The tables of sessions that were reset or deleted, and of those that have long been idle. */
const ARCHIVES = ["session_transcript_archives", "session_transcript_cold_archives"];

/** Each entry with its session's id. One that is damaged is `undefined`. */
async function* entriesIn(query: SqlQuery): AsyncGenerator<[unknown, JsonObject | undefined]> {
  for (const row of query("select * from transcript_events order by session_id, seq")) {
    const { event_json: text, event_zstd: packed } = row;
    yield [row.session_id, jsonIn(packed instanceof Uint8Array ? await unpacked(packed) : text)];
  }
  for (const table of ARCHIVES) {
    if ([...query("select 1 from sqlite_master where name = ?", table)].length === 0) continue;
    for (const row of query(`select * from ${table}`)) {
      const bytes = row.archive_blob;
      if (!(bytes instanceof Uint8Array)) {
        yield [row.session_id, { type: "session", [IN_FILE]: true }];
        continue;
      }
      const text = row.encoding === "identity" ? Buffer.from(bytes) : await unpacked(bytes);
      for (const line of text.toString().trimEnd().split("\n")) {
        const record = jsonIn(line);
        if (!record || !isCold(record)) yield [row.session_id, record];
        else if (record.kind === "event") yield [row.session_id, coldEntryOf(record)];
      }
    }
  }
}

/** Gives each session's entries as a file has them. */
export const STORE = sqliteDecoder({
  name: /^openclaw-agent\.sqlite$/,
  schema: "CREATE TABLE session_nodes",
  async *records(query) {
    let session: unknown;
    for await (const [id, entry] of entriesIn(query)) {
      nameChild(entry, query);
      const header = entry?.type === "session" ? entry : undefined;
      if (id !== session) yield { type: "session", ...header, id, __openclaw: true };
      if (id === session || !header) yield entry;
      session = id;
    }
  },
});
