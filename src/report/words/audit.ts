import type {
  Audit,
  EvidenceResult,
  Fix,
  MissingEvidence,
  QuestionResult,
  RunVerdicts,
} from "../../audit/audit-schema.ts";
import { meanAnswered } from "../../audit/scores.ts";
import { isCore } from "../../catalog/question.ts";
import { formatNumber, plural } from "../../catalog/says.ts";
import type { Verdict } from "../../catalog/verdict.ts";
import { listed, unique } from "../../model/collections.ts";
import { type Dimension, type EvidenceId, LABEL_PREFIX } from "../../model/evidence.ts";

// What several reports say of an audit, and in which words.

export const VERDICT_NAMES: Record<Verdict, string> = {
  answered: "answered",
  unknown: "unknown",
  "requires-interpretation": "for a person to judge",
};

const MOST_FORMATS = 2;
const MOST_PRODUCERS = 4;

/** Of a mixed folder, the producers that wrote most runs. */
function describeMixture({ schemes, producers = [] }: Audit["log"]): string {
  const names = producers.toSorted((a, b) => b.runs - a.runs).flatMap(({ name }) => name || []);
  const from = names.length > 0 ? `, from ${listed(names, MOST_PRODUCERS)}` : "";
  return plural(schemes.length, "format") + from;
}

/** What was read, in a line. */
export function describeLog({ log }: Pick<Audit, "log">): string {
  const range = (versions: string[]) => unique([versions[0], versions.at(-1)]).join(" to ");
  const withRange = (name: string, versions: string[]) =>
    versions.length > 0 ? `${name} (${range(versions)})` : name;
  const titles = log.schemes.map(({ title }) => title).join();
  // An agent's own format already names it.
  const producers = (log.producers ?? [])
    .filter(({ name, known }) => !known || !titles.includes(name))
    .map(({ name, known, versions }) =>
      known ? withRange(name, versions) : `a producer that is not known${name && ` (${name})`}`,
    );
  const schemes = log.schemes.map(({ title, versions }) =>
    withRange(title, producers.length > 0 ? [] : versions),
  );
  const from = producers.length > 0 ? ` from ${producers.join(", ")}` : "";
  if (log.records === 0) return `${schemes.join(", ")} · no log, so verdicts have no figures`;
  const skipped = log.skippedFiles > 0 ? `, ${plural(log.skippedFiles, "file")} skipped` : "";
  const copied = log.copiedFiles ? `, ${plural(log.copiedFiles, "copied file")} passed over` : "";
  const records = plural(log.records, "record");
  // A run's files may hold other runs too.
  const read = log.run ? `in ${plural(log.files, "file")} with ${records}` : `${records} read`;
  return [
    schemes.length > MOST_FORMATS ? describeMixture(log) : schemes.join(", ") + from,
    `${log.run ? `run ${log.run}` : plural(log.runs, "run")}, ${plural(log.sessions, "session")}`,
    `${read}, ${formatNumber(log.damaged)} damaged${skipped}${copied}`,
  ].join(" · ");
}

/** The types of record that the reader does not know, with their counts, the commonest first. */
export const unknownTypes = (log: Audit["log"]): [type: string, count: number][] =>
  Object.entries(log.unknownTypes).sort(([, a], [, b]) => b - a);

/** What follows the number of questions with a verdict. */
export function countedAs(verdict: Verdict, { log }: Audit): string {
  if (log.runs <= 1 || verdict === "requires-interpretation") return VERDICT_NAMES[verdict];
  return verdict === "answered" ? "answered for every run" : "unknown for at least one";
}

/** A mean number of questions. It is never rounded up to a whole number, which might be all of them. */
export function meanText(mean: number): string {
  const scale = mean < 1 ? 100 : 10;
  return String(Math.min(Math.round(mean * scale), (Math.floor(mean) + 1) * scale - 1) / scale);
}

const MOST_FIXES = 3;

/** Any real folder has a bad run, which leaves a question unknown, so many runs lead with a mean. */
export function headline({
  log,
  verdicts,
  questions,
}: {
  log: Pick<Audit["log"], "records" | "runs">;
  verdicts: Audit["verdicts"];
  questions: readonly Pick<QuestionResult, "interpret" | "runs">[];
}): string {
  const asked = plural(questions.length, "question");
  if (log.records === 0) return `This scheme would answer ${verdicts.answered} of ${asked}`;
  if (log.runs <= 1) return `This log answers ${verdicts.answered} of ${asked}`;
  return `The average run answers ${meanText(meanAnswered(questions))} of ${asked}`;
}

/** The fixes that would earn most, leaving out those that repeat part of a better one. */
export function bestFixes({ fixes }: Pick<Audit, "fixes">): Fix[] {
  const chosen: Fix[] = [];
  for (const fix of fixes) {
    const taken = chosen.flatMap(({ evidence }) => evidence);
    if (!fix.evidence.some((id) => taken.includes(id))) chosen.push(fix);
  }
  return chosen.slice(0, MOST_FIXES).sort((a, b) => b.verdicts - a.verdicts);
}

/** How many more questions a run would answer, on average. */
export const gainOf = ({ verdicts }: Fix, { log }: { log: Pick<Audit["log"], "runs"> }): number =>
  Number((verdicts / Math.max(1, log.runs)).toPrecision(2));

/** What to add to the questions that a fix earns, if it does not earn them for every run. */
export const reachOf = ({ verdicts, earns }: Fix, runs: number): string =>
  verdicts < earns.length * runs ? ", for some runs" : "";

export const scoreText = ({ dimensions }: Audit, id: Dimension): string =>
  String(dimensions[id].score ?? "–");

/** The places that an answer comes from. An unknown, or a count of none, has none to show. */
export const sourcesOf = ({ verdict, exercised, citations }: QuestionResult) =>
  verdict !== "unknown" && exercised ? citations : [];

/** The questions that lead a report: the core ones, or else the first few. */
export function keyQuestions({ questions }: Audit): Audit["questions"] {
  const core = questions.filter(isCore);
  return core.length > 0 ? core : questions.slice(0, 5);
}

/** The distinct pieces of evidence that some gaps are in. */
export const evidenceIn = (gaps: readonly MissingEvidence[]): EvidenceId[] => [
  ...new Set(gaps.map(({ evidence }) => evidence)),
];

export const unknownQuestions = ({ verdicts }: RunVerdicts): string[] =>
  Object.keys(verdicts).filter((id) => verdicts[id] === "unknown");

/** The message of a label's gap counts runs already. */
export const gapText = ({ runs, message, evidence }: MissingEvidence, allRuns: number): string =>
  allRuns > 1 && !evidence.startsWith(LABEL_PREFIX)
    ? `${plural(runs, "run")}: ${message}`
    : message;

/** The share of records that have it, rounded so that 0% means none and 100% means all. */
export function share(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  return `${percent % 100 === 0 ? percent : Math.min(99, Math.max(1, Math.round(percent)))}%`;
}

/** The share of runs for which a question is not unknown. A schema has no runs: it is all or none. */
export const shareOf = ({ runs, verdict }: QuestionResult): number =>
  runs.total > 0 ? runs.answered / runs.total : Number(verdict !== "unknown");

const BAR_WIDTH = 8;

/** A share from 0 to 1 as a bar, which is empty only for none and full only for all. */
export function textBar(part: number): string {
  const [least, most] = [Math.ceil(part), BAR_WIDTH - Math.ceil(1 - part)];
  const filled = Math.min(most, Math.max(least, Math.round(part * BAR_WIDTH)));
  return "█".repeat(filled).padEnd(BAR_WIDTH, "░");
}

export const coverageText = ({ usable, applicable }: EvidenceResult): string =>
  applicable === 0 ? "–" : share(usable, applicable);

/** How a question stands towards one piece of evidence. */
export const NEED_NAMES = {
  needs: "needed",
  lacks: "needed, and lacking",
  may: "needed only in some cases",
};

export type Need = keyof typeof NEED_NAMES;

export const producerName = (format: string, version: string | undefined): string =>
  version === undefined ? format : `${format}, version ${version}`;

/** A change in a share is less likely to be chance if there are many runs on both sides of it. */
export const weightOfChange = (size: number, a: { runs: number }, b: { runs: number }): number =>
  Math.abs(size) / Math.sqrt(1 / a.runs + 1 / b.runs);
