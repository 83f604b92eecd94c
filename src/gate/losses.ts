import type { Audit, MissingEvidence, QuestionResult } from "../audit/audit-schema.ts";
import { neededEvidence } from "../catalog/verdict.ts";
import { type Cause, RUN_CAUSES } from "../model/cell.ts";
import { groupBy, unique } from "../model/collections.ts";
import type { EvidenceId } from "../model/evidence.ts";
import { faultOf, shareOfRuns } from "./baseline.ts";
import type { Baseline, Share } from "./baseline-schema.ts";
import { exceeds } from "./chance.ts";
import { aboutGap, type Finding, failure } from "./finding.ts";

// The gate's rule: an answer that the baseline had and this log lacks fails, unless the log proves
// that the cause lies with the run and not with the telemetry.

export interface Comparison {
  baseline: Baseline;
  audit: Audit;
}

/** These are faults of the whole log, even where each run keeps its answers. */
const OF_WHOLE_LOG: readonly Cause[] = ["sampled", "doubled", "placeholder"];

/** A baseline of version 1 lists only these causes, so it may have had any other. */
const LISTED_IN_VERSION_1: readonly Cause[] = [
  ...(["never", "absent", "switched-off", "dropped", "undeclared", "redacted"] as const),
  ...(["capped", "empty", "placeholder", "ambiguous", "contradictory"] as const),
];

/** A question that the baseline was not asked, as from a newer catalog, never fails the gate. */
export const isGated = (id: string, baseline: Baseline | undefined): boolean =>
  !baseline || Object.hasOwn(baseline.questions, id);

/** Whether the baseline answered a question, for all of its runs or for some. */
const wasAnswered = (id: string, baseline: Baseline): boolean =>
  isGated(id, baseline) &&
  (baseline.questions[id] !== "unknown" || Object.hasOwn(baseline.shares ?? {}, id));

/** The questions that the baseline answered, and that may need some of this evidence. */
export const answersNeeding = ({ audit, baseline }: Comparison, evidence: readonly EvidenceId[]) =>
  audit.questions
    .filter(({ needs }) => neededEvidence(needs).some((id) => evidence.includes(id)))
    .map(({ id }) => id)
    .filter((id) => wasAnswered(id, baseline));

/** A mapping says where a log's fields are, but not when their writer leaves them out. */
export const hasKnownProducers = ({ log }: Audit): boolean =>
  log.schemes.every(({ id }) => id !== "mapping") &&
  (log.producers ?? []).every(({ known }) => known);

const isInBaseline = ({ evidence, cause }: MissingEvidence, baseline: Baseline) =>
  baseline.evidence[evidence]?.gaps?.includes(cause) ?? false;

/** Whether the log proves that a gap lies with the run. */
function liesWithRun(gap: MissingEvidence, { audit, baseline }: Comparison): boolean {
  const { cause, evidence, runs, lacking, of } = gap;
  if (RUN_CAUSES[cause] === "stop") {
    // What is missing from every run, or from every record, is no longer written.
    return !(runs > 1 && runs === audit.log.runs) && !(lacking > 2 && lacking === of);
  }
  if (RUN_CAUSES[cause] !== "limit") return false;
  const isShellEdit = evidence === "command-effects" && baseline.evidence[evidence]?.held !== "all";
  return isShellEdit || hasKnownProducers(audit) || isInBaseline(gap, baseline);
}

/** Whether the log's one run was stopped, which may be why it never came to write something. */
export function wasStopped(comparison: Comparison): boolean {
  const { audit, baseline } = comparison;
  const isStop = (gap: MissingEvidence) => gap.cause === "pending" && liesWithRun(gap, comparison);
  return (
    audit.log.runs === 1 &&
    audit.questions.some(({ id, missing }) => wasAnswered(id, baseline) && missing.some(isStop))
  );
}

/** Whether a gap is of a new kind, in evidence that the baseline had. */
function isNew(gap: MissingEvidence, baseline: Baseline): boolean {
  const before = baseline.evidence[gap.evidence];
  if (!before || before.held === "none") return false;
  if (before.held === "untried") return gap.cause === "never" || gap.cause === "switched-off";
  // A schema gets a gap for undeclared tools only once it guarantees the tool's name, which is a
  // gain.
  if (baseline.source === "schema" && gap.cause === "undeclared" && before.held !== "all")
    return false;
  if (baseline.version === 1 && !LISTED_IN_VERSION_1.includes(gap.cause)) return false;
  if (!before.faults || gap.fields.length === 0) return !isInBaseline(gap, baseline);
  // A field that a schema adds may be as loose as it likes.
  const declared = Object.values(baseline.declared ?? {}).flat();
  return !before.faults.includes(faultOf(gap)) && gap.fields.some((one) => declared.includes(one));
}

/** Fewer runs are answered, and more have faults, both by more than chance explains. */
const hasFallen = (then: Share, now: Share) =>
  exceeds([then.answered, then.runs], [now.answered, now.runs]) &&
  exceeds([now.faulty, now.runs], [then.faulty, then.runs]);

const shareText = ({ answered, runs }: Share) =>
  `${answered} of ${runs} (${Math.round((100 * answered) / runs)}%)`;

/**
 * Whether every question that only some runs answered was unknown only through the runs' own
 * causes.
 */
const isClean = ({ shares = {} }: Baseline) =>
  Object.values(shares).every(({ faulty }) => faulty === 0);

const isInMostRuns = ({ runs }: MissingEvidence, { audit, baseline }: Comparison) =>
  baseline.source === "schema" || 2 * runs > audit.log.runs;

/** The gaps by which a question has lost what the baseline had. */
function lossesOf({ id, missing }: QuestionResult, comparison: Comparison): MissingEvidence[] {
  const { baseline } = comparison;
  const faults = missing.filter(
    (gap) =>
      !liesWithRun(gap, comparison) && !(gap.cause === "sampled" && isInBaseline(gap, baseline)),
  );
  if (baseline.questions[id] !== "unknown") {
    // A question with two ways to an answer also lacks the way that it never had, which is no loss.
    const lost = faults.filter(({ evidence }) => baseline.evidence[evidence]?.held !== "none");
    return lost.length > 0 ? lost : faults;
  }
  if (isClean(baseline) && wasAnswered(id, baseline))
    return faults.filter((gap) => !isInBaseline(gap, baseline) || isInMostRuns(gap, comparison));
  // The question was unknown for some runs already, so a new fault in a few runs may be chance.
  return faults.filter((gap) => isNew(gap, baseline) && isInMostRuns(gap, comparison));
}

/** One finding for each piece of evidence and its fields, with the questions that it costs. */
export function findingsByGap(
  { audit, baseline }: Comparison,
  gapsFor: (question: QuestionResult) => MissingEvidence[],
  describe: (gap: MissingEvidence, questions: string[]) => Finding,
): Finding[] {
  const pairs = audit.questions
    .filter(({ id }) => isGated(id, baseline))
    .flatMap((question) => gapsFor(question).map((gap) => ({ id: question.id, gap })));
  const groups = groupBy(pairs, ({ gap }) => `${gap.evidence} ${gap.fields}`);
  return [...groups.values()].flatMap((own) =>
    own[0] ? describe(own[0].gap, unique(own.map(({ id }) => id))) : [],
  );
}

function fallenShare(question: QuestionResult, comparison: Comparison): Finding[] {
  const { id, missing } = question;
  const then = comparison.baseline.shares?.[id];
  const isFault = (gap: MissingEvidence) => !liesWithRun(gap, comparison);
  const now = shareOfRuns(question, isFault);
  if (!then || !hasFallen(then, now)) return [];
  const faults = missing.filter((gap) => isFault(gap) && gap.cause !== "sampled");
  // Gaps come with those of most runs first. The rarest that is enough to explain the fall is the
  // likeliest cause, as the baseline may have had the commonest all along.
  const added = now.faulty - (then.faulty * now.runs) / then.runs;
  const gap = faults.findLast(({ runs }) => runs >= added) ?? faults[0];
  if (!gap) return [];
  const message = `the runs that answer ${id} fell from ${shareText(then)} to ${shareText(now)}: ${gap.message}`;
  return [failure("share-fell", message, { ...aboutGap(gap), questions: [id] })];
}

/** What an audit has lost since a baseline. */
export function lossesSince(comparison: Comparison): Finding[] {
  const { audit, baseline } = comparison;
  const lost = findingsByGap(
    comparison,
    (question) => lossesOf(question, comparison),
    (gap, questions) => failure("evidence-lost", gap.message, { ...aboutGap(gap), questions }),
  );
  const fallen = audit.questions.flatMap((question) => fallenShare(question, comparison));
  const gaps = [
    ...audit.questions.flatMap(({ missing }) => missing),
    ...audit.evidence.flatMap((one) => one.gaps),
  ];
  const general = OF_WHOLE_LOG.flatMap((cause) => {
    const gap = gaps.find(
      (one) => one.cause === cause && (isClean(baseline) || isInMostRuns(one, comparison)),
    );
    const isOld = Object.values(baseline.evidence).some((one) => one?.gaps?.includes(cause));
    const isReported = lost.some(({ evidence }) => gap && evidence.includes(gap.evidence));
    return gap && !isOld && !isReported ? failure("evidence-lost", gap.message, aboutGap(gap)) : [];
  });
  return [...lost, ...fallen, ...general];
}
