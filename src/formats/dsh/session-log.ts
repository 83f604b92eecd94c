import { dirname } from "node:path";
import { array, asId, count, name, object, time } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { under, words } from "../declare.ts";
import type { Format } from "../format.ts";
import type { DshNote, SessionHeader } from "./events.ts";
import { METER_FIELDS, METER_RECORD, readMeterRecord } from "./meter-record.ts";
import { DATA_BULK, DATA_FIELDS, DETAILS, eventReader, PACKED } from "./read/details.ts";
import { TOOLS } from "./read/tools.ts";
import { lateForkIn } from "./replay/history.ts";
import { resolve } from "./replay/resolve.ts";
import { DSH, SESSION_LOG } from "./schemes.ts";

const isHeader = (record: JsonObject) =>
  record.type === "session" &&
  (typeof record.createdAt === "number" || record.delegationDepth !== undefined);

/** A scrubbed log has placeholders for ids. Numbered ones still tell a folder's sessions apart. */
function sessionId(value: unknown, file: string): string | undefined {
  const id = asId(value);
  if (!id?.startsWith("{{")) return id;
  return /\d/.test(id) ? `${dirname(file)}/${id}` : undefined;
}

function readHeader(record: JsonObject, file: string): SessionHeader {
  const origin = name(record.origin);
  return {
    kind: "session",
    version: count(record.version) ?? 0,
    createdAt: time(record.createdAt),
    cwd: name(record.cwd),
    parent: sessionId(record.parentSession, file),
    isSubagent: origin ? origin === "subagent" : Number(record.delegationDepth) > 0 || undefined,
    agent: name(record.agentPreset),
    seedLength: count(record.seedLength),
    isSeeded: record.isSeeded === true,
  };
}

export const dsh: Format<DshNote> = {
  id: "dsh",
  title: SESSION_LOG.title,
  schemes: [SESSION_LOG],
  producers: [DSH],
  tools: TOOLS,
  fields: [
    ...words(`type seq seq0 time time0 surfaceOp data.dt version id createdAt cwd parentSession
      origin delegationDepth agentPreset seedLength isSeeded`),
    ...under("data", [...DATA_FIELDS, ...METER_FIELDS]),
  ],
  bulk: under("data", DATA_BULK),
  childrenHaveOwnFiles: true,
  homes: [".dsh/sessions"],
  recognises: (record) => isHeader(record) || (DETAILS.has(record.type) && isObject(record.data)),
  startsAfresh: ({ type, id }) => type === "session" && sessionId(id, "") !== undefined,

  open(out) {
    const { file } = out;
    const read = eventReader(out);
    let session: (SessionHeader & { id: string }) | undefined;
    let nextSeq = 0;
    /** Sessions with no id are numbered, from the start of the file or the last one that had one. */
    let stem = file;
    let nameless = 0;
    let firstTime: number | undefined;

    const begin = (record: JsonObject, began?: number) => {
      const header = readHeader(record, file);
      let id = sessionId(record.id, file);
      if (id !== undefined) stem = `${file} after ${id}`;
      else {
        id = nameless++ === 0 ? stem : `${stem}#${nameless}`;
        // Unlike the name of its file, the time that it began is the same in a copy.
        const since = began ?? (asId(record.id) ? undefined : header.createdAt);
        if (since) id = `session of ${since}`;
        header.anonymous = true;
        if (asId(record.id) === undefined) header.piece = true;
      }
      // The records above it, which had no header, may be this fork's own.
      if ((header.isSeeded || header.seedLength) && out.sink.line > 1) out.saw(lateForkIn(file));
      out.note(id, `session:${header.version}`, header);
      nextSeq = 0;
      firstTime = undefined;
      return { ...header, id };
    };

    return (record) => {
      if (record.type === "session") {
        session = begin(record);
        return;
      }
      session ??= begin({}, time(record.time ?? record.time0));
      if (record.type === METER_RECORD) {
        const reading = readMeterRecord(record);
        out.note(session.id, `reading:${reading.after}`, reading);
        return;
      }
      const packed = PACKED.has(record.type);
      const seq = count(record.seq ?? record.seq0);
      const when = time(record.time ?? record.time0);
      if (seq === 0) {
        // A second event 0 that is no copy of the first begins a session with no header.
        if (when !== (firstTime ?? when)) session = begin({}, when);
        firstTime = when;
      }
      const place = {
        version: session.version,
        seq: seq ?? nextSeq,
        length: packed ? array(object(record.data).dt).length + 1 : undefined,
        unnumbered: seq === undefined,
        time: when,
      };
      nextSeq = place.seq + (place.length ?? 1);
      read(record, place, session);
    };
  },
  resolve,
};
