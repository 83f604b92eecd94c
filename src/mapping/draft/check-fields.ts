import { groupBy, sameJson } from "../../model/collections.ts";
import type { FieldName } from "../file/event-schemas.ts";
import { isNamed, isProse, named, plainStatus, says, snake } from "../names.ts";
import { readTruth } from "../spellings.ts";
import { isOnly } from "./columns.ts";
import { type DraftRule, pathsIn } from "./draft.ts";
import { envelopeOf, fieldsIn } from "./fields.ts";
import { RuleSamples } from "./rows.ts";

// A rule may take the right records, and a field of it still not mean what its name suggests.

const NO_ARGUMENT =
  /(^|_)(uu)?id$|thought|thinking|reason|rationale|why|level|time|date|(^|_)(at|ts)$/;
const TELLS_OF_FAILURE =
  /^\W{0,3}(\w*(error|exception)\b\W{0,2}:|error\W* (executing|calling|invoking)|traceback \()/i;

const differIn = (rows: readonly number[], read: (row: number) => unknown) =>
  new Set(rows.map((row) => JSON.stringify(read(row)))).size > 1;

/** Why calls that have the same arguments may be no repeats. */
function doubtOfArguments(rows: RuleSamples): string | undefined {
  const { shape, fields } = rows.rule;
  const byCall = groupBy(rows.all, (row) => rows.callAt(row));
  const repeats = [...byCall.values()].filter(({ length }) => length > 1);
  const read = Object.values(fields).flatMap(pathsIn);
  const other = envelopeOf(shape)
    .filter(({ path }) => !read.includes(path) && !isProse(path) && !NO_ARGUMENT.test(snake(path)))
    .filter((column) => isOnly(column, "string"))
    .find(({ samples }) => repeats.some((own) => differIn(own, (row) => samples[row])));
  if (other) return `calls that are alike differ in ${other.path}; is that an argument too?`;

  // Some loggers keep only the names of the arguments, or none of them.
  const isStandIn = (value: unknown) => Array.isArray(value) || sameJson(value, {});
  const areStandIns =
    rows.all.every((row) => rows.argumentsAt(row).every(isStandIn)) &&
    new Set(rows.all.map((row) => rows.callAt(row, ""))).size ===
      new Set(rows.all.map((row) => rows.value("tool", row))).size;
  return areStandIns && repeats.length > 0 ? "they never differ; are they whole?" : undefined;
}

/** Why a good status may say only that the call came to an end. */
function doubtOfStatus(rows: RuleSamples): string | undefined {
  const columns = fieldsIn(rows.rule.shape);
  const isFailureFlag = named(columns, "failure").some((one) => one === rows.column("status"));
  const isGood = (status: unknown) =>
    status === undefined
      ? !says(rows.rule.shape.label, "failure")
      : plainStatus(status) === "ok" || readTruth(status) === !isFailureFlag;
  const fails = (row: number) =>
    TELLS_OF_FAILURE.test(`${rows.value("result", row)}`) ||
    named(columns, "level").some(({ samples }) => plainStatus(samples[row]) === "error") ||
    named(columns, "httpStatus").some(({ samples }) => /^[45]\d\d$/.test(`${samples[row]}`));
  const passes = (row: number) =>
    isGood(rows.value("status", row)) && !rows.amount("exitCode", row);
  return rows.all.some((row) => passes(row) && fails(row))
    ? "it is good for a call whose record tells of an error; what marks a failure?"
    : undefined;
}

/** The cost of each call follows its tokens. One that rises faster and never falls is a sum. */
function doubtOfCost(rows: RuleSamples): string | undefined {
  const costAt = (row = 0) => rows.amount("cost", row);
  const rateAt = (row = 0) =>
    costAt(row) / (rows.amount("input", row) + rows.amount("output", row));
  const series = [...groupBy(rows.all.filter(costAt), (row) => rows.session(row)).values()].filter(
    ({ length }) => length > 2,
  );
  const isRunning = (own: number[]) =>
    own.slice(1).every((row, at) => costAt(row) > costAt(own[at])) &&
    rateAt(own.at(-1)) > 1.8 * rateAt(own[0]);
  return series.length > 0 && series.every(isRunning)
    ? "of this record alone, or a running total?"
    : undefined;
}

function doubtOfCount(rows: RuleSamples, name: FieldName): string | undefined {
  const isGuess =
    /estimat|approx/i.test(`${rows.column(name)?.path}`) ||
    rows.rule.shape.columns.some(
      ({ path, samples }) =>
        isNamed(path, /^(is_|usage_|tokens_)?estimated$/) && samples.includes(true),
    );
  return isGuess ? "counted by the provider, or an estimate?" : undefined;
}

const CHECKS: Partial<Record<FieldName, typeof doubtOfCount>> = {
  arguments: doubtOfArguments,
  cost: doubtOfCost,
  input: doubtOfCount,
  output: doubtOfCount,
};

/** A rule with a doubt on each field that the samples do not bear out. */
export function checkFields(rule: DraftRule): DraftRule {
  const rows = new RuleSamples(rule);
  const checks = { ...CHECKS, ...(rule.kind.startsWith("tool") && { status: doubtOfStatus }) };
  const fields = { ...rule.fields };
  for (const name of Object.keys(checks) as FieldName[]) {
    const entry = fields[name];
    if (entry && !entry.doubt) fields[name] = { ...entry, doubt: checks[name]?.(rows, name) };
  }
  return { ...rule, fields };
}
