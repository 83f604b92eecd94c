import { groupBy } from "../../model/collections.ts";
import { named, says, snake } from "../names.ts";
import { type DraftRule, lossRule } from "./draft.ts";
import { envelopeOf, nameIn, numberIn } from "./fields.ts";
import type { RecordShape } from "./profile.ts";
import { amountOf, RuleSamples } from "./rows.ts";
import { columnFor } from "./sessions.ts";
import { isOfTools } from "./tool-shapes.ts";

// Records that are no calls themselves may still show calls that have no record of their own.

const KINDS = [
  { of: "tools", kind: "toolCall", count: "toolCount" },
  { of: "models", kind: "modelCall", count: "callCount" },
] as const;

const MOST_SESSIONS = 50;

const sizeOf = (value: unknown) => (Array.isArray(value) ? value.length : amountOf(value));

/** Whether a session has fewer calls than one of its records says. */
function exceeds(shape: RecordShape, told: readonly unknown[], calls: readonly RuleSamples[]) {
  const all = calls.flatMap((rows) => rows.all.map((row) => rows.session(row)));
  const counted = groupBy(all, String);
  const sessions = columnFor(shape, "session")?.samples;
  return told.some((value, row) => {
    const own = counted.get(`${sessions?.[row] ?? shape.origins?.[row]}`) ?? all;
    return sizeOf(value) > own.length;
  });
}

/** A call that is logged only once it has ended may leave nothing but the record of its failure. */
function mayReplace({ label }: RecordShape, calls: readonly RuleSamples[]): boolean {
  const isWrittenAtEnd = calls.some(({ rule }) => rule.fields.status ?? rule.fields.result);
  const ofOther = says(label, calls[0]?.rule.kind === "toolCall" ? "model" : "tool");
  return isWrittenAtEnd && says(label, "failure", "refusal") && !ofOther;
}

/** A side call may have a type of its own, such as `summarize`, and no usage that we know. */
const mayBeSideCall = (shape: RecordShape) =>
  nameIn(shape, "model") !== undefined &&
  !says(shape.label, "model", "tool", "session", "turn", "prompt", "start", "end", "partial") &&
  (numberIn(shape, "duration") ?? shape.columns.find(({ path }) => /tokens$/i.test(path)));

/**
 * Whether a session's calls of tools both begin before its first response and go on until its last.
 * The responses that asked for them are then not there, or are summed up in the answer.
 */
function followTheirCalls(responses: RuleSamples, calls: readonly RuleSamples[]): boolean {
  const timesIn = (rows: RuleSamples, session: string) =>
    rows.all.filter((row) => rows.session(row) === session).map((row) => rows.instant("time", row));
  const sessions = new Set(calls.flatMap((rows) => rows.all.map((row) => rows.session(row))));
  const isAnswerOnly = (session: string) => {
    const [answered, called] = [
      timesIn(responses, session),
      calls.flatMap((rows) => timesIn(rows, session)),
    ];
    const before = answered.at(-2) ?? Number.NEGATIVE_INFINITY;
    const isLast = (time: number) => before < time && time < Number(answered.at(-1));
    return Number(called[0]) < Number(answered[0]) && called.some(isLast);
  };
  const isCall = /llm|model|completion|inference|generation|api|step/.test(
    snake(responses.rule.shape.label),
  );
  return !isCall && sessions.size > 0 && [...sessions].slice(0, MOST_SESSIONS).every(isAnswerOnly);
}

/** The loss rules for calls that other records give away. `rules` are the checked ones. */
export function uncountedCalls(
  rules: readonly DraftRule[],
  shapes: readonly RecordShape[],
): DraftRule[] {
  const active = rules.filter(({ doubt }) => !doubt);
  const isUntaken = (shape: RecordShape) =>
    shape.label !== "" &&
    !shape.each &&
    !isOfTools(shape) &&
    !rules.some((rule) => (rule.shape.whole ?? rule.shape) === shape);
  const ofKind = (kind: string) =>
    active.filter((rule) => rule.kind === kind).map((rule) => new RuleSamples(rule));
  const answers = ofKind("modelCall")
    .filter((rows, _, all) => all.length === 1 && followTheirCalls(rows, ofKind("toolCall")))
    .map(({ rule }) => lossRule("models", rule.shape, rule.when));
  const told = KINDS.flatMap(({ of, kind, count }) => {
    const calls = ofKind(kind);
    return (calls.length > 0 ? shapes : []).flatMap((shape) => {
      const column = named(envelopeOf(shape), count).find(({ samples }) =>
        exceeds(shape, samples, calls),
      );
      if (column) return lossRule(of, shape, { [column.path]: "*" });
      const isSign = mayReplace(shape, calls) || (of === "models" && mayBeSideCall(shape));
      return isSign && shape.origins && isUntaken(shape) ? lossRule(of, shape, undefined) : [];
    });
  });
  return [...answers, ...told];
}
