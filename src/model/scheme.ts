import { type EvidenceId, isLabel } from "./evidence.ts";

export type Support =
  /** Recorded in these fields. `fix` says how to get it where a log lacks it. */
  | { fields: readonly string[]; fix?: string }
  /** The scheme has no place for it, or, if `unvouched`, nothing shows that the producer uses it. */
  | { never: true; unvouched?: true; fix?: string }
  /** The producer has no such thing (no subagents, say), so nothing is missing. */
  | { notApplicable: string };

/** What one way of logging can and cannot record. */
export interface Scheme {
  id: string;
  title: string;
  /** Evidence that is left out is never recorded. */
  evidence: Partial<Record<EvidenceId, Support>>;
  /** What it is known to leave out or get wrong, a sentence each. */
  blindSpots: readonly string[];
  /** The producer that this copy of the scheme describes. One that is not known may have no name. */
  producer?: { name: string; known: boolean };
}

export function neverRecords(scheme: Scheme, evidence: EvidenceId): boolean {
  const support = scheme.evidence[evidence];
  // Any log has a place for a label.
  return support === undefined ? !isLabel(evidence) : "never" in support;
}

export function fieldsOf(scheme: Scheme, evidence: EvidenceId): readonly string[] {
  const support = scheme.evidence[evidence];
  return support && "fields" in support ? support.fields : [];
}

/** A program that writes logs, whose source or real output has been checked. */
export interface Producer {
  /** As reports show it, and as a reader names it in `SessionFacts.producer`. */
  name: string;
  /** What it records, where that differs from its scheme. */
  evidence?: Scheme["evidence"];
  /** Its own setting that turns on each piece of evidence, as a sentence of advice. */
  switches?: Partial<Record<EvidenceId, string>>;
  /** Kinds of event that it does not always record, so that finding none proves nothing. */
  mayOmit?: readonly EventKind[];
  blindSpots?: readonly string[];
}

/** The kinds of event whose count needs something to vouch for it, with the evidence of each. */
export const EVENT_KINDS = {
  calls: "tool-name",
  responses: "input-tokens",
  subagents: "parent-link",
  compactions: "compaction-markers",
  approvals: "approval-decision",
  failedRequests: "request-attempts",
} as const satisfies Record<string, EvidenceId>;

export type EventKind = keyof typeof EVENT_KINDS;
