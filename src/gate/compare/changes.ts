import type { Audit } from "../../audit/audit-schema.ts";
import type { EventKind } from "../../mapping/language.ts";
import type { EventBaseline, FormatBaseline } from "../baseline-schema.ts";
import type { Census } from "../census/census.ts";
import { type KindCount, kindsInOrder } from "../census/counts.ts";
import { UNNAMED } from "../census/layout.ts";
import { likeness, RESPELLED } from "../census/names.ts";
import { ITEM, labelIn } from "../census/walk.ts";
import { type Change, fieldChanges, fieldsIn } from "./field-changes.ts";

/**
 * For an event of a mapping, the events that do not come without it, and how many it takes to be
 * sure: a kill leaves a few calls without results, and a turn without its end.
 */
const IMPLIED_BY: Partial<Record<EventKind, Partial<Record<EventKind, number>>>> = {
  modelCall: { toolCall: 2 },
  toolCall: { toolResult: 2 },
  toolResult: { toolCall: 3 },
  prompt: { turnEnd: 1 },
  turnStart: { turnEnd: 1 },
  turnEnd: { sessionEnd: 1, turnStart: 3 },
};

const SAME_SHAPE = 0.6;

const parentOf = (name: string) => name.split(ITEM).slice(0, -1).join(ITEM);

/** How much of a baseline's kind another has, from 0 to 1; 0 if it lacks a field that is always there. */
function overlap(event: EventBaseline, kind: KindCount, isType: (path: string) => boolean): number {
  const has = (path: string) => isType(path) || kind.fields.has(path);
  if (!Object.keys(event.always ?? {}).every(has)) return 0;
  const old = [...Object.keys(fieldsIn(event)), ...(event.others ?? [])];
  return old.filter(has).length / old.length;
}

/** A kind of record that shows that another, of which there is none, should have been written. */
function signOfMissing(name: string, census: Census) {
  const { layout, kinds } = census;
  const eventsIn = (kind: string) => layout.eventsOf(labelIn(kind));
  const written = [...kinds.keys()].flatMap(eventsIn);
  const missing = eventsIn(name).filter((event) => !written.includes(event));
  return kindsInOrder(census).find(([other, { units }]) =>
    missing.some((event) =>
      eventsIn(other).some((sign) => units >= (IMPLIED_BY[event]?.[sign] ?? Infinity)),
    ),
  );
}

/** Whether a kind of record that the log does not show has a new name, or is no longer written. */
function typeChanges(name: string, before: FormatBaseline, census: Census, audit: Audit): Change[] {
  const { layout } = census;
  const event = before.events[name] ?? {};
  const typePaths = Object.keys(fieldsIn(event)).filter((path) => layout.tellsKind(path));
  if (typePaths.length === 0) return [];
  const fresh = kindsInOrder(census)
    .filter(([other]) => !Object.hasOwn(before.events, other) && parentOf(other) === parentOf(name))
    .map(([other, kind]) => ({
      label: labelIn(other),
      kind,
      score: overlap(event, kind, (path) => typePaths.includes(path)),
      alike: likeness(labelIn(name), labelIn(other)),
    }))
    .filter(({ score }) => score >= SAME_SHAPE)
    .sort((a, b) => b.alike - a.alike || b.score - a.score);

  const isForeign = (label: string, alike: number) =>
    layout.mapping
      ? !layout.maps(label)
      : alike === RESPELLED ||
        Object.keys(audit.log.unknownTypes).some((type) => type.endsWith(label));
  for (const { label, kind, alike } of fresh) {
    const untyped = fieldChanges(name, event, kind, layout).filter(({ path }) =>
      typePaths.includes(path),
    );
    if (untyped.length > 0) {
      const sure =
        Boolean(layout.mapping) || kind.units > 1 || untyped.some((one) => one.renamedTo);
      return untyped.map((change) => ({ ...change, sure }));
    }
    if (!isForeign(label, alike)) continue;
    const ordered = layout.typePaths.filter((own) => typePaths.includes(own));
    const differing = labelIn(name)
      .split(" ")
      .findIndex((part, at) => part !== label.split(" ")[at]);
    const path = ordered[differing] ?? ordered.at(-1) ?? typePaths[0] ?? "";
    const renamedTo = label.includes(UNNAMED) ? undefined : label;
    const sign = renamedTo ? undefined : "such records under another name";
    return [
      { how: "type-renamed", path, event: name, sure: true, renamedTo, sign, at: kind.first },
    ];
  }

  const [sign, kind] = signOfMissing(name, census) ?? [];
  const [path = ""] = typePaths;
  if (!kind) return [];
  const shown = `"${sign}" records`;
  return [{ how: "type-gone", path, event: name, sure: true, sign: shown, at: kind.first }];
}

/** Every way in which a log's records differ from the baseline's. */
export function changesSince(before: FormatBaseline, census: Census, audit: Audit): Change[] {
  return Object.entries(before.events).flatMap(([name, event]) => {
    const kind = census.kinds.get(name);
    return kind
      ? fieldChanges(name, event, kind, census.layout)
      : typeChanges(name, before, census, audit);
  });
}
