import type { Log } from "../ingest/log.ts";
import { DIMENSION_IDS, EVIDENCE_IDS } from "../model/evidence.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import type { Audit } from "./audit-schema.ts";
import type { Period } from "./choose-runs.ts";
import { unreadFiles } from "./file-summary.ts";

// An audit of nothing would look like a clean one, so each of these is an error with a next step.

/** `name` is what the user calls the log, and `from` the format that they named. */
export function refuseEmptyLog(log: Log, name: string, from: string | undefined): void {
  if (log.records > 0) return;
  if (log.files.size === 0) {
    throw new UserError(`${name}: there is no log in it; run your agent first, or name another`);
  }
  const advice =
    from === undefined
      ? `${name}: no record that any format recognises; for a home-grown log, draft a mapping with \`answerable map LOG -o mapping.yaml\`, and give it as --from`
      : `${name}: no record that ${from} recognises; check --from`;
  const isExplained = log.files.size > 0 && [...log.files.values()].every(({ unread }) => unread);
  throw new UserError([...unreadFiles(log), ...(isExplained ? [] : [advice])].join(". "));
}

/** Each field in `--without` must be one that some record had, or that the log's format reads. */
export function refuseUnknownFields(log: Log): void {
  for (const path of log.options.withoutFields) {
    if ([...log.files.values()].some(({ droppedFields }) => droppedFields.includes(path))) continue;
    const formats = [...log.formatsFound().keys()];
    const fields = formats.flatMap((format) => [...format.fields, ...(format.bulk ?? [])]);
    if (fields.includes(path)) continue;
    const known = [...EVIDENCE_IDS, ...DIMENSION_IDS, ...fields];
    const next = didYouMean(path, known, "`answerable questions --evidence` lists the evidence");
    throw new UserError(`--without ${path}: no such evidence, dimension or field; ${next}`);
  }
}

export function refuseNoRuns({ log, warnings }: Audit, { since, until }: Period): void {
  if (log.runs > 0) return;
  if (since ?? until) throw new UserError("no run began in that period; widen --since and --until");
  throw new UserError(
    warnings[0] ??
      "the log holds no event of an agent; check that it is the right one, or draft a mapping with `answerable map`",
  );
}
