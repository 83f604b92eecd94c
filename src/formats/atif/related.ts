import { normalize, resolve } from "node:path";
import { groupBy, unique } from "../../model/collections.ts";
import type { Note, Relation } from "../format.ts";
import type { V1Document } from "./v1.ts";
import { placesOf } from "./v1-links.ts";
import type { V2Row } from "./v2.ts";

export type AtifNote = V1Document | V2Row;

/** A group has this id or path, or points at it. */
interface NameUse {
  group: string;
  name: string;
  owns: boolean;
}

type UsedNames = Record<"owned" | "wanted", (string | undefined)[]>;

/** On a cluster each process has another working folder, so a relative path must match as it is. */
const spellings = (path: string) => [normalize(path), resolve(path)];

function namesInDocument(document: V1Document, file: string): UsedNames {
  const { id, index, trajectory, references, continuedIn } = document;
  const paths = [continuedIn, ...references.map(({ path }) => path)];
  return {
    // A path leads to a file's first document, and a document with no id is named after its file.
    owned: [id, trajectory.run, ...(index === 0 || !(id ?? trajectory.run) ? spellings(file) : [])],
    wanted: [
      ...references.map((reference) => reference.id ?? reference.run),
      ...paths.flatMap((path) => (path ? placesOf(file, path).flatMap(spellings) : [])),
    ],
  };
}

const namesInRow = ({ trajectory, run, header, step, action }: V2Row): UsedNames => ({
  owned: [trajectory, run],
  wanted: [
    header?.parent,
    ...(header?.children ?? []),
    ...[action, ...(step?.actions ?? [])].map((one) => one?.child),
  ],
});

export const isDocument = (note: Note<AtifNote>): note is Note<V1Document> =>
  "signatures" in note.value;

/** Trajectories are related if they share an id, or if one points at the other. */
export const RELATED_TRAJECTORIES: Relation<AtifNote, NameUse> = {
  candidatesOf(notes, group) {
    const used = notes.map(({ value, file }) =>
      "signatures" in value ? namesInDocument(value, file) : namesInRow(value),
    );
    const owned = new Set(used.flatMap((names) => names.owned));
    return unique([...owned, ...used.flatMap((names) => names.wanted)]).flatMap((name) =>
      name ? { candidate: { group, name, owns: owned.has(name) }, buckets: [name] } : [],
    );
  },
  sets: (uses) =>
    [...groupBy(uses, ({ name }) => name).values()]
      .filter((same) => same.some(({ owns }) => owns))
      .map((same) => same.map(({ group }) => group)),
};
