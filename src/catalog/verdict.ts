import type { EvidenceId } from "../model/evidence.ts";

// The report page runs this module too, so it imports nothing that needs Node.

export const VERDICTS = ["answered", "unknown", "requires-interpretation"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Needs {
  all: EvidenceId[];
  /** One of these sets is enough. */
  anyOf: EvidenceId[][];
  /** These bar an answer only where the run shows that they would change it. */
  whereRecorded: EvidenceId[];
}

/** How one run stands towards one question. */
export interface Standing {
  /** The evidence whose gaps leave it unknown. */
  blockedBy: readonly EvidenceId[];
  /** Evidence outside `needs.all` that the answer could not do without. */
  leansOn: readonly EvidenceId[];
  /** Sets that it could not lose whole, such as a recorded cost with the tokens that price it. */
  leansOnOneOf?: readonly (readonly EvidenceId[])[];
}

/** Evidence to take as absent, and evidence to take as whole, whatever the log holds. */
export interface Switches {
  off: ReadonlySet<EvidenceId>;
  on: ReadonlySet<EvidenceId>;
}

export const AS_CAPTURED: Switches = { off: new Set(), on: new Set() };

export const neededEvidence = ({ all, anyOf, whereRecorded }: Needs): EvidenceId[] => [
  ...new Set([...all, ...anyOf.flat(), ...whereRecorded]),
];

/** The needed evidence that bars an answer, given which is lacking altogether. */
export function unmetNeeds(needs: Needs, lacks: (evidence: EvidenceId) => boolean): EvidenceId[] {
  if (needs.anyOf.length === 0) return needs.all.filter(lacks);
  const alternatives = needs.anyOf.map((set) => set.filter(lacks));
  const noneLeft = alternatives.every((lacking) => lacking.length > 0);
  return [...needs.all.filter(lacks), ...(noneLeft ? alternatives.flat() : [])];
}

/** The evidence that leaves a question unknown for a run, under some switches. */
export function blockers(needs: Needs, standing: Standing, { off, on }: Switches): EvidenceId[] {
  const whole = (evidence: EvidenceId) =>
    on.has(evidence) || !standing.blockedBy.includes(evidence);
  const supplied = needs.anyOf.some((set) => set.some((id) => on.has(id)) && set.every(whole));
  const stillBars = (evidence: EvidenceId) =>
    !supplied || needs.all.includes(evidence) || !needs.anyOf.flat().includes(evidence);
  const lostSets = standing.leansOnOneOf?.filter((set) => set.every((id) => off.has(id))) ?? [];
  return [
    ...new Set([
      ...lostSets.flat(),
      ...standing.blockedBy.filter((evidence) => !on.has(evidence) && stillBars(evidence)),
      ...standing.leansOn.filter((evidence) => off.has(evidence) && stillBars(evidence)),
      ...unmetNeeds(needs, (evidence) => off.has(evidence)),
    ]),
  ];
}

/** A log is answered when each of its runs is. */
export function verdictOf(
  question: { needs: Needs; interpret?: string },
  standings: Iterable<Standing>,
  switches = AS_CAPTURED,
): Verdict {
  for (const standing of standings) {
    if (blockers(question.needs, standing, switches).length > 0) return "unknown";
  }
  return question.interpret === undefined ? "answered" : "requires-interpretation";
}

/** The verdict on a log as it was captured, given what is missing for the question. */
export const verdictGiven = (
  question: Parameters<typeof verdictOf>[0],
  missing: readonly { evidence: EvidenceId }[],
): Verdict =>
  verdictOf(question, [{ blockedBy: missing.map(({ evidence }) => evidence), leansOn: [] }]);
