import { isDeepStrictEqual } from "node:util";
import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import type { EvidenceId } from "../../model/evidence.ts";
import { addTo } from "../../model/group-by.ts";
import type { Support } from "../baseline-schema.ts";
import type { Layout } from "../census/layout.ts";
import { isUnder } from "../census/names.ts";
import { isBlank } from "../census/walk.ts";
import { isNewGap, standingsOf, unique } from "../standing.ts";
import type { Occurrence, Sample } from "./sample.ts";
import type { Trial } from "./trials.ts";

/** Where a log has no failure, the fields that would show one change no answer, and still count. */
const SHOWS_FAILURE: readonly EvidenceId[] = ["tool-status", "exit-code", "request-attempts"];

/** Where a gap shows the loss anyway, a long list of its side effects is not worth keeping. */
const MOST_BESIDE_A_GAP = 5;

const UNKNOWN_TYPE = "answerable-unknown-type";

type Harm = Pick<Support, "evidence" | "silently">;

/** The verdict and the numbers. Lists and breakdowns are detail, which may lose a label. */
const outcomeOf = ({ verdict, answer, facts, atLeast, soFar }: QuestionResult) => [
  verdict,
  Object.entries(answer ?? facts ?? atLeast ?? {}).filter(
    ([, figure]) => typeof figure === "number",
  ),
  soFar,
];

/** What an audit has lost since the control: in gaps that a reader shows, and otherwise. */
function harmOf(control: Audit, trial: Audit | undefined): Harm | undefined {
  const before = standingsOf(control);
  const evidence: EvidenceId[] = [];
  const silently: string[] = [];
  for (const [index, was] of control.questions.entries()) {
    const now = trial?.questions[index];
    const shown = now?.missing.filter((gap) => isNewGap(gap, before)) ?? [];
    evidence.push(...shown.map((gap) => gap.evidence));
    const same = now && isDeepStrictEqual(outcomeOf(was), outcomeOf(now));
    const staysUnknown = was.verdict === "unknown" && now?.verdict === "unknown";
    if (shown.length === 0 && !same && !(staysUnknown && !was.atLeast)) silently.push(was.id);
  }
  if (evidence.length + silently.length === 0) return undefined;
  return { evidence: unique(evidence), silently: silently.length > 0 ? silently : undefined };
}

/** An item is in a group for each of its keys. */
function groupsOf<T>(items: readonly T[], keysOf: (item: T) => readonly string[]): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) addTo(groups, key, item);
  return [...groups.values()];
}

const pathsIn = (group: readonly Occurrence[]) => unique(group.map(({ slot: { path } }) => path));

function untriedFlags(path: string, layout: Layout, control: Audit): Harm | undefined {
  const evidence = layout.evidenceAt(path).filter((id) => SHOWS_FAILURE.includes(id));
  const silently = control.questions
    .filter(({ exercised, verdict }) => !exercised && verdict !== "unknown")
    .filter(({ needs }) =>
      [...needs.all, ...needs.whereRecorded].some((id) => evidence.includes(id)),
    )
    .map(({ id }) => id);
  return silently.length > 0 ? { evidence, silently } : undefined;
}

/**
 * Finds what the answers rest on by experiment: it audits the sample again without each field, each
 * set of fields that may stand in for each other, and each kind of record.
 */
export function findSupports(sample: Sample, layout: Layout, trial: Trial): Support[] {
  const control = trial([]);
  if (!control) return [];
  const supports: Support[] = [];
  const harmWithout = (group: readonly Occurrence[], replacement?: string) =>
    harmOf(control, trial(group, replacement));
  const keep = (group: readonly Occurrence[], harm: Harm | undefined, event?: string) => {
    if (!harm) return;
    const fields = pathsIn(group);
    const declared = fields.flatMap((path) =>
      layout.tellsKind(path) ? [] : layout.evidenceAt(path),
    );
    const isNoise = harm.evidence.length > 0 && (harm.silently?.length ?? 0) > MOST_BESIDE_A_GAP;
    const evidence = unique([...harm.evidence, ...declared]);
    supports.push({ fields, event, evidence, silently: isNoise ? undefined : harm.silently });
  };

  const filled = sample.occurrences.filter((occurrence) => !isBlank(occurrence));
  const holders = new Set(filled.map(({ slot: { holder } }) => holder.replace(/\[\]$/, "")));
  const harmless = new Set<string>();

  for (const group of groupsOf(filled, ({ slot: { path } }) => [path])) {
    const path = group[0]?.slot.path ?? "";
    const harm = harmWithout(group);
    keep(group, harm ?? (layout.mapping && untriedFlags(path, layout, control)));
    if (!harm) harmless.add(path);
    const kinds = groupsOf(group, ({ kind }) => [kind]);
    const mayHideInOneKind = harm && (layout.mapping || harm.evidence.length === 0);
    if (!mayHideInOneKind || kinds.length < 2 || holders.has(path) || layout.tellsKind(path))
      continue;
    for (const ofKind of kinds) {
      const own = harmWithout(ofKind);
      if (own?.evidence.length === 0) keep(ofKind, own, ofKind[0]?.kind);
    }
  }

  const spare = filled.filter(({ slot: { path } }) => harmless.has(path) && !holders.has(path));
  const standIns = groupsOf(spare, ({ key, slot: { path } }) => [
    `.${key}`,
    ...layout.evidenceAt(path),
  ]);
  for (const group of new Map(standIns.map((all) => [pathsIn(all).sort().join(), all])).values()) {
    const paths = pathsIn(group);
    const nested = paths.some((path) => paths.some((other) => isUnder(path, other)));
    if (paths.length > 1 && !nested) keep(group, harmWithout(group));
  }

  const types = filled.filter(({ slot: { path } }) => layout.tellsKind(path));
  for (const group of groupsOf(types, ({ kind, slot: { path } }) => [`${kind}\0${path}`])) {
    keep(group, harmWithout(group, UNKNOWN_TYPE), group[0]?.kind);
  }
  return supports;
}
