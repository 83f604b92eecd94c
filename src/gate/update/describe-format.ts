import { groupBy } from "../../model/group-by.ts";
import type { EventBaseline, FormatBaseline, Support } from "../baseline-schema.ts";
import { type FieldCount, type KindCount, type Presence, placesFor } from "../census/counts.ts";
import type { Layout } from "../census/layout.ts";
import { isVaried, showsLimit } from "../census/lengths.ts";
import { complaintIn, isFieldName, isUnder, keyWithin, subjectOf } from "../census/names.ts";
import type { Observed } from "../census/observed.ts";
import type { Swallowed } from "../census/swallowed.ts";
import { unique } from "../lists.ts";

const MOST = 2 / 3;
const FEWEST_TO_TELL = 3;

function presenceOf(path: string, field: FieldCount, kind: KindCount, layout: Layout): Presence {
  const places = placesFor(kind, field.holder);
  // One failure, or one subagent, says little of what the next will hold.
  // Nor does an object that only some records have: the next may be another tool's.
  const isTelling =
    layout.mapping !== undefined || (places === kind.units && (places > 1 || !subjectOf(path)));
  if (field.filled === places && isTelling) return "always";
  if (layout.mapping && field.filled + field.blank === places) return "nullable";
  const isAmount = field.type === "number" && !subjectOf(keyWithin(path, field.holder));
  return isAmount && field.filled >= Math.max(FEWEST_TO_TELL, MOST * places)
    ? "mostly"
    : "sometimes";
}

/** The marks that never came without a field, and that have to do with it by more than chance. */
function signsOf(path: string, field: FieldCount, kind: KindCount, layout: Layout): string[] {
  const patterns = [...kind.patterns.values()];
  const having = patterns.filter((marks) => marks.has(path));
  const lacking = patterns.filter((marks) => !marks.has(path));
  const subject = subjectOf(keyWithin(path, field.holder));
  const evidence = layout.evidenceAt(path);
  // A tool that writes the flag both ways writes it whatever happens.
  const isFlagOf = (tool: string) =>
    [true, false].every((flag) =>
      having.some((marks) => marks.has(tool) && marks.has(`${path}=${flag}`)),
    );
  const isTelling = (mark: string) => {
    const [other = "", value] = mark.split("=");
    const beside = kind.fields.get(other);
    if (!beside || other === path || isUnder(other, path) || isUnder(path, other)) return false;
    const key = keyWithin(other, beside.holder);
    if (!beside.watched && !isFieldName(key)) return false;
    if (layout.evidenceAt(other).includes("tool-name") && value)
      return evidence.includes("exit-code") || isFlagOf(mark);
    if (value === "failure" || complaintIn(value ?? ""))
      return subject === "failure" || evidence.includes("tool-status");
    if (subject && subjectOf(key) === subject) {
      return value !== undefined || (beside.type !== "number" && beside.type !== "boolean");
    }
    const inStep = beside.filled === field.filled && field.filled >= FEWEST_TO_TELL;
    return Boolean(layout.mapping) && inStep && value === undefined;
  };
  return unique(having.flatMap((marks) => [...marks])).filter(
    (mark) => !lacking.some((marks) => marks.has(mark)) && isTelling(mark),
  );
}

function describeEvent(kind: KindCount, matters: (path: string) => boolean, layout: Layout) {
  const filled = [...kind.fields].filter(([, field]) => field.filled > 0);
  const own = filled.filter(([path, { watched }]) => watched && matters(path));
  const event: EventBaseline = {};
  for (const [path, field] of own) {
    const presence = presenceOf(path, field, kind, layout);
    event[presence] = { ...event[presence], [path]: field.type ?? "mixed" };
    const signs =
      presence === "always" || presence === "mostly" ? [] : signsOf(path, field, kind, layout);
    if (signs.length > 0) event.signs = { ...event.signs, [path]: signs };
  }
  const holders = new Set(own.map(([, { holder }]) => holder));
  const others = [...kind.fields].flatMap(([path, { holder, watched }]) =>
    !watched && holders.has(holder) && isFieldName(keyWithin(path, holder)) ? path : [],
  );
  return { ...event, others: others.length > 0 ? others : undefined };
}

const wordsByPath = (swallowed: readonly Swallowed[]) =>
  Object.fromEntries(
    [...groupBy(swallowed, ({ path }) => path)].map(([path, own]) => [
      path,
      unique(own.flatMap(({ words }) => words.map(({ word }) => word))),
    ]),
  );

/** What a baseline keeps of one format's census: the fields that matter, without their counts. */
export function describeFormat(
  { census, swallowed }: Observed,
  supports: Support[],
): FormatBaseline {
  const { layout, kinds, lengths } = census;
  const relied = new Set(supports.flatMap(({ fields }) => fields));
  const matters = (path: string) =>
    layout.mapping !== undefined ||
    layout.leadsToEvidence(path) ||
    relied.has(path) ||
    [...relied].some((other) => isUnder(other, path));
  const events = [...kinds].map(([name, kind]) => [name, describeEvent(kind, matters, layout)]);
  return {
    events: Object.fromEntries(events),
    supports,
    uncapped: [...lengths].flatMap(([path, own]) =>
      isVaried(own) && !showsLimit(own) ? path : [],
    ),
    swallowed: swallowed.length > 0 ? wordsByPath(swallowed) : undefined,
  };
}
