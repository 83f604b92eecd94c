import { basename } from "node:path";
import type { Audit, MissingEvidence } from "../audit/audit-schema.ts";
import { gapFinder } from "../audit/gaps.ts";
import type { JudgedRun } from "../audit/judge-runs.ts";
import type { Question } from "../catalog/question.ts";
import { unmetNeeds } from "../catalog/verdict.ts";
import type { ToolSettings } from "../config/tools.ts";
import type { Mapping } from "../mapping/mapping.ts";
import { type BuiltInEvidence, EVIDENCE_IDS, type EvidenceId, isLabel } from "../model/evidence.ts";
import { assumptionsOf } from "./assumptions.ts";
import { auditWithoutLog, SCHEMA_ID } from "./audit-without-log.ts";
import { supportTable } from "./evidence-support.ts";
import { Explainer, withUndescribedTools } from "./explain.ts";
import type { EventSchema } from "./read/event-schema.ts";
import { SchemaRule } from "./schema-rule.ts";
import { judgeSimulatedLog } from "./simulate.ts";

export interface SchemaJudgeOptions {
  mapping: Mapping;
  /** What a draft leaves open, such as whether input includes the cache, is assumed and not a gap. */
  drafted: boolean;
  tools: ToolSettings;
  /** Evidence to judge as if the schema had no place for it. */
  without: readonly EvidenceId[];
}

const distinct = (gaps: readonly MissingEvidence[]) => [
  ...new Map(gaps.map((gap) => [`${gap.evidence} ${gap.message}`, gap])).values(),
];

/** Tokens give a cost only with the cached ones among them, since those are assumed to have their own rate. */
function withPricedCache(question: Question): Question {
  const { anyOf, whereRecorded } = question.needs;
  if (!whereRecorded.includes("cache-tokens")) return question;
  const sets = anyOf.map((set): EvidenceId[] =>
    set.includes("input-tokens") ? [...set, "cache-tokens"] : set,
  );
  return { ...question, needs: { ...question.needs, anyOf: sets } };
}

/** What every log that is valid under a schema would answer. */
export function judgeSchema(
  schema: EventSchema,
  { mapping, drafted, tools, without }: SchemaJudgeOptions,
  asked: readonly Question[],
): Audit {
  const questions = asked.map(withPricedCache);
  const all = mapping.rules.map((rule) => new SchemaRule(schema, mapping, rule, drafted));
  const events = all.filter(({ exists }) => exists);
  const support = supportTable(mapping, all);
  const off = new Set([...without, ...EVIDENCE_IDS.filter((id) => support[id].unusable)]);
  const assumed = drafted && {
    inputIncludesCache: mapping.inputIncludesCache ?? true,
    outputIncludesReasoning: mapping.outputIncludesReasoning ?? true,
  };
  const simulation = {
    mapping: { ...mapping, ...assumed },
    events,
    tools: new Map(Object.entries(tools)),
    off,
  };
  const runs = judgeSimulatedLog(simulation, questions, 1);
  // A field that is sometimes there can do more harm than none, as a counter with missing numbers does.
  const hasProblems = EVIDENCE_IDS.some((id) => support[id].problems.length > 0);
  const intermittent = hasProblems
    ? judgeSimulatedLog({ ...simulation, off: new Set(without) }, questions, 2)
    : [];

  const explainer = new Explainer(support, events, schema.record.at, without);
  const lacks = (id: EvidenceId) => off.has(id) || isLabel(id) || !support[id].declared;
  const hasTools = Object.keys({ ...mapping.tools, ...tools }).length > 0;
  const hasEditEvents = mapping.rules.some(({ kind }) => kind === "edit");
  const missing = questions.map(({ needs }, index) => {
    const gapsIn = (judged: JudgedRun[]) =>
      explainer.gaps(
        judged.flatMap(({ result }) => gapFinder(result)(result.questions[index]?.gaps ?? [])),
      );
    const found = distinct([
      ...gapsIn(runs),
      ...unmetNeeds(needs, lacks).flatMap((id) => explainer.fieldGaps(id)),
    ]);
    const gaps = found.length > 0 ? found : distinct(gapsIn(intermittent));
    return hasTools || hasEditEvents ? gaps : withUndescribedTools(gaps);
  });
  const evidence = (id: BuiltInEvidence) => {
    const { declared, fields, problems } = support[id];
    const shown = runs.flatMap(({ tables: { ledger } }) => [
      ...ledger.whyAbsent(id),
      ...ledger.coverageOf(id).gaps,
    ]);
    const blamed = problems.length > 0 ? missing.flat().filter((gap) => gap.evidence === id) : [];
    const gaps = distinct([
      ...explainer.gaps(shown),
      ...blamed,
      ...(lacks(id) ? explainer.fieldGaps(id) : []),
    ]);
    if (!declared) return { fields, gaps, promise: "absent" } as const;
    return { fields, gaps, promise: gaps.length > 0 ? "possible" : "guaranteed" } as const;
  };

  const scheme = {
    id: SCHEMA_ID,
    title: basename(schema.file),
    blindSpots: mapping.blindSpots ?? [],
  };
  const answers = "every valid log holds the evidence";
  return {
    ...auditWithoutLog(
      { scheme, missing: (_, index) => missing[index] ?? [], evidence, answers },
      questions,
    ),
    schema: {
      file: schema.file,
      mapping: drafted ? null : mapping.file,
      assumes: [
        ...assumptionsOf({ mapping, events, drafted, hasTools }),
        ...(schema.registry?.assumes ?? []),
      ],
    },
  };
}
