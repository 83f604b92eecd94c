import { groupBy } from "../../model/collections.ts";
import { isNamed, named, says } from "../names.ts";
import { presentIn } from "./columns.ts";
import { AGAIN, type DraftRule, lossRule, pathsIn } from "./draft.ts";
import { nameIn } from "./fields.ts";
import type { RecordShape } from "./profile.ts";
import { ancestorFinder, RuleSamples, spanIdsOf } from "./rows.ts";
import { isCommandLine, isOfTools, toolColumn } from "./tool-shapes.ts";

// One call may stand in a response, in a span and in later histories. A rule for calls stays active
// only if the samples show that it counts each call once.

const TOOL_NAME = /^[\w$@.:/-]{1,128}( [\w-]{1,24}){0,3}$/;
const MOST_REPEATED = 0.7;

const valuesOf = (rows: RuleSamples, name: "id" | "tool") =>
  rows.all.map((row) => rows.value(name, row));

function namesTools(rows: RuleSamples): boolean {
  const tool = rows.column("tool");
  const names = valuesOf(rows, "tool").filter((name) => name !== undefined);
  if (!tool || names.length * 2 < rows.all.length) return false;
  return isCommandLine(tool) || names.every((name) => TOOL_NAME.test(`${name}`));
}

/** Programs also log an `action` of their own, which has neither arguments nor a result. */
const areSteps = (rows: RuleSamples) =>
  isNamed(`${rows.column("tool")?.path}`, /^action$/) &&
  !says(rows.rule.shape.label, "tool") &&
  !(rows.column("arguments") ?? rows.column("result"));

/** Whether records that differ tell of one call. A resent record counts once by itself. */
function repeatsCalls(rows: RuleSamples): boolean {
  if (!rows.column("id") || rows.rule.fields.eventId) return false;
  const { columns } = rows.rule.shape;
  const whole = (row: number) => JSON.stringify(columns.map(({ samples }) => samples[row]));
  const byId = groupBy(
    rows.all.filter((row) => rows.value("id", row) !== undefined),
    (row) => `${rows.session(row)} ${rows.value("id", row)}`,
  );
  const shared = [...byId.values()].filter(({ length }) => length > 1);
  const isReused = shared.some(
    (own) => new Set(own.map((row) => rows.value("tool", row))).size > 1,
  );
  const isNested = rows.rule.shape.each !== undefined;
  return !isReused && shared.some((own) => isNested || new Set(own.map(whole)).size > 1);
}

/** Whether one of a rule's spans lies in another of the same tool. */
function wrapsCalls(rows: RuleSamples, ancestorsOf: (id: unknown) => Set<unknown>): boolean {
  const { own } = spanIdsOf(rows.rule.shape);
  if (!own || !rows.column("endTime")) return false;
  const tools = new Map(rows.all.map((row) => [own.samples[row], rows.value("tool", row)]));
  return [...tools].some(([id, tool]) =>
    [...ancestorsOf(id)].some((above, depth) =>
      depth === 0 ? tools.has(above) : tools.get(above) === tool,
    ),
  );
}

/** Whether spans of one tool with the same arguments overlap, as two tracers' of one call do. */
function runTogether(rows: RuleSamples): boolean {
  const alike = groupBy(rows.column("endTime") ? rows.all : [], (row) => rows.callAt(row));
  return [...alike.values()].some((own) =>
    own.slice(1).some((row, at) => rows.overlap(row, own[at] ?? 0)),
  );
}

/** An agent may repeat a call at once. If nearly all are repeated, it is the logger that does. */
function comeInPairs(rows: RuleSamples): boolean {
  if (rows.column("id") || !rows.column("arguments")) return false;
  const calls = rows.all.map((row) => rows.callAt(row));
  const firsts = [...calls.keys()].filter((at) => calls[at] !== calls[at - 1]);
  const { length } = firsts.filter((at) => calls[at] === calls[at + 1]);
  return length > 1 && length >= MOST_REPEATED * firsts.length;
}

/** Two kinds of record with the same tools are two views of them, unless one is for failures. */
function overlaps(rows: RuleSamples, other: RuleSamples): boolean {
  if (rows.rule.shape.each !== other.rule.shape.each) return true;
  const fails = ({ rule }: RuleSamples) => says(rule.shape.label, "failure");
  const name = fails(rows) === fails(other) ? "tool" : "id";
  const theirs = new Set(valuesOf(other, name));
  return valuesOf(rows, name).some((value) => value !== undefined && theirs.has(value));
}

/** Whether the active rules have each call of a shape: by its id, or as many of the same tool. */
function isAccountedFor(shape: RecordShape, active: readonly RuleSamples[]): boolean {
  const [id, tool] = [nameIn(shape, "callId"), toolColumn(shape)];
  const ids = new Set(active.flatMap((rows) => valuesOf(rows, "id")));
  if (id?.always && presentIn(id).every((value) => ids.has(value))) return true;
  if (!tool || says(shape.label, "failure")) return false;
  const counted = groupBy(
    active.flatMap((rows) => valuesOf(rows, "tool")),
    String,
  );
  const calls = new Map(tool.samples.map((name, row) => [id?.samples[row] ?? row, name]));
  return [...groupBy([...calls.values()].filter(Boolean), String)].every(
    ([name, { length }]) => length <= (counted.get(name)?.length ?? 0),
  );
}

const tellsOutcome = ({ shape, fields }: DraftRule) =>
  fields.result !== undefined || pathsIn(fields.status).length > 0 || says(shape.label, "failure");

const idsOf = (rows: RuleSamples) =>
  rows.all.map((row) => `${rows.sessionId(row)} ${rows.value("id", row)}`);

/** Whether results are those of the active calls: most name one, and no kind of call has none. */
function areJoined(results: readonly DraftRule[], active: readonly RuleSamples[]): boolean {
  const answered = results.flatMap((rule) => (rule.fields.id ? idsOf(new RuleSamples(rule)) : []));
  const [asked, hasResult] = [new Set(active.flatMap(idsOf)), new Set(answered)];
  const isAnswered = (rows: RuleSamples) =>
    rows.all.length < 2 || idsOf(rows).some((id) => hasResult.has(id));
  const joined = answered.filter((id) => asked.has(id));
  return (
    answered.length === 0 || (joined.length * 2 >= answered.length && active.every(isAnswered))
  );
}

function mayBeCall(shape: RecordShape): boolean {
  if (isOfTools(shape)) return true;
  const { label, each, columns } = shape;
  const isOther = says(label, "turn", "prompt", "model", "approval", "child", "partial");
  // Some logs name a record after its tool, as in `web_search` or `run_command`.
  if (!each && !isOther && says(label, "deed") && !says(label, "edit")) return true;
  const has = (name: RegExp) => columns.some(({ path }) => isNamed(path, name));
  const isInvocation =
    named(columns, "arguments").length > 0 &&
    (has(/^(name|method|op|operation)$/) || named(columns, "result").length > 0);
  const isEvent = label !== "" && !each && !isOther && !says(label, "session");
  return isEvent && (isInvocation || has(/^(tool_use|(tool_)?call)_id$/));
}

/** The rules for calls and results, with a doubt on each that the samples do not bear out. */
export function checkTools(
  rules: readonly DraftRule[],
  shapes: readonly RecordShape[],
): DraftRule[] {
  const ancestorsOf = ancestorFinder(shapes);
  const active: RuleSamples[] = [];
  const doubtOf = (rows: RuleSamples) => {
    if (rows.all.length === 0) return undefined;
    if (!namesTools(rows)) return "which field names the tool?";
    if (areSteps(rows)) return "calls of tools, or steps of the program?";
    if (
      repeatsCalls(rows) ||
      comeInPairs(rows) ||
      wrapsCalls(rows, ancestorsOf) ||
      runTogether(rows)
    )
      return "is each of these another call?";
    return active.some((other) => overlaps(rows, other)) ? AGAIN : undefined;
  };
  const calls = rules
    .filter(({ kind }) => kind === "toolCall")
    .map((rule) => {
      const rows = new RuleSamples(rule);
      const doubt = rule.doubt ?? doubtOf(rows);
      if (!doubt) active.push(rows);
      return { ...rule, doubt };
    });
  const answers = rules.filter(({ kind }) => kind === "toolResult");
  const isBare = (rule: DraftRule) =>
    !tellsOutcome(rule) && (answers.some(tellsOutcome) || !(rule.fields.id ?? rule.fields.status));
  const belong = active.length > 0 && areJoined(answers, active);
  const results = answers.map((rule) =>
    belong && !isBare(rule) ? rule : { ...rule, doubt: "results of which calls?" },
  );
  const mapped = [...calls, ...results]
    .filter(({ doubt }) => !doubt)
    .map(({ shape }) => shape.whole ?? shape);
  const unread = shapes.filter(
    (shape) =>
      shape.origins &&
      mayBeCall(shape) &&
      !mapped.includes(shape) &&
      !isAccountedFor(shape, active),
  );
  const losses = unread.map((shape) => {
    const tool = toolColumn(shape);
    return lossRule("tools", shape, tool && { [tool.path]: "*" });
  });
  return [...calls, ...results, ...losses];
}
