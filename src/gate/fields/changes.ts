import type { EventBaseline, FormatBaseline, ValueType } from "../baseline-schema.ts";
import { CALL_CONTENT, type EvidenceLayout, UNNAMED, UNTYPED } from "./layout.ts";
import { isVaried, showsLimit } from "./lengths.ts";
import { bare, isUnder, lastKey, likeness, RESPELLED } from "./names.ts";
import type { FormatStats, KindStats } from "./stats.ts";

// What a baseline keeps of a format's fields, and which of them a later log no longer writes.

/**
 * So many records must have a field empty before it counts as emptied. A call or two may well have
 * no arguments.
 */
const FEWEST_TO_BE_BLANKED = 4;
/** A field or record that is rarer than this may be missing from the next log by chance. */
const RARE_ONCE_IN_RUNS = 10;

function describeKind({ records, fields }: KindStats, layout: EvidenceLayout, fewest: number) {
  const event: EventBaseline = {};
  for (const [path, { filled, blank, type }] of fields) {
    if (!type || filled < fewest || layout.evidenceWithin(path).length === 0) continue;
    const often = records > 1 && filled === records && bare(path) === path ? "always" : "sometimes";
    const group = blank > 0 && layout.mapping ? "nullable" : often;
    event[group] = { ...event[group], [path]: type };
  }
  const others = [...fields.keys()].filter((path) => !layout.reads(path));
  const hasEvidence = Object.keys(event).length > 0;
  return { ...event, others: hasEvidence && others.length > 0 ? others : undefined };
}

export function describeFields(
  stats: FormatStats,
  layout: EvidenceLayout,
  runs: number,
): FormatBaseline {
  const fewest = runs / RARE_ONCE_IN_RUNS;
  const kinds = [...stats.kinds].filter(([, { records }]) => records >= fewest);
  const varied = [...stats.lengths].flatMap(([path, { distinct }]) =>
    distinct.size > 1 && layout.evidenceAt(path).some((id) => CALL_CONTENT.includes(id))
      ? path
      : [],
  );
  return {
    varied: varied.length > 0 ? varied : undefined,
    events: Object.fromEntries(
      kinds.map(([name, kind]) => [name, describeKind(kind, layout, fewest)]),
    ),
    uncapped: [...stats.lengths].flatMap(([path, own]) =>
      isVaried(own) && !showsLimit(own) ? path : [],
    ),
  };
}

export interface FieldChange {
  path: string;
  kind: string;
  type: ValueType;
  /** Every such record had it. */
  wasAlways: boolean;
  /**
   * Fields of the same records that are read and that the baseline did not have. One of them may
   * have taken its place.
   */
  replacements: string[];
  /** Its key is still there, with no value. */
  isBlank: boolean;
  renamedTo?: string;
  /** The new key is so like it that even a known producer has probably renamed it. */
  isClearRename: boolean;
}

const fieldsIn = ({ always, mostly, nullable, sometimes }: EventBaseline) =>
  Object.entries({ ...always, ...mostly, ...nullable, ...sometimes });

/** Version 1 has the items of a record's lists apart, as in `user > content[] text`. */
const recordKind = (name: string) => name.split(" > ")[0] ?? name;

/** Of the new keys, the one that most likely took a field's place. */
function successorOf(path: string, type: ValueType, added: readonly [string, ValueType?][]) {
  const [first] = path.split(".");
  const ranked = added.flatMap(([other, otherType]) => {
    const alike = likeness(lastKey(path), lastKey(other));
    const isBeside = path.includes(".") ? other.startsWith(`${first}.`) : !other.includes(".");
    const fits = isBeside && type === otherType;
    return alike === RESPELLED || fits ? { other, score: alike + Number(fits) } : [];
  });
  // Ties go by name, as the order in which keys were met depends on the threads.
  return ranked.sort((a, b) => b.score - a.score || (a.other < b.other ? -1 : 1))[0];
}

/** The fields that have no value in any record of a kind that had them. */
export function goneFields(before: FormatBaseline, stats: FormatStats, layout: EvidenceLayout) {
  const events = Object.entries(before.events);
  const changes = events.flatMap(([name, event]): FieldChange[] => {
    const kind = recordKind(name);
    const now = stats.kinds.get(kind)?.fields;
    if (!now) return [];
    const old = events
      .filter(([other]) => recordKind(other) === kind)
      .flatMap(([, one]) => [...(one.others ?? []), ...fieldsIn(one).map(([path]) => path)]);
    const added = [...now].flatMap(([path, { type }]): [string, ValueType?][] =>
      type && !layout.reads(path) && !old.includes(path) ? [[path, type]] : [],
    );
    const replacements = [...now.keys()].filter(
      (path) => layout.reads(path) && !old.includes(path),
    );
    return fieldsIn(event).flatMap(([path, type]) => {
      const { filled = 0, blank = 0 } = now.get(path) ?? {};
      if (filled > 0 || layout.evidenceWithin(path).length === 0) return [];
      const wasAlways = kind === name && event.always?.[path] !== undefined;
      const isTooFew = blank < FEWEST_TO_BE_BLANKED && (!wasAlways || type === "object");
      if (blank > 0 && (event.nullable?.[path] !== undefined || isTooFew)) return [];
      const next = successorOf(path, type, added);
      const isFlag = type === "boolean" && layout.evidenceAt(path).includes("tool-status");
      const isClearRename = next !== undefined && (isFlag || next.score > RESPELLED);
      return {
        path,
        kind,
        type,
        wasAlways,
        replacements,
        isBlank: blank > 0,
        renamedTo: next?.other,
        isClearRename,
      };
    });
  });
  return changes.filter(
    ({ path, kind }) => !changes.some((above) => above.kind === kind && isUnder(path, above.path)),
  );
}

/** The kinds of record that a mapping has a rule for, and of which the log has none any more. */
export function goneKinds(before: FormatBaseline, { kinds }: FormatStats, layout: EvidenceLayout) {
  const used = new Set([...kinds.keys()].flatMap((kind) => layout.rulesOf(kind)));
  const added = [...kinds.keys()]
    .filter((kind) => !Object.hasOwn(before.events, kind) && !kind.includes(UNNAMED))
    .filter((kind) => layout.rulesOf(kind).length === 0)
    .sort();
  return Object.entries(before.events).flatMap(([kind, event]) => {
    const rules = layout.rulesOf(kind).filter((rule) => !used.has(rule));
    if (rules.length === 0 || recordKind(kind) !== kind) return [];
    const paths = Object.keys(event.always ?? {}).filter((one) => !layout.typePaths.includes(one));
    const next = added.find((one) => paths.every((path) => kinds.get(one)?.fields.has(path)));
    if (next !== UNTYPED) return { kind, rules, renamedTo: next };
    // The records have no type now, so the key of their type has a new name.
    const [renamedTo] = [...(kinds.get(next)?.fields ?? [])]
      .filter(([path, { type }]) => type === "string" && !layout.reads(path))
      .flatMap(([path]) => (event.others?.includes(path) ? [] : path))
      .sort();
    return { kind, rules, renamedTo };
  });
}
