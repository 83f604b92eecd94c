import { isNamed, type Name, named, says, snake } from "../names.ts";
import { isOnly, isTypeLike, isUnder, presentIn } from "./columns.ts";
import {
  AGAIN,
  type DraftEntries,
  type DraftEntry,
  type DraftRule,
  entryFor,
  pathsIn,
} from "./draft.ts";
import { contentOf, envelopeOf, fieldsIn, nameIn, numberIn, spanOf } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";
import { statusOf } from "./status.ts";
import { halvesOf, isCommandLine, isOfTools, isTool, joinOf, toolColumn } from "./tool-shapes.ts";

const isSummary = ({ path }: Column) => /(hash|sha\d*|digest|preview)$/i.test(path);

/** The fields that say how a call went. */
function outcomeIn(shape: RecordShape, failuresStandApart: boolean): DraftEntries {
  const columns = fieldsIn(shape);
  const status = statusOf(shape, failuresStandApart);
  const results = named(columns, "result").filter(({ path }) => !pathsIn(status).includes(path));
  // Where one holds only a few words, they are the kind of result and another is its content.
  const result = results.find(({ values }) => !values) ?? results[0];
  const message = named(columns, "failure").find((column) => !isOnly(column, "boolean", "number"));
  const either = result && message && !result.always && { value: [result.path, message.path] };
  const [stderr] = /stdout$/i.test(result?.path ?? "") ? named(columns, "stderr") : [];
  const both =
    result && stderr && entryFor(result, { path: [result.path, stderr.path], join: true });
  return {
    status,
    exitCode: entryFor(numberIn(shape, "exitCode")),
    result:
      both || either || contentOf(result ?? (says(shape.label, "failure") ? message : undefined)),
    resultSize: entryFor(numberIn(shape, "resultSize")),
    cut: entryFor(named(columns, "cut").find((column) => isOnly(column, "boolean"))),
    error: entryFor(nameIn(shape, "errorCode")),
    effectsSeen: entryFor(named(columns, "effectsSeen")[0]),
    spawned: entryFor(nameIn(shape, "child")),
  };
}

/** Calls that are alike in one part of their arguments, such as `args`, may differ in `kwargs`. */
function argumentsIn({ columns }: RecordShape): DraftEntry | undefined {
  const keywords = columns.filter(({ path }) => isNamed(path, /^kwargs$/));
  const [first, ...others] = [...named(columns, "arguments"), ...keywords].filter(
    (column) => !isOnly(column, "number"),
  );
  const holderOf = ({ path }: Column) => path.replace(/[^.]*$/, "");
  const parts = others.filter(
    (column) => first && holderOf(column) === holderOf(first) && !isSummary(column),
  );
  if (!first || parts.length === 0 || isSummary(first)) return contentOf(first);
  return entryFor(first, { path: [first, ...parts].map(({ path }) => path), join: true });
}

function callRule(shape: RecordShape, id: Column | undefined, outcome: DraftEntries): DraftRule {
  const tool = toolColumn(shape);
  const line = tool && isCommandLine(tool) ? tool : undefined;
  const optional = tool && !tool.always && !isTool(shape);
  return {
    kind: "toolCall",
    shape,
    when: optional ? { [tool.path]: "*" } : undefined,
    fields: {
      id: entryFor(id),
      tool: entryFor(tool, line && { word: 1 }),
      arguments: argumentsIn(shape) ?? contentOf(line),
      ...outcome,
    },
  };
}

/** Only its id makes the copies of an item in a growing history one event. */
function onceInHistory(rule: DraftRule): DraftRule {
  if (!rule.shape.repeats) return rule;
  const { id } = rule.fields;
  const doubt =
    rule.doubt ?? (id ? undefined : "later records repeat these; what is each one's id?");
  return { ...rule, doubt, fields: { ...rule.fields, eventId: id } };
}

const isFailure = ({ label }: RecordShape) => says(label, "failure");

const has = ({ columns }: RecordShape, name: Name) => named(columns, name).length > 0;

/** A message of the role `tool` may name its tool, as a call does. */
const answersAnother = (shape: RecordShape, all: readonly RecordShape[]) =>
  has(shape, "result") &&
  !has(shape, "arguments") &&
  all.some((other) => has(other, "arguments") && joinOf(other, shape));

const isResult = (shape: RecordShape, all: readonly RecordShape[]) =>
  says(shape.label, "end", "failure") ||
  (!says(shape.label, "call", "start") && (!toolColumn(shape) || answersAnother(shape, all)));

/** A plain `id` inside a result is that of what the tool found or made. */
function ownId(shape: RecordShape): Column | undefined {
  const id = nameIn(shape, "callId");
  return id && (envelopeOf(shape).includes(id) || !isNamed(id.path, /^id$/)) ? id : undefined;
}

/** The fields of a record that is a call and its result in one. */
const wholeIn = (shape: RecordShape, failuresStandApart: boolean): DraftEntries => ({
  ...outcomeIn(shape, failuresStandApart),
  ...spanOf(shape),
});

/** For a log that records each call only when it ends. */
function rulesOfEnds(ends: readonly RecordShape[]): DraftRule[] {
  const isEcho = (shape: RecordShape) =>
    isFailure(shape) && ends.some((end) => end !== shape && joinOf(end, shape));
  const apart = ends.some(isFailure) && !ends.some(isEcho);
  return ends
    .filter((shape) => toolColumn(shape) && !isEcho(shape))
    .map((shape) => callRule(shape, ownId(shape), wholeIn(shape, apart)));
}

/** Calls that hold their results leave it open what a record of a failure adds. */
function rulesBesideFailures(
  calls: readonly RecordShape[],
  failures: readonly RecordShape[],
): DraftRule[] {
  const doubt = "calls of their own, or failures of the calls above?";
  return [
    ...calls.map((shape) => callRule(shape, ownId(shape), outcomeIn(shape, false))),
    ...failures.map((shape) => ({ ...callRule(shape, ownId(shape), wholeIn(shape, true)), doubt })),
  ];
}

/** Calls with the results that join them. With no results, each call is its own. */
function rulesOfPairs(calls: readonly RecordShape[], results: readonly RecordShape[]): DraftRule[] {
  const apart = results.some(isFailure);
  // Two lists of one record that both hold calls are most often two views of the same calls.
  const listOf = ({ each }: RecordShape) => each?.split("[")[0];
  const asking = calls.map((shape) => {
    const id = results.map((result) => joinOf(shape, result)?.[0]).find(Boolean);
    const outcome = results.length > 0 ? {} : wholeIn(shape, false);
    const rule = callRule(shape, id ?? ownId(shape), outcome);
    const [first = shape] = calls;
    const again = listOf(shape) !== listOf(first) || (!isTool(shape) && calls.some(isTool));
    return again ? { ...rule, doubt: AGAIN } : rule;
  });
  const answers = results.map((shape): DraftRule => {
    const id = calls.map((call) => joinOf(call, shape)?.[1]).find(Boolean);
    return { kind: "toolResult", shape, fields: { id: entryFor(id), ...outcomeIn(shape, apart) } };
  });
  return [...asking, ...answers].map(onceInHistory);
}

/** Of several views of the calls, the best is no history, has arguments and ids, and is in few lists. */
function remoteness(shape: RecordShape): number {
  const { repeats, each = "" } = shape;
  const lacks = (has(shape, "arguments") ? 0 : 10) + (ownId(shape) ? 0 : 5);
  return (repeats ? 100 : 0) + lacks + each.split("[").length;
}

/** Calls and results, or records that are both. */
export function toolRules(shapes: readonly RecordShape[]): DraftRule[] {
  const all = shapes
    .filter(isOfTools)
    .flatMap((shape) => halvesOf(shape, toolColumn(shape)))
    .sort((a, b) => remoteness(a) - remoteness(b));
  const results = all.filter((shape) => isResult(shape, all));
  const calls = all.filter((shape) => !results.includes(shape));
  if (calls.length === 0) return rulesOfEnds(results);
  const onlyFailures = results.length > 0 && results.every(isFailure);
  return onlyFailures && calls.every((shape) => outcomeIn(shape, false).result)
    ? rulesBesideFailures(calls, results)
    : rulesOfPairs(calls, results);
}

function suggestion(tool: string, shape: RecordShape): object {
  const name = snake(tool);
  if (/bash|shell|exec|run|command|terminal|python/.test(name)) return { does: "command" };
  if (/agent|spawn|delegate|task/.test(name)) return { does: "spawn" };
  if (/read|get|list|ls|search|find|grep|glob|open|view|fetch|lookup/.test(name))
    return { does: "read" };
  if (!/edit|write|save|patch|create|replace|insert|delete/.test(name)) return { does: "command" };
  const [args] = named(shape.columns, "arguments");
  const file = named(shape.columns, "file").find((column) => isUnder(column, args));
  return { does: "edit", path: file?.path.slice(`${args?.path}.`.length) };
}

/** The tools that the calls name, with what each name suggests. */
export function toolsOf(rules: readonly DraftRule[]): Map<string, object> {
  const tools = rules.flatMap(({ kind, shape }) => {
    const column = kind === "toolCall" && toolColumn(shape);
    if (!column) return [];
    const written = column.values ?? presentIn(column);
    const names = written.map((value) =>
      isCommandLine(column) ? `${value}`.trim().split(/\s/)[0] : value,
    );
    return names
      .filter(isTypeLike)
      .map((name) => [`${name}`, suggestion(`${name}`, shape)] as const);
  });
  return new Map(tools.sort(([a], [b]) => (a < b ? -1 : 1)));
}
