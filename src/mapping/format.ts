import type { Format } from "../formats/format.ts";
import { csvDecoder } from "../input/csv.ts";
import { mismatchesOf } from "./fit/mismatches.ts";
import { RECORDS_FOR_SUGGESTIONS } from "./fit/witness.ts";
import { type Mapping, pathsOf } from "./mapping.ts";
import { parsePath, placesAt } from "./paths.ts";
import { type Mark, resolveMarks } from "./read/continuity.ts";
import { planOf } from "./read/plan.ts";
import { Reader } from "./read/reader.ts";
import { schemeOf } from "./supply.ts";

/** The format that a mapping describes. */
export function formatOf(mapping: Mapping): Format<Mark> {
  const paths = [...pathsOf(mapping).keys()];
  const lists = mapping.rules.flatMap(({ each }) => each?.text ?? []);
  const unread = lists.filter((list) => !paths.some((path) => path.startsWith(list)));
  const fields = [...new Set([...paths, ...unread])];
  const signs = [...fields, ...lists].map(parsePath);
  const plan = planOf(mapping);
  // The key that a log has in the place of a silent path may first show in any record.
  const hasSilences = [...plan.lookouts.values()].some(({ silences }) => silences.length > 0);
  return {
    id: "mapping",
    title: mapping.title,
    schemes: [schemeOf(mapping)],
    fields: fields.map((path) => path.replace(/\[\d+\]/g, "[]")),
    wholeRecords: hasSilences ? Infinity : RECORDS_FOR_SUGGESTIONS,
    decoder: csvDecoder,
    recognises: (record) => signs.some((path) => placesAt({ record, bindings: [] }, path).length),
    open(out, options, file) {
      const reader = new Reader(plan, out, options, file);
      return (record) => reader.read(record);
    },
    resolve: resolveMarks,
    warnings: (seen) => mismatchesOf(mapping, seen).warnings,
    losses: (seen) => mismatchesOf(mapping, seen).losses,
  };
}
