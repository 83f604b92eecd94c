import type { Note } from "../../builder/sink.ts";
import { asId, name, object } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import type { Format } from "../format.ts";
import { TERMINUS } from "./agents.ts";
import { BULK, FIELDS } from "./fields.ts";
import { type AtifNote, isDocument, RELATED_TRAJECTORIES } from "./related.ts";
import { SCHEMES } from "./schemes.ts";
import { writeSessions } from "./sessions.ts";
import { readV1 } from "./v1.ts";
import { linkDocuments } from "./v1-links.ts";
import { readV2, type V2Row } from "./v2.ts";
import { gatherTrajectories } from "./v2-links.ts";

const isV1 = (record: JsonObject) => /^ATIF-v1\./i.test(name(record.schema_version) ?? "");

/** A file that has lost its first line is still known by its rows. */
const isV2 = ({ type, meta, trajectory_id, step, event }: JsonObject) =>
  type === "meta"
    ? /^ATIF-v2\./i.test(name(object(meta).schema_version) ?? "")
    : asId(trajectory_id) !== undefined &&
      ((type === "step" && isObject(step)) || (type === "event" && "event_id" in object(event)));

const isRow = (note: Note<AtifNote>): note is Note<V2Row> => !isDocument(note);

const byPlace = (a: Note<AtifNote>, b: Note<AtifNote>) =>
  Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line;

/**
 * The Agent Trajectory Interchange Format. Which session a trajectory belongs to can depend on
 * other files, so all of it is noted first.
 */
export const atif: Format<AtifNote> = {
  id: "atif",
  title: "ATIF trajectory",
  schemes: SCHEMES,
  producers: [TERMINUS],
  fields: FIELDS,
  bulk: BULK,
  recognises: (record) => isV1(record) || isV2(record),
  open(out) {
    const v1 = readV1(out);
    const v2 = readV2(out);
    return (record) => (isV1(record) || "steps" in record ? v1(record) : v2(record));
  },
  related: RELATED_TRAJECTORIES,
  resolve(grouped, out) {
    const notes = grouped.toSorted(byPlace);
    writeSessions(
      [...linkDocuments(notes.filter(isDocument)), ...gatherTrajectories(notes.filter(isRow), out)],
      out,
    );
  },
};
