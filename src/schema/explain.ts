import type { MissingEvidence } from "../audit/audit-schema.ts";
import { UNCAPTURABLE } from "../audit/gaps.ts";
import { DECLARE_TOOLS, remedyFor, wordRemedy } from "../audit/remedies.ts";
import type { Gap } from "../evidence/unknown.ts";
import { homeOf } from "../mapping/supply.ts";
import { CAUSES, type Cause } from "../model/cell.ts";
import { aboutEvidence, BEYOND_ANY_CAPTURE, type EvidenceId, isLabel } from "../model/evidence.ts";
import type { Position } from "../model/facts.ts";
import { schemaGap, switchedOff, type Wording } from "./audit-without-log.ts";
import { type EventProblem, RELATED_FIELDS, type SupportTable } from "./evidence-support.ts";
import type { SchemaRule } from "./schema-rule.ts";

const MOST_NAMED = 3;

const OPEN_ENDED = {
  message: "nothing marks the end of each call and turn",
  fix: "Record an event when each ends.",
};

const UNDESCRIBED = { message: "nothing says which tools edit files" };

/** A simulated call with no tool's name hides that nothing describes the tools either. */
export function withUndescribedTools(gaps: MissingEvidence[]): MissingEvidence[] {
  const ofEdits = gaps.filter(({ evidence }) => evidence === "edit-markers");
  const isHidden = ofEdits.every(({ cause }) => cause !== "undeclared" && cause !== "switched-off");
  if (!ofEdits[0] || !isHidden) return gaps;
  const words = { ...UNDESCRIBED, cause: "undeclared", fix: DECLARE_TOOLS } as const;
  return [...gaps, schemaGap("edit-markers", words, { at: ofEdits[0].citations })];
}

/** For causes whose usual wording only makes sense for a log. */
const SCHEMA_WORDING: Partial<Record<Cause, Partial<Wording>>> = {
  undeclared: UNDESCRIBED,
  capped: {
    message: "the mapping says that it is cut short",
    fix: "Lift the limit, and take maxLength out of the mapping.",
  },
  pending: OPEN_ENDED,
  interrupted: OPEN_ENDED,
};

function wordsFor(problem: EventProblem, events: readonly string[], holds: string): Wording {
  const { why, path, value, name, defaulted, level, sharedTag } = problem;
  const named = events.length > MOST_NAMED ? `${events.length} event types` : events.join(", ");
  const where = named ? ` in ${named}` : "";
  const says = (cause: Cause, message: string, fix: string) => ({ cause, message, fix });
  // Listed in a definition that event types share, it would be required of them all.
  const require = sharedTag
    ? `Require ${path}${where}, with an if/then on ${sharedTag}`
    : `List ${path} under required`;
  switch (why) {
    case "optional":
      if (level) {
        return says(
          "absent",
          `${path} is ${level}${where}`,
          level === "conditionally_required"
            ? `Give ${path} the requirement_level required or, if it is left out only where there is none, \`annotations: { answerable: { absentIfNone: true } }\`.`
            : `Give ${path} the requirement_level required.`,
        );
      }
      return defaulted
        ? says(
            "absent",
            `${path} is optional${where}: it has a default`,
            `${require}; a writer may leave out a field that has a default.`,
          )
        : says("absent", `${path} is optional${where}`, `${require}.`);
    case "nullable":
      return says(
        "absent",
        `${path} may be null${where}`,
        `Give ${path} a type that leaves out null.`,
      );
    case "capped":
      return says(
        "capped",
        `${path} is capped at ${value} ${problem.of}${where}`,
        `Lift the limit on ${path}${name === "arguments" || name === "result" ? ", or record a hash of the whole value" : ""}.`,
      );
    case "mistyped":
      return says(
        "ambiguous",
        `${path} is an object or a list${where}`,
        `Map ${name} to a single value inside ${path}.`,
      );
    case "unlisted":
      return says(
        "ambiguous",
        `${path} may be ${JSON.stringify(value)}${where}, which means nothing to the mapping`,
        `List it under ${name}.values in the mapping.`,
      );
    case "absent":
      return says(
        "never",
        `there is no ${path}${where}`,
        `Add ${path} as a required field, with ${holds}.`,
      );
    case "dropped":
      return says(
        "never",
        `there is no event type ${named}`,
        `Add the event type ${named}, or take it out of the mapping.`,
      );
  }
}

/** One gap for each field and fault, however many event types share it. */
function gapsFrom(
  evidence: EvidenceId,
  problems: readonly EventProblem[],
  holds: string,
): MissingEvidence[] {
  const keyOf = ({ why, path, value, level, event }: EventProblem) =>
    `${why} ${path} ${value} ${level} ${why === "dropped" ? event.name : ""}`;
  return [...new Map(problems.map((problem) => [keyOf(problem), problem]))].map(
    ([key, problem]) => {
      const alike = problems.filter((other) => keyOf(other) === key);
      const events = [
        ...new Set(alike.map(({ event, eventType }) => eventType || event.name)),
      ].filter(Boolean);
      const at = alike.map((other) => other.at);
      return schemaGap(evidence, wordsFor(problem, events, holds), { fields: [problem.path], at });
    },
  );
}

/** It is assumed that no request fails midway. */
const isAssumedAway = ({ cause, evidence }: Gap) =>
  cause === "interrupted" &&
  (aboutEvidence(evidence).dimension === "usage" || evidence === "model-name");

const LABEL_NOT_CHECKED = {
  cause: "unvouched",
  message: "the audit of a schema does not look at labels",
  fix: "Audit a log.",
} as const;

/** Rewords the gaps of the simulated log as gaps of the schema, with its fields and lines. */
export class Explainer {
  readonly #support: SupportTable;
  readonly #events: readonly SchemaRule[];
  readonly #top: Position;
  readonly #without: readonly EvidenceId[];

  constructor(
    support: SupportTable,
    events: readonly SchemaRule[],
    top: Position,
    without: readonly EvidenceId[],
  ) {
    this.#support = support;
    this.#events = events;
    this.#top = top;
    this.#without = without;
  }

  gaps(gaps: readonly Gap[]): MissingEvidence[] {
    return gaps.filter((gap) => !isAssumedAway(gap)).flatMap((gap) => this.#explain(gap));
  }

  /** Why the schema does not guarantee a piece of evidence, if its own fields show why. */
  fieldGaps(evidence: EvidenceId): MissingEvidence[] {
    if (isLabel(evidence)) return [schemaGap(evidence, LABEL_NOT_CHECKED, {})];
    const [{ problems, declared }, { holds }] = [this.#support[evidence], aboutEvidence(evidence)];
    if (this.#without.includes(evidence)) return [switchedOff(evidence)];
    if (problems.length > 0) return gapsFrom(evidence, problems, holds);
    return declared ? [] : [this.#noField(evidence, holds)];
  }

  #explain(gap: Gap): MissingEvidence[] {
    const { evidence, cause, detail } = gap;
    if (isLabel(evidence)) return this.fieldGaps(evidence);
    const [{ ofRelated, lackedBy }, related] = [this.#support[evidence], RELATED_FIELDS[evidence]];
    const { holds } = aboutEvidence(evidence);
    const withoutSession =
      cause === "lost" ? this.fieldGaps("session-id").filter(({ fields }) => fields[0]) : [];
    // The first kind of reason that applies is the one to give.
    const reasons = [
      withoutSession,
      cause === "undeclared" ? [] : this.fieldGaps(evidence),
      cause === "absent" ? lackedBy.map((event) => this.#noField(evidence, holds, event)) : [],
      related && cause === "absent" ? gapsFrom(evidence, ofRelated, related.holds) : [],
      related && cause === "absent" && !detail ? [this.#noField(evidence, related.holds)] : [],
    ];
    return (
      reasons.find(({ length }) => length > 0) ?? [
        this.#generalGap(gap, this.#support[evidence].fields),
      ]
    );
  }

  /** A gap that no one field of the schema is to blame for. */
  #generalGap(gap: Gap, fields: string[]): MissingEvidence {
    const { evidence, cause, detail } = gap;
    const scheme = { ...gap.scheme, evidence: { [evidence]: { fields } } };
    const words = {
      cause: CAUSES[cause].accident ? "absent" : cause,
      message: detail ?? `not every valid log has ${aboutEvidence(evidence).holds}`,
      fix: wordRemedy(remedyFor({ ...gap, scheme })),
      ...SCHEMA_WORDING[cause],
    };
    const at = [this.#homeOf(evidence)?.at ?? this.#top];
    const hints = cause === "undeclared" ? [...gap.hints].sort() : [];
    return { ...schemaGap(evidence, words, { fields, at }), hints };
  }

  #noField(evidence: EvidenceId, holds: string, home = this.#homeOf(evidence)): MissingEvidence {
    if (evidence === BEYOND_ANY_CAPTURE) {
      return schemaGap(evidence, { cause: "never", ...UNCAPTURABLE }, {});
    }
    const named = home?.name;
    const message = `${named || "the schema"} has no field for ${holds}`;
    const fix = `Record ${holds}${named ? `, in a required field of ${named}` : ""}.`;
    return schemaGap(evidence, { cause: "never", message, fix }, { at: [home?.at ?? this.#top] });
  }

  /** The event that would hold a piece of evidence. */
  #homeOf(evidence: EvidenceId): SchemaRule | undefined {
    const homes = homeOf(evidence).flatMap((kind) =>
      this.#events.filter(({ rule }) => rule.kind === kind),
    );
    // Of those that have the evidence itself, one may lack what goes with it.
    const lacksRelated = ({ rule }: SchemaRule) =>
      !RELATED_FIELDS[evidence]?.names.some((name) => rule.fields[name]);
    return (
      homes.find((home) => home.rule.kind === homes[0]?.rule.kind && lacksRelated(home)) ?? homes[0]
    );
  }
}
