import { groupBy } from "../../model/collections.ts";
import { named, says } from "../names.ts";
import { presentIn } from "./columns.ts";
import { AGAIN, constant, type DraftRule, lossRule, SUM } from "./draft.ts";
import { fieldsIn } from "./fields.ts";
import type { RecordShape } from "./profile.ts";
import { amountOf, ancestorFinder, ownIdsOf, RuleSamples, spanIdsOf } from "./rows.ts";

// Logs repeat a response's usage in histories, in the spans around it and in totals. A rule for
// model calls stays active only if the samples show that it counts each call once.

const METERS = ["input", "output", "cost"] as const;
type Meter = (typeof METERS)[number];

const TWICE = "some of these have the same usage; which id makes them one call?";
/** Calls have the same usage by chance, but no larger share of them than this. */
const MOST_ALIKE = 0.15;
/** Responses that stream at once mingle their records, but for no longer than this. */
const LONGEST_RESPONSE_MS = 600_000;
const LONGEST_SUM = 500;

const usageOf = (rows: RuleSamples, row: number) => METERS.map((name) => rows.amount(name, row));
const meteredIn = (rows: RuleSamples) => rows.all.filter((row) => usageOf(rows, row).some(Boolean));
const sumOf = (rows: RuleSamples, name: Meter) =>
  rows.all.reduce((sum, row) => sum + rows.amount(name, row), 0);

/** One row for each call that a rule would count. */
function callsIn(rows: RuleSamples): number[] {
  const hasIds = !rows.rule.fields.id?.doubt;
  const idOf = (row: number) => (hasIds && rows.value("id", row)) || `#${row}`;
  return [
    ...new Map(meteredIn(rows).map((row) => [`${rows.session(row)} ${idOf(row)}`, row])).values(),
  ];
}

/** The records of a streamed response have one input, and an output that grows. */
function requestOf(rows: RuleSamples, row: number): string {
  const inputs = (["input", "cacheRead", "cacheWrite"] as const).map((name) =>
    rows.amount(name, row),
  );
  return `${inputs[0] ? inputs : usageOf(rows, row)}`;
}

const alikeIn = (rows: RuleSamples) => [
  ...groupBy(callsIn(rows), (row) => `${rows.session(row)} ${requestOf(rows, row)}`).values(),
];

/** Gives a rule the id that its records share exactly where they have the same usage. */
function withSharedId(rows: RuleSamples): RuleSamples {
  const { rule } = rows;
  const groups = alikeIn(rows);
  // Where usage never varies in a session, any id of the session would seem to fit.
  const sessions = new Set(rows.all.map(rows.session, rows));
  if (groups.length <= sessions.size || groups.every(({ length }) => length === 1)) return rows;
  const id = ownIdsOf(rule.shape).find(({ samples }) => {
    const ids = groups.map((group) => new Set(group.map((row) => samples[row])));
    const all = new Set(ids.flatMap((own) => [...own]));
    return ids.every(({ size }) => size === 1) && all.size === ids.length && !all.has(undefined);
  });
  return id
    ? new RuleSamples({ ...rule, fields: { ...rule.fields, id: { value: id.path } } })
    : rows;
}

/** Whether two records with the same usage are plainly of two calls. `a` is the one above. */
function areApart(rows: RuleSamples, a: number, b: number): boolean {
  const [first, second] = [rows.value("model", a), rows.value("model", b)];
  if (first !== undefined && second !== undefined && first !== second) return true;
  const isLater = rows.instant("time", b) - rows.instant("time", a) > LONGEST_RESPONSE_MS;
  return isLater && b > a + 1 && rows.session(b - 1) === rows.session(b);
}

function hasCopies(rows: RuleSamples): boolean {
  const groups = alikeIn(rows);
  const extra = groups.flatMap((group) =>
    group.slice(1).filter((row, at) => !areApart(rows, group[at] ?? 0, row)),
  ).length;
  const varies = new Set(groups.map(([row = 0]) => requestOf(rows, row))).size > 1;
  const isRunning = METERS.some((name) => rows.rule.fields[name]?.doubt);
  if (extra > (isRunning ? 0 : MOST_ALIKE * groups.flat().length) && varies) return true;
  const { own, parent } = spanIdsOf(rows.rule.shape);
  const areOne = (a: number, b: number) =>
    rows.overlap(a, b) ||
    (own?.samples[a] !== undefined &&
      [own, parent].some((id) => id?.samples[b] === own.samples[a]));
  return groups.some((group) =>
    group.slice(1).some((row, at) => areOne(row, group[at] ?? 0) || areOne(group[at] ?? 0, row)),
  );
}

/** Whether a record with other keys than those above it has the sum of their usage. */
function hasSubtotals(rows: RuleSamples): boolean {
  const keysOf = (row = 0) =>
    `${rows.rule.shape.columns.map(({ samples }) => samples[row] === undefined)}`;
  const isSum = (row: number, above: readonly number[]) => {
    let left = usageOf(rows, row).slice(0, 2);
    return above.toReversed().some((one) => {
      left = left.map((amount, at) => amount - Number(usageOf(rows, one)[at]));
      return left.every((amount) => amount === 0);
    });
  };
  return [...groupBy(callsIn(rows), (row) => rows.session(row)).values()].some((own) =>
    own.some(
      (row, at) =>
        at > 0 &&
        rows.amount("input", row) > 0 &&
        keysOf(row) !== keysOf(own[at - 1]) &&
        isSum(row, own.slice(Math.max(0, at - LONGEST_SUM), at)),
    ),
  );
}

/** Tells whether a count is that of one of some calls, or the sum of several in a row. */
function explainer(calls: readonly RuleSamples[], name: Meter): (amount: number) => boolean {
  const whole = (amount: number) => Math.round(amount * 1e6);
  const all = calls
    .flatMap((rows) => callsIn(rows).map((row) => ({ rows, row })))
    .map(({ rows, row }) => {
      const [read, written] = [rows.amount("cacheRead", row), rows.amount("cacheWrite", row)];
      const parts = name === "input" ? [0, read + written, -read] : [0];
      const amounts = parts.map((part) => whole(rows.amount(name, row) + part));
      return { session: rows.session(row), model: rows.value("model", row), amounts };
    });
  const series = [
    all,
    ...groupBy(all, ({ session }) => session).values(),
    ...groupBy(all, ({ session, model }) => `${session} ${model}`).values(),
  ];
  const runningSums = series.flatMap((own) =>
    (all[0]?.amounts ?? []).map((_, way) => {
      let sum = 0;
      return new Set([0, ...own.map(({ amounts }) => (sum += amounts[way] ?? 0))]);
    }),
  );
  const single = new Set(all.flatMap(({ amounts }) => amounts));
  const isSum = (amount: number) =>
    runningSums.some((sums) => [...sums].some((before) => sums.has(before + amount)));
  return (amount) => amount === 0 || single.has(whole(amount)) || isSum(whole(amount));
}

/** Why a further rule may count again what the rules before it count. */
function overlapOf(rows: RuleSamples, before: readonly RuleSamples[]): string | undefined {
  const { label, each } = rows.rule.shape;
  const meter = METERS.find((name) => rows.column(name) && before[0]?.column(name));
  const isCall = says(label, "model") || (rows.rule.fields.model && !says(label, "session"));
  if (!meter || !isCall || says(label, "start") || each !== before[0]?.rule.shape.each)
    return AGAIN;
  const amounts = meteredIn(rows).map((row) => rows.amount(meter, row));
  if (
    amounts.slice(0, 100).filter(explainer(before, meter)).length * 2 >
    Math.min(amounts.length, 100)
  ) {
    return AGAIN;
  }
  const isLarger = (other: RuleSamples) =>
    sumOf(rows, meter) >= sumOf(other, meter) && rows.all.length < other.all.length;
  return before.every(isLarger) ? SUM : undefined;
}

/** The rules of which some span holds another that has usage. */
function wrappersAmong(
  metered: readonly RuleSamples[],
  shapes: readonly RecordShape[],
): Set<RuleSamples> {
  const ancestorsOf = ancestorFinder(shapes);
  const idsOf = (rows: RuleSamples) => {
    const { own } = spanIdsOf(rows.rule.shape);
    return meteredIn(rows).map((row) => own?.samples[row]);
  };
  const above = new Set(metered.flatMap(idsOf).flatMap((id) => [...ancestorsOf(id)]));
  const isWrapper = (rows: RuleSamples) =>
    rows.column("endTime") && idsOf(rows).some((id) => above.has(id));
  return new Set(metered.filter(isWrapper));
}

/** Records that say they used no tokens may be copies or placeholders, unless they failed. */
function emptyResponses(rows: RuleSamples): DraftRule[] {
  const [input, output, metered] = [rows.column("input"), rows.column("output"), meteredIn(rows)];
  const usual = new Set(metered.map((row) => rows.value("status", row)));
  const { rule } = rows;
  if (!input) return [];
  const note = "these used no tokens; if they are no calls, or failed ones, say so";
  // Tracers also write spans with no usage at all, for a call's start or its first token.
  const isSpan = spanIdsOf(rule.shape).parent && rows.column("endTime");
  // A message that has neither usage nor the model that the others name may be a fixed text.
  const model = isSpan ? undefined : rows.column("model");
  const takesUnmetered = !Object.values(rule.when ?? {}).includes("*");
  return ((isSpan || model) && takesUnmetered ? [0, null] : [0]).flatMap((none) => {
    const empty = [input, output, none === null && model].flatMap((column) =>
      column ? [[column.path, none]] : [],
    );
    const when = { ...rule.when, ...Object.fromEntries(empty) };
    const own = new RuleSamples({ ...rule, when }).all;
    if (!own.some((row) => usual.has(rows.value("status", row)))) return [];
    return { ...rule, when, note, fields: { ...rule.fields, status: constant("pending") } };
  });
}

/** A loss rule for each shape with usage that the active rules do not account for. */
function unreadUsage(shapes: readonly RecordShape[], active: readonly RuleSamples[]): DraftRule[] {
  const hasInput = active.some((rows) => rows.column("input"));
  const meters = METERS.filter((name) => name !== "cost" || !hasInput);
  const explainers = meters.map((name) => [name, explainer(active, name)] as const);
  return shapes.flatMap((shape) => {
    const isActive = active.some(({ rule }) => rule.shape === shape);
    const column = explainers
      .filter(([name]) => !isActive || active.some((rows) => rows.column(name)))
      .flatMap(([name, isExplained]) =>
        named(fieldsIn(shape), name).filter(
          (one) => !presentIn(one).map(amountOf).every(isExplained),
        ),
      )
      .at(0);
    return column ? [lossRule("models", shape, { [column.path]: "*" })] : [];
  });
}

/** A total stands for its session, so there must be one of it, and no larger one beside it. */
function checkTotal(rows: RuleSamples, totals: readonly RuleSamples[]): DraftRule {
  const { rule, all } = rows;
  const isOnce =
    rule.shape.each?.endsWith("*") || new Set(all.map(rows.session, rows)).size === all.length;
  const isWhole = totals.every((other) => sumOf(other, "output") <= sumOf(rows, "output"));
  return isOnce && isWhole ? rule : { ...rule, doubt: rule.doubt ?? "is it all of a run's usage?" };
}

/** The rules for model calls and totals, with a doubt on each that the samples do not bear out. */
export function checkModels(
  rules: readonly DraftRule[],
  shapes: readonly RecordShape[],
): DraftRule[] {
  const ofKind = (kind: string) =>
    rules.filter((rule) => rule.kind === kind).map((rule) => new RuleSamples(rule));
  const [calls, totals] = [ofKind("modelCall").map(withSharedId), ofKind("total")];
  const metered = calls.filter((rows) => meteredIn(rows).length > 0);
  const wrappers = wrappersAmong(metered, shapes);
  const rank = (rows: RuleSamples) => {
    const { label, each = "" } = rows.rule.shape;
    const isResponse = says(label, "model") && !says(label, "start");
    return callsIn(rows).length * 100 + Number(isResponse) * 10 - each.split("[").length;
  };
  const doubts = new Map<RuleSamples, string | undefined>();
  const active: RuleSamples[] = [];
  for (const rows of metered.toSorted((a, b) => rank(b) - rank(a))) {
    let { doubt } = rows.rule;
    if (wrappers.has(rows) || hasSubtotals(rows)) doubt ??= SUM;
    if (hasCopies(rows)) doubt ??= TWICE;
    if (active.length > 0) doubt ??= overlapOf(rows, active);
    doubts.set(rows, doubt);
    if (!doubt) active.push(rows);
  }
  // Failures and calls with no usage count only beside the responses that do.
  const [source] = metered.length > 0 ? active : calls;
  const checked = calls.flatMap((rows) => {
    const { rule } = rows;
    const isApart = !source || (rule.shape.each !== source.rule.shape.each && rows.all.length > 0);
    const doubt = doubts.get(rows) ?? rule.doubt ?? (isApart ? AGAIN : undefined);
    return doubt ? { ...rule, doubt } : [...emptyResponses(rows), rule];
  });
  const sums = totals.map((rows) => checkTotal(rows, totals));
  const isSummed = metered.length === 0 && (sums.length === 0 || sums.some(({ doubt }) => !doubt));
  return [
    ...checked,
    ...sums,
    ...(isSummed ? [] : unreadUsage(shapes, active)),
    ...rules.filter(({ kind }) => kind !== "modelCall" && kind !== "total"),
  ];
}
