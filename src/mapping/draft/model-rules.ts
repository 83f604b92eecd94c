import { named, says } from "../names.ts";
import { foldCase } from "../patterns.ts";
import { isOnly, presentIn } from "./columns.ts";
import { AGAIN, constant, type DraftRule, entryFor, lossRule, SUM } from "./draft.ts";
import { contentOf, nameIn, numberIn, spanOf, textIn } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";
import { isRollUp } from "./roll-ups.ts";
import { bySession, isDocument } from "./sessions.ts";
import { pendingIn, statusOf } from "./status.ts";
import { usageIn } from "./usage.ts";

/** Some exports give every record the columns of usage, and fill them with zeros. */
const isUsed = (column: Column | undefined) =>
  column && (column.samples.length === 0 || presentIn(column).some((count) => count !== 0));

const meterOf = (shape: RecordShape) =>
  (["input", "output", "cost"] as const).map((name) => numberIn(shape, name)).find(isUsed);

/** Usage of a whole session: at its end, by model, or in a document beside its list of steps. */
const isTotal = (shape: RecordShape, shapes: readonly RecordShape[]) =>
  shape.each?.endsWith("*") ||
  (says(shape.label, "session") &&
    says(shape.label, "end", "shutdown") &&
    !says(shape.label, "model")) ||
  isDocument(shape, shapes);

/** Why a metered shape may not be calls of its own, beside the shapes that surely are. */
function doubtOf({ label }: RecordShape, metered: readonly RecordShape[]): string | undefined {
  const isCall = (own: string) => says(own, "model") && !says(own, "start");
  if (isCall(label) || !metered.some((other) => isCall(other.label))) return undefined;
  if (says(label, "start")) return AGAIN;
  return says(label, "wrapper") ? SUM : undefined;
}

function callRule(shape: RecordShape, isTool: boolean, failuresStandApart: boolean): DraftRule {
  const meter = meterOf(shape);
  const id = nameIn(shape, "responseId");
  const attempt = numberIn(shape, "attempt");
  const willRetry = named(shape.columns, "retried").find((column) => isOnly(column, "boolean"));
  const own = {
    id: id && {
      value: id.path,
      doubt: isEachOnce(shape) ? undefined : "are records that share it one call?",
    },
    status: statusOf(shape, failuresStandApart),
    retried: says(shape.label, "retry") ? constant(true) : entryFor(willRetry),
    attempt: attempt?.values?.some((value) => Number(value) === 0) ? undefined : entryFor(attempt),
    retries: entryFor(numberIn(shape, "retries")),
    httpStatus: entryFor(numberIn(shape, "httpStatus")),
    error: entryFor(nameIn(shape, "errorCode")),
    text: says(shape.label, "failure", "retry", "start") ? undefined : textIn(shape),
    request: contentOf(named(shape.columns, "request").find((column) => isOnly(column, "array"))),
    ...spanOf(shape),
  };
  // The record of a call's start is no further call.
  const pending = pendingIn(shape);
  const over = pending?.column.values?.filter((value) => !pending.words.includes(foldCase(value)));
  const metered = meter && !meter.always && !says(shape.label, "model") && { [meter.path]: "*" };
  return {
    kind: "modelCall",
    shape,
    when: metered || (pending && over?.length ? { [pending.column.path]: over } : undefined),
    fields: {
      ...usageIn(shape),
      contextWindow: entryFor(numberIn(shape, "contextWindow")),
      tier: entryFor(nameIn(shape, "tier")),
      purpose: purposeOf(shape),
      ...(!isTool && own),
    },
  };
}

function purposeOf({ label }: RecordShape) {
  if (says(label, "compaction")) return constant("compaction");
  return /title/i.test(label) ? constant("title") : undefined;
}

/** Whether records that share a response's id also share its input, as parts of one response do. */
function isEachOnce(shape: RecordShape): boolean {
  const [id, input, session] = [
    nameIn(shape, "responseId"),
    numberIn(shape, "input"),
    nameIn(shape, "session"),
  ];
  const keys = (id?.samples ?? []).map((sample, row) => `${session?.samples[row]} ${sample}`);
  return (
    new Set(keys).size === new Set(keys.map((key, row) => `${key} ${input?.samples[row]}`)).size
  );
}

/** Model calls and totals. `tools` are the shapes that are calls of tools or their results. */
export function modelRules(
  shapes: readonly RecordShape[],
  tools: ReadonlySet<RecordShape>,
): DraftRule[] {
  const metered = shapes.filter((shape) => meterOf(shape) && !shape.repeats);
  const rollUps = metered.filter((shape) => isRollUp(shape, shapes));
  const isOfRun = (shape: RecordShape) =>
    rollUps.length === metered.length &&
    bySession(shape, meterOf(shape) as Column).every(({ length }) => length === 1);
  const totals = metered.filter((shape) => isTotal(shape, shapes) || isOfRun(shape));
  const isOther = (shape: RecordShape) =>
    tools.has(shape) || rollUps.includes(shape) || says(shape.label, "turn", "child");
  const parts = metered.filter((shape) => !totals.includes(shape));
  const plain = parts.filter((shape) => !isOther(shape));
  const ofModel = shapes.filter(
    (shape) =>
      !meterOf(shape) &&
      !tools.has(shape) &&
      !says(shape.label, "partial") &&
      !shape.each?.endsWith("*"),
  );
  const failures = ofModel.filter(({ label }) => says(label, "model") && says(label, "failure"));
  const retries = ofModel.filter(
    ({ label }) => says(label, "retry") && !says(label, "tool") && !says(label, "failure"),
  );
  const unmetered = ofModel.filter(
    (shape) =>
      says(shape.label, "model") &&
      !says(shape.label, "failure", "retry") &&
      nameIn(shape, "model"),
  );
  const responses = unmetered.filter(({ label }) => !says(label, "start"));
  // A request's record adds its model and its messages to the response that has the same id.
  const requests = unmetered.filter((shape) => {
    const id = nameIn(shape, "responseId");
    const shared =
      plain.length > 0 && plain.every((one) => nameIn(one, "responseId")?.path === id?.path);
    return id?.samples.length === 0 && shared && says(shape.label, "start");
  });
  const apart = failures.length + retries.length > 0;
  const rule = (doubt?: string) => (shape: RecordShape) => ({
    ...callRule(shape, tools.has(shape), apart),
    doubt,
  });
  const isStep = (shape: RecordShape) =>
    plain.length === 0 &&
    tools.has(shape) &&
    !says(shape.label, "tool") &&
    !rollUps.includes(shape);

  const standIns = responses.length > 0 ? responses : unmetered;
  const exchanges = ofModel.filter(
    (shape) => shape.label === "" && nameIn(shape, "model") && textIn(shape),
  );
  const calls = [
    ...(metered.length + unmetered.length > 0 ? [] : exchanges).flatMap((shape) => [
      rule("is each of these one model call?")(shape),
      lossRule("models", shape, { [`${nameIn(shape, "model")?.path}`]: "*" }),
    ]),
    ...plain.map((shape) => rule(doubtOf(shape, plain))(shape)),
    ...parts.filter(isOther).map((shape) => rule(isStep(shape) ? undefined : SUM)(shape)),
    ...(parts.length > 0 ? [] : standIns).map(rule()),
    ...requests.map(rule()),
    ...failures.map(rule()),
    ...retries.map(
      rule(failures.length > 0 ? "further failures, or the same ones again?" : undefined),
    ),
  ];
  return [...calls, ...totalRules(totals, shapes, plain.length > 0)];
}

/** One total serves, as several most often repeat each other: the first that is given by model. */
function totalRules(
  totals: readonly RecordShape[],
  shapes: readonly RecordShape[],
  hasParts: boolean,
) {
  const best = totals.find(({ each }) => each?.endsWith("*")) ?? totals[0];
  const mayOverlap = hasParts || shapes.some((shape) => nameIn(shape, "parent"));
  const rules = totals.map((shape): DraftRule => {
    const doubt =
      shape === best && !mayOverlap ? undefined : "does it sum calls that no other total does?";
    return { kind: "total", shape, fields: usageIn(shape), doubt };
  });
  // A session whose table of usage is missing must still show, or it would seem to have used none.
  const holder = best?.each && shapes.find(({ each, label }) => !each && label === "");
  const session = holder && nameIn(holder, "session");
  if (!holder || !session) return rules;
  const when = { [session.path]: "*" };
  return [...rules, { kind: "sessionStart", shape: holder, when, fields: {} } satisfies DraftRule];
}
