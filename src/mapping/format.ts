import type { Format, Note } from "../formats/format.ts";
import { csvDecoder } from "../input/csv.ts";
import { type DoubtfulCells, resolveDoubts } from "./fit/doubtful-cells.ts";
import { choosers } from "./fit/lookouts.ts";
import { mismatchesOf } from "./fit/mismatches.ts";
import { RECORDS_FOR_SUGGESTIONS } from "./fit/witness.ts";
import { type Mapping, pathsOf } from "./mapping.ts";
import { parsePath, placesAt, wholeOf } from "./paths.ts";
import { type Mark, resolveMarks } from "./read/continuity.ts";
import { layoutOf } from "./read/layout.ts";
import { planOf } from "./read/plan.ts";
import { type Kept, Reader } from "./read/reader.ts";
import { schemeOf } from "./supply.ts";

const isMark = (note: Note<Kept>): note is Note<Mark> => "prints" in note.value;
const isDoubt = (note: Note<Kept>): note is Note<DoubtfulCells> => !isMark(note);

/** The scanner takes every item of a list, or none. */
const forScanner = (path: string) => path.replace(/\[\d+\]/g, "[]");

/** The paths that are read only as content. A test for any value at all needs no more of one. */
function bulkPaths({ type, common, rules }: Mapping): string[] {
  const layouts = [common, ...rules.map(({ fields }) => fields)].map(layoutOf);
  const slots = layouts.flatMap((layout) => layout.slots);
  const content = slots.flatMap(({ isContent, field }) => (isContent ? field.paths : []));
  const others = slots.flatMap(({ isContent, field }) => (isContent ? [] : field.paths));
  const compared = rules
    .flatMap(({ when }) => when)
    .flatMap(({ path, values }) => (values?.some((value) => value !== "*") ? path : []));
  const decoded = new Set([type, ...others, ...compared].map((path) => path?.text));
  return [...new Set(content.map(({ text }) => text))].filter((path) => !decoded.has(path));
}

/** The format that a mapping describes. */
export function formatOf(mapping: Mapping): Format<Kept> {
  const paths = [...pathsOf(mapping).keys()];
  const lists = mapping.rules.flatMap(({ each }) => each?.text ?? []);
  const unread = lists.filter((list) => !paths.some((path) => path.startsWith(list)));
  const fields = [...new Set([...paths, ...unread])];
  const signs = [...fields, ...lists].map(parsePath);
  const bulk = bulkPaths(mapping);
  const plan = planOf(mapping);
  // The key that a log has in the place of a silent or a choosing path may first show in any record.
  const seeksKeys = [...plan.lookouts.values()].some(
    ({ rule, silences }) =>
      silences.length > 0 || choosers(rule).some(({ text }) => text !== mapping.type?.text),
  );
  return {
    id: "mapping",
    title: mapping.title,
    schemes: [schemeOf(mapping)],
    fields: fields.filter((path) => !bulk.includes(path)).map(forScanner),
    bulk: bulk.map(forScanner),
    wholeRecords: seeksKeys ? Infinity : RECORDS_FOR_SUGGESTIONS,
    recipe: mapping,
    decoder: csvDecoder,
    recognises: (record) => signs.some((path) => placesAt(wholeOf(record), path).length),
    open(out, options, file) {
      const reader = new Reader(plan, out, options, file);
      return (record) => reader.read(record);
    },
    resolve(notes, out, _group, seen) {
      resolveMarks(notes.filter(isMark), out);
      resolveDoubts(notes.filter(isDoubt), out, seen);
    },
    warnings: (seen) => mismatchesOf(mapping, seen).warnings,
    losses: (seen) => mismatchesOf(mapping, seen).losses,
  };
}
