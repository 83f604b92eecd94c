import type { FieldName } from "../mapping/file/event-schemas.ts";
import type { Mapping, Rule } from "../mapping/mapping.ts";
import { pathsOfSupply, type Supply, suppliesOf } from "../mapping/supply.ts";
import { unique } from "../model/collections.ts";
import type { BuiltInEvidence } from "../model/evidence.ts";
import { EVIDENCE_IDS, type EvidenceId } from "../model/evidence.ts";
import type { FieldProblem } from "./look-up.ts";
import type { SchemaRule } from "./schema-rule.ts";

/** Fields that only some of the questions about a piece of evidence need, such as the size of a result. */
export const RELATED_FIELDS: Partial<Record<EvidenceId, { names: FieldName[]; holds: string }>> = {
  "approval-decision": { names: ["decidedBy"], holds: "who or what made each decision" },
  "request-attempts": { names: ["retried"], holds: "whether a failed request was sent again" },
  "cache-tokens": { names: ["cacheWrite"], holds: "the tokens written to the cache" },
  "tool-result": { names: ["resultSize"], holds: "the size of each result" },
  timestamps: { names: ["endTime", "duration"], holds: "when each call and turn ended" },
  "input-tokens": { names: ["cacheRead", "cacheWrite"], holds: "the cached input tokens" },
  "output-tokens": { names: ["reasoning"], holds: "the reasoning tokens" },
};

export interface EventProblem extends FieldProblem {
  event: SchemaRule;
  /** The field's name in the mapping language. */
  name?: FieldName;
}

/** How well a schema supports one piece of evidence. */
interface EvidenceSupport {
  /** In the schema's own spelling. */
  fields: string[];
  /** Whether the schema has any place for it. */
  declared: boolean;
  /** No answer may rest on it: none of its fields is guaranteed, or its events may go unrecognised. */
  unusable: boolean;
  problems: EventProblem[];
  /** The problems of its related fields. */
  ofRelated: EventProblem[];
  /** Event types with no field for it, where another of their kind has one. */
  lackedBy: SchemaRule[];
}

/** Requests that fail have no response to describe. */
function statusFor({ rule }: SchemaRule, name: FieldName) {
  if (rule.kind !== "modelCall" || name === "status") return undefined;
  return name === "retried" ? "error" : "ok";
}

function supportFor(
  mapping: Mapping,
  events: readonly SchemaRule[],
  id: EvidenceId,
): EvidenceSupport {
  const problemsOf = (event: SchemaRule, name: FieldName | undefined): EventProblem[] =>
    (name ? event.problemsOf(name, statusFor(event, name)) : []).map((problem) => ({
      ...problem,
      event,
      name,
    }));
  const supplies = suppliesOf(mapping, id).flatMap((supply: Supply) => {
    const event = events.find(({ rule }) => rule === supply.rule);
    if (!event) return [];
    // A field that all events share, such as the time, is not lost when one event type is.
    const shared = !supply.name || supply.field === mapping.common[supply.name];
    const inAllEvents = shared && (supply.name !== undefined || id === "event-order");
    const ofEvent = inAllEvents ? [] : event.problems.map((problem) => ({ ...problem, event }));
    const declared = supply.name ? event.declares(supply.name) : event.exists;
    return [{ supply, declared, ofEvent, ofField: problemsOf(event, supply.name) }];
  });
  const present = supplies.filter(({ declared }) => declared);
  const isMetered = ({ fields }: Rule) => Boolean(fields.input ?? fields.output);
  // Beside responses with usage, a model call with none is a request or a failure.
  const isAlike = (one: Rule, other: Rule) =>
    one.kind === other.kind && (one.kind !== "modelCall" || isMetered(one) || !isMetered(other));
  const lackedBy = events.filter(
    ({ rule, exists }) =>
      exists &&
      !supplies.some(({ supply }) => supply.rule === rule) &&
      present.some(({ supply }) => isAlike(rule, supply.rule)),
  );
  const isGuaranteed = present.some(({ ofField }) => ofField.length === 0);
  return {
    fields: unique(supplies.flatMap(({ supply }) => pathsOfSupply(supply))),
    declared: present.length > 0,
    unusable:
      supplies.length > 0 && (!isGuaranteed || supplies.some(({ ofEvent }) => ofEvent.length > 0)),
    problems: supplies.flatMap(({ ofEvent, ofField }) => [...ofEvent, ...ofField]),
    lackedBy,
    ofRelated: events.flatMap(
      (event) => RELATED_FIELDS[id]?.names.flatMap((name) => problemsOf(event, name)) ?? [],
    ),
  };
}

export type SupportTable = Record<BuiltInEvidence, EvidenceSupport>;

export function supportTable(mapping: Mapping, events: readonly SchemaRule[]): SupportTable {
  const support = Object.fromEntries(
    EVIDENCE_IDS.map((id) => [id, supportFor(mapping, events, id)]),
  ) as SupportTable;
  // A subagent whose events name no session leaves no trace of itself.
  const [{ problems }, children] = [support["session-id"], support["child-sessions"]];
  if (problems.length > 0 && children.declared) {
    support["child-sessions"] = {
      ...children,
      unusable: true,
      problems: [...children.problems, ...problems],
    };
  }
  return support;
}
