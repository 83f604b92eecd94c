import { groupBy } from "../../model/collections.ts";
import { named, says } from "../names.ts";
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
  return KINDS.flatMap(({ of, kind, count }) => {
    const calls = active.filter((rule) => rule.kind === kind).map((rule) => new RuleSamples(rule));
    return (calls.length > 0 ? shapes : []).flatMap((shape) => {
      const told = named(envelopeOf(shape), count).find(({ samples }) =>
        exceeds(shape, samples, calls),
      );
      if (told) return lossRule(of, shape, { [told.path]: "*" });
      const isSign = mayReplace(shape, calls) || (of === "models" && mayBeSideCall(shape));
      return isSign && shape.origins && isUntaken(shape) ? lossRule(of, shape, undefined) : [];
    });
  });
}
