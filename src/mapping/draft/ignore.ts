import { FREE_TEXT, typeLabel } from "../../builder/unread.ts";
import { named } from "../names.ts";
import type { Literal } from "../patterns.ts";
import { namesSampleRate } from "../read/sampling.ts";
import { mayCountTokens } from "../read/usage.ts";
import { WITH_DEFAULT } from "../unread/doubts.ts";
import { NO_VALUE } from "../unread/untaken.ts";
import { type DraftRule, pathsIn } from "./draft.ts";
import type { Column, RecordShape } from "./profile.ts";
import { RuleSamples } from "./rows.ts";

/** The value that tells a shape from the others. A message that comes only once may be content. */
function valueFor(
  { when, origins = [] }: RecordShape,
  active: readonly DraftRule[],
  type: string | undefined,
): Literal[] {
  const tests = Object.entries(when);
  // Where no rule takes a record of its type, the type is what goes unread.
  const isTypeRead = !type || active.some(({ shape }) => shape.when[type] === when[type]);
  const [path, value] = tests.at(isTypeRead ? -1 : 0) ?? [];
  if (value === null) return path === type ? [NO_VALUE] : [];
  return [value ?? []]
    .flat()
    .filter((one) => one !== "*")
    .map((one) => (origins.length === 1 && typeLabel(one) === FREE_TEXT ? FREE_TEXT : one));
}

const hasDefault = ({ fields }: DraftRule) =>
  Object.entries(fields).some(
    ([name, entry]) =>
      entry &&
      !entry.doubt &&
      pathsIn(entry).length > 0 &&
      (Object.hasOwn(Object(entry.value), "absent") || WITH_DEFAULT.some((one) => one === name)),
  );

/**
 * The keys of a rule's records that are no sign of a failure, a call, usage or sampling. They stand
 * beside the mapped ones, so they are no other names for those, as they might seem in a log
 * that lacks some.
 */
function unreadKeys(rule: DraftRule, read: readonly string[]): string[] {
  const { columns, each = "" } = rule.shape;
  const taken = new RuleSamples(rule).all;
  const isUsage = ({ path, samples }: Column) =>
    mayCountTokens(path) && (rule.kind !== "modelCall" || taken.some((row) => samples[row]));
  const signs = (["status", "failure", "exitCode", "tool"] as const).flatMap((name) =>
    named(columns, name),
  );
  const rates = columns.filter(({ path }) => namesSampleRate(path));
  const holds = (path: string) =>
    read.some((one) => /^[.[]/.test(one.replace(path, "")) && one.startsWith(path));
  return columns.flatMap((column) => {
    const { path } = column;
    const holder = columns.findLast((other) => path.startsWith(`${other.path}.`))?.path;
    const isReached = !holder || (holds(holder) && !read.includes(holder));
    const isUnread = isReached && !read.includes(path) && !holds(path);
    const isName = typeLabel(path.slice(each.length).replace(/^\.|\s/g, "")) !== FREE_TEXT;
    const hasRate = rates.some((rate) => `${rate.path}.`.startsWith(`${path}.`));
    const isSign = signs.includes(column) || isUsage(column) || hasRate;
    return isUnread && isName && !isSign ? path : [];
  });
}

/** What a draft's active rules leave unread, and the samples show to be no call and no usage. */
export function ignoreOf(
  rules: readonly DraftRule[],
  shapes: readonly RecordShape[],
  type?: string,
) {
  const active = rules.filter(({ doubt }) => !doubt);
  const read = active.flatMap(({ shape, when, fields }) => [
    ...Object.keys({ ...shape.when, ...when }),
    ...(shape.each ? [shape.each] : []),
    ...Object.values(fields).flatMap((entry) => (entry?.doubt ? [] : pathsIn(entry))),
  ]);
  const isTaken = (shape: RecordShape) =>
    active.some((rule) => (rule.shape.whole ?? rule.shape) === shape);
  const isRead = ({ each }: RecordShape) =>
    !each || active.some(({ shape }) => shape.each === each);
  const values = shapes.flatMap((shape) =>
    isTaken(shape) || !isRead(shape) ? [] : valueFor(shape, active, type),
  );
  const keys = active.flatMap((rule) => {
    const leavesRecords = rule.shape.label === "" && rule.when && rule.kind === "modelCall";
    return hasDefault(rule) || leavesRecords ? unreadKeys(rule, read) : [];
  });
  const isSuspect = active.some(({ shape }) => Object.values(shape.when).includes(FREE_TEXT));
  return [...new Set([...values, ...keys])].filter((name) => !isSuspect || name !== FREE_TEXT);
}
