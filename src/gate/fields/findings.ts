import { locatePath, type Mapping, pathsOf } from "../../mapping/mapping.ts";
import { suppliesOf } from "../../mapping/supply.ts";
import { groupBy, listed, unique } from "../../model/collections.ts";
import { aboutEvidence, EVIDENCE_IDS, type EvidenceId } from "../../model/evidence.ts";
import type { FormatBaseline } from "../baseline-schema.ts";
import { type Finding, failure, note, RESTORE } from "../finding.ts";
import { answersNeeding, type Comparison, hasKnownProducers, wasStopped } from "../losses.ts";
import { type FieldChange, goneFields, goneKinds } from "./changes.ts";
import { CALL_CONTENT, CONTENT, type EvidenceLayout, UNTYPED } from "./layout.ts";
import { isConstant, noLengths, showsLimit } from "./lengths.ts";
import { isUnder } from "./names.ts";
import type { FormatStats } from "./stats.ts";

// A log whose error flag is no longer written reads as a run with no failure, and its audit has no
// gap. Only its fields show such a loss. They also name the cause of a loss that the audit shows.

/** One format's fields, then and now, with the `losses` that the audit shows. */
interface FieldComparison extends Comparison {
  before: FormatBaseline;
  stats: FormatStats;
  layout: EvidenceLayout;
  losses: readonly Finding[];
}

const REMAP =
  "Write it as before, or put the new name in the mapping and run `answerable check --update`.";
const NO_CASE =
  "Write it as before. If this run just had no such case, gate one that has, or add a waiver. If the change is meant, run `answerable check --update`.";

function withRename(message: string, renamedTo: string | undefined) {
  return renamedTo ? `${message}; likely renamed to ${renamedTo}` : message;
}

function describe({ path, isBlank, renamedTo }: FieldChange, kinds: readonly string[]): string {
  const quoted = kinds.filter((kind) => kind !== UNTYPED).map((kind) => `"${kind}"`);
  const records = `${listed(quoted, 3)} records`.trim();
  return withRename(
    `${path} ${isBlank ? "is now blank in" : "has gone from"} ${records}`,
    renamedTo,
  );
}

const isAmount = (id: EvidenceId, { type }: FieldChange) =>
  type === "number" && aboutEvidence(id).dimension === "usage";

/** Whether the same records have another field for the same evidence. */
function hasStandIn(id: EvidenceId, change: FieldChange, { stats, layout }: FieldComparison) {
  // Cache reads and writes are the same evidence, but one cannot replace the other. Only a new
  // field can replace an amount.
  const mayStandIn = (other: string) =>
    !isUnder(change.path, other) &&
    !layout.typePaths.includes(other) &&
    (!isAmount(id, change) || change.replacements.includes(other));
  return [...(stats.kinds.get(change.kind)?.fields ?? [])].some(
    ([other, { filled }]) =>
      filled > 0 && mayStandIn(other) && layout.evidenceAt(other).includes(id),
  );
}

/**
 * Whether the log has records that should hold the evidence, such as a command for an exit code.
 */
function isCalledFor(id: EvidenceId, { audit }: Comparison): boolean {
  const result = audit.evidence.find((one) => one.id === id);
  return !["command", "edit"].includes(aboutEvidence(id).per) || Boolean(result?.applicable);
}

/** Whether a field may have taken evidence with it, though the audit shows no gap. */
function mayBeHidden(id: EvidenceId, change: FieldChange, comparison: FieldComparison): boolean {
  const { wasAlways, renamedTo, isClearRename } = change;
  if (isClearRename || (wasAlways && isAmount(id, change))) return true;
  // A run that was stopped may not have come to its first failure.
  if (!wasAlways && !renamedTo && wasStopped(comparison)) return false;
  // A mapping may read any missing field as a value. A built-in reader does so only for an error
  // flag or an exit code.
  if (comparison.layout.mapping) return true;
  return (id === "tool-status" || id === "exit-code") && !hasKnownProducers(comparison.audit);
}

function fieldFinding(changes: readonly FieldChange[], comparison: FieldComparison): Finding[] {
  const { layout, losses } = comparison;
  const first = changes.find(({ renamedTo }) => renamedTo) ?? changes[0];
  if (!first) return [];
  const { path, renamedTo } = first;
  const events = unique(changes.map(({ kind }) => kind));
  const place = { fields: [path], events, renamedTo };
  const held = layout.evidenceWithin(path).filter((id) => isCalledFor(id, comparison));
  const unsupplied = held.filter((id) => changes.some((one) => !hasStandIn(id, one, comparison)));
  // The new name is a key that nothing reads, which may be a loss too. Its advice would be to ignore it.
  const shown = losses.filter(
    ({ evidence, fix }) =>
      evidence.some((id) => unsupplied.includes(id)) || (renamedTo && fix?.includes(renamedTo)),
  );
  const isHidden = (id: EvidenceId) => changes.some((one) => mayBeHidden(id, one, comparison));
  const hidden = shown.length > 0 ? [] : unsupplied.filter(isHidden);
  const questions = unique([
    ...shown.flatMap((loss) => loss.questions),
    ...answersNeeding(comparison, hidden),
  ]);
  const message = describe(first, events);
  if (questions.length > 0) {
    const evidence = unique([...shown.flatMap((loss) => loss.evidence), ...hidden]);
    const plainFix = renamedTo || shown.length > 0 ? RESTORE : NO_CASE;
    const fix = layout.mapping && renamedTo ? REMAP : plainFix;
    const at = shown[0]?.at;
    return [failure("field-lost", message, { ...place, questions, evidence, fix, at })];
  }
  if (held.length === 0) return [];
  const details = { ...place, evidence: held };
  if (unsupplied.length > 0) {
    return first.wasAlways ? [note("field-gone", message, details)] : [];
  }
  const isNotable = layout.mapping || first.wasAlways || first.replacements.length > 0;
  const supplied = `${message}; other fields still supply ${listed(held)}`;
  return isNotable ? [note("field-gone", supplied, details)] : [];
}

function kindFindings(mapping: Mapping, comparison: FieldComparison): Finding[] {
  const { before, stats, layout } = comparison;
  const shared = new Set(Object.values(mapping.common));
  return goneKinds(before, stats, layout).flatMap(({ kind, rules, renamedTo }) => {
    // A stopped run may lack any kind of record, but it will have made a call.
    const isCall = rules.some((rule) => rule.kind === "toolCall" || rule.kind === "modelCall");
    if (!isCall && !renamedTo && wasStopped(comparison)) return [];
    const evidence = EVIDENCE_IDS.filter((id) =>
      suppliesOf(mapping, id).some(
        ({ rule, field }) =>
          rules.includes(rule) && (field ? !shared.has(field) : id !== "event-order"),
      ),
    );
    const questions = answersNeeding(comparison, evidence);
    if (questions.length === 0) return [];
    const [was, now] = [kind.split(" "), renamedTo?.split(" ")];
    const fields = layout.typePaths.filter((_, at) => was[at] && was[at] !== now?.[at]);
    const message = withRename(`no ${fields.join(" and ")} is "${kind}" any more`, renamedTo);
    const fix = renamedTo ? REMAP : NO_CASE;
    const details = { fields, events: [kind], renamedTo, questions, evidence, fix };
    return failure("field-lost", message, details);
  });
}

/** Text that a length limit now cuts with no mark, or that is now always the same. */
function textFindings(comparison: FieldComparison): Finding[] {
  const { before, stats, layout } = comparison;
  return unique([...before.uncapped, ...(before.varied ?? [])]).flatMap((path) => {
    const lengths = stats.lengths.get(path) ?? noLengths();
    const lost = (
      rule: Finding["rule"],
      change: string,
      among: readonly EvidenceId[],
      fix: string,
    ) => {
      const evidence = layout.evidenceAt(path).filter((id) => among.includes(id));
      const questions = answersNeeding(comparison, evidence);
      return questions.length > 0
        ? failure(rule, `${path} ${change}`, { fields: [path], evidence, questions, fix })
        : [];
    };
    if (before.uncapped.includes(path) && showsLimit(lengths)) {
      const change = `is now cut short: no value is longer than ${lengths.longest} characters`;
      return lost("length-capped", change, CONTENT, RESTORE);
    }
    if (!before.varied?.includes(path) || !isConstant(lengths)) return [];
    return lost(
      "field-lost",
      `now has the same value all ${lengths.count} times`,
      CALL_CONTENT,
      NO_CASE,
    );
  });
}

export function fieldFindings(comparison: FieldComparison): Finding[] {
  const { before, stats, layout } = comparison;
  const byPath = groupBy(goneFields(before, stats, layout), ({ path }) => path);
  return [
    ...(layout.mapping ? kindFindings(layout.mapping, comparison) : []),
    ...[...byPath.values()].flatMap((changes) => fieldFinding(changes, comparison)),
    ...textFindings(comparison),
  ];
}

/** Points a finding at the line of the mapping that names its field. */
export function inMapping(finding: Finding, mapping: Mapping): Finding {
  const mapped = [...pathsOf(mapping).keys()];
  const path = finding.fields
    .map((field) => mapped.find((own) => own === field || isUnder(own, field)))
    .find(Boolean);
  const place = path !== undefined && locatePath(mapping, path);
  return place ? { ...finding, at: { file: mapping.file, line: place.line } } : finding;
}
