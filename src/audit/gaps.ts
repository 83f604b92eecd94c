import { formatNumber, plural } from "../catalog/says.ts";
import { MOST_CITATIONS, withHint } from "../evidence/ledger.ts";
import type { Gap } from "../evidence/unknown.ts";
import { CAUSES } from "../model/cell.ts";
import { aboutEvidence, BEYOND_ANY_CAPTURE, type EvidenceId } from "../model/evidence.ts";
import { fieldsOf } from "../model/scheme.ts";
import type { MissingEvidence } from "./audit-schema.ts";
import { NO_CAPTURE_COULD, remedyFor, wordRemedy } from "./remedies.ts";
import { gapsOf, type RunResult } from "./run-result.ts";

/** What an audit, of a log or of a schema, says of the evidence that no capture could hold. */
export const UNCAPTURABLE = {
  message: `no log can hold ${aboutEvidence(BEYOND_ANY_CAPTURE).holds}`,
  fix: wordRemedy(NO_CAPTURE_COULD),
};

/**
 * For these causes the hints are certain, such as the tools that are not declared. Other hints are
 * guesses.
 */
const NAMING = new Set<Gap["cause"]>(["undeclared", "unpriced", "unexplained"]);

function messageOf(gap: Gap, of: number | null): string {
  const { evidence, scheme, cause, detail, lacking, hints } = gap;
  const { holds, per } = aboutEvidence(evidence);
  if (evidence === BEYOND_ANY_CAPTURE) return UNCAPTURABLE.message;
  if (cause === "switched-off") return `${evidence} is switched off for this audit`;
  if (cause === "never" && !detail) return `${scheme.title} does not record ${holds}`;
  if (cause === "unvouched" && !detail) {
    const { name, known } = scheme.producer ?? {};
    const who = known
      ? `${name} does not always record`
      : "the producer is not known, and nothing shows that it records";
    return `${who} ${holds}`;
  }
  const named =
    hints.length > 0
      ? ` (${NAMING.has(cause) ? "" : "likely "}${[...hints].sort().slice(0, 4).join(", ")}${hints.length > 4 ? ", …" : ""})`
      : "";
  const why = `${detail ?? CAUSES[cause].says}${named}`;
  // Only the first few damaged lines of a file are kept, so their count here would be too low.
  if (of === null)
    return lacking > 1 && cause !== "damaged" ? `${why} (${formatNumber(lacking)} times)` : why;
  const fields = fieldsOf(scheme, evidence).slice(0, 2).join(", ");
  const what =
    CAUSES[cause].reason === "never-recorded" || !fields ? evidence : `${evidence} (${fields})`;
  return `${formatNumber(lacking)} of ${plural(of, per)} ${lacking === 1 ? "lacks" : "lack"} ${what}: ${why}`;
}

/** What a format has no place for is harder to mend than what it merely lacks, so it comes later. */
const isNever = ({ cause }: Gap) => Number(cause === "never");

const kindOf = ({ scheme, evidence, cause }: Gap) => `${scheme.id} ${evidence} ${cause}`;

/** A gap with a key that is equal for the gaps that a report groups together. */
export interface KeyedGap extends Gap {
  key: string;
}

function keyed(gap: Gap): KeyedGap {
  const { scheme, evidence, cause, detail, kind } = gap;
  return {
    key: `${scheme.id}\0${evidence}\0${cause}\0${detail}\0${kind}\0${scheme.producer?.name}`,
    ...gap,
  };
}

/** Like a sampler, a file that was left out spoils the totals, and no answer about one run. */
export const unseenGap = (files: readonly string[], scheme: Gap["scheme"]): KeyedGap =>
  keyed({
    evidence: "capture-boundaries",
    scheme,
    cause: "sampled",
    detail: "a file that may hold more runs could not be read",
    fix: "Make the file readable, as the warning about it says, or leave it out.",
    setting: undefined,
    kind: "loss",
    lacking: files.length,
    at: files.slice(0, MOST_CITATIONS).map((file) => ({ file, line: 1 })),
    hints: [],
  });

export type GapsAt = (indexes: readonly number[]) => readonly KeyedGap[];

/** Makes the function that looks up a run's gaps by their indexes. */
export function gapFinder(result: RunResult): GapsAt {
  const gaps = gapsOf(result).map(keyed);
  return (indexes) => indexes.map((index) => gaps[index] as KeyedGap);
}

/** Like gaps of many runs, added up. */
export class GapTotals {
  readonly #totals = new Map<string, KeyedGap & { runs: number }>();

  add(gaps: readonly KeyedGap[]): void {
    for (const gap of gaps) {
      const total = this.#totals.get(gap.key);
      if (!total) {
        this.#totals.set(gap.key, { ...gap, at: [...gap.at], runs: 1 });
        continue;
      }
      total.runs++;
      total.lacking += gap.lacking;
      if (total.at.length < MOST_CITATIONS && gap.at[0]) total.at.push(gap.at[0]);
      if (gap.hints.length > 0) total.hints = gap.hints.reduce(withHint, total.hints);
    }
  }

  /** The gaps for a report, those of most runs first. */
  describe(applicable: (evidence: EvidenceId) => number): MissingEvidence[] {
    const totals = [...this.#totals.values()].sort(
      (a, b) =>
        b.runs - a.runs ||
        isNever(a) - isNever(b) ||
        b.lacking - a.lacking ||
        (a.key < b.key ? -1 : 1),
    );
    // Evidence that is lacking altogether may show both in cells and as a whole table.
    const inCells = new Set(totals.filter(({ kind }) => kind !== "loss").map(kindOf));
    const distinct = totals.filter(
      (gap) => gap.kind !== "loss" || gap.detail || !inCells.has(kindOf(gap)),
    );
    return distinct.map((gap) => {
      const { evidence, scheme, cause, lacking, runs } = gap;
      // Scores leave out what is pending, so it is not among the applicable records.
      const records = applicable(evidence) + (cause === "pending" ? lacking : 0);
      const of = gap.kind === "loss" ? null : Math.max(lacking, records);
      const remedy = remedyFor(gap);
      return {
        evidence,
        dimension: aboutEvidence(evidence).dimension,
        reason: CAUSES[cause].reason,
        cause,
        detail: gap.detail,
        accident: CAUSES[cause].accident,
        scheme: scheme.id,
        fields: [...fieldsOf(scheme, evidence)],
        lacking,
        of,
        runs,
        message: messageOf(gap, of),
        fix: wordRemedy(remedy),
        fixCode: remedy.code,
        hints: [...gap.hints].sort(),
        citations: gap.at,
      };
    });
  }
}
