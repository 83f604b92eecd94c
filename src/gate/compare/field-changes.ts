import type { Position } from "../../model/facts.ts";
import type { EventBaseline } from "../baseline-schema.ts";
import {
  type KindCount,
  PRESENCES,
  type Presence,
  placesFor,
  type ValueType,
} from "../census/counts.ts";
import type { Layout } from "../census/layout.ts";
import {
  complaintIn,
  isFieldName,
  isUnder,
  joinPath,
  keyWithin,
  lastKey,
  likeness,
  RESPELLED,
  subjectOf,
} from "../census/names.ts";

const FEWEST_TO_MISS_AN_AMOUNT = 4;
/** A call or two may well have no arguments. */
const FEWEST_TO_BE_BLANKED = 4;

/** What has become of a field of one kind of record, or of the kind itself. */
export interface Change {
  how: "gone" | "blank" | "retyped" | "thinned" | "type-renamed" | "type-gone";
  path: string;
  event: string;
  /** One run's luck cannot explain it. */
  sure: boolean;
  /** It was always filled, and is now blank too often for a blank to be its real value. */
  blanked?: boolean;
  renamedTo?: string;
  /** What shows that the field's event did happen. */
  sign?: string;
  at: Position;
}

export const isOfType = ({ how }: Change): boolean => how === "type-renamed" || how === "type-gone";

interface Expected {
  path: string;
  holder: string;
  type: ValueType;
  presence: Presence;
}

export const fieldsIn = ({ always, mostly, nullable, sometimes }: EventBaseline) => ({
  ...always,
  ...mostly,
  ...nullable,
  ...sometimes,
});

function expectedIn(event: EventBaseline, root: string): Expected[] {
  const paths = Object.keys(fieldsIn(event)).sort((a, b) => b.length - a.length);
  return PRESENCES.flatMap((presence) =>
    Object.entries(event[presence] ?? {}).map(([path, type]) => {
      const holder = paths.find((above) => isUnder(path, above)) ?? root;
      return { path, holder, type, presence };
    }),
  );
}

/** The new key that most likely took a field's place, and how alike their names are. */
function successorOf(old: Expected, event: EventBaseline, kind: KindCount, layout: Layout) {
  const key = keyWithin(old.path, old.holder);
  const isNew = (path: string) => !event.others?.includes(path);
  const unread = [...kind.fields].filter(
    ([path, field]) => !field.watched && field.filled && isNew(path),
  );
  const beside = unread.flatMap(([path, { holder, type, filled }]) => {
    const name = keyWithin(path, holder);
    const alike = likeness(key, name);
    // A baseline cannot know a key that looks like data, nor those of an object it never entered.
    if (holder !== old.holder || !isFieldName(name))
      return alike === RESPELLED ? { path, alike } : [];
    const asOften = (filled === placesFor(kind, holder)) === (old.presence === "always");
    const isFlag = old.type === "boolean" && layout.evidenceAt(old.path).length > 0;
    const byShape =
      type === old.type && asOften && (layout.mapping || isFlag || old.presence === "always");
    const byName = alike === RESPELLED || (alike > 0 && (type === old.type || subjectOf(key)));
    return byName || byShape ? { path, alike: alike + (byShape ? 0.5 : 0) } : [];
  });
  const moved = unread.flatMap(([above, { inside }]) =>
    [...inside]
      .filter((inner) => likeness(key, lastKey(inner)) === RESPELLED)
      .map((inner) => ({ path: joinPath(above, inner), alike: RESPELLED })),
  );
  // Ties go by name, as the order in which keys were met depends on the threads.
  const ranked = (all: typeof moved) => all.sort((a, b) => (a.path < b.path ? -1 : 1));
  return [...ranked(beside), ...ranked(moved)].sort((a, b) => b.alike - a.alike)[0];
}

/** A sign in a record that lacks the field. Failures have many forms, so any one sign of them serves. */
function signWithout({ path, holder }: Expected, event: EventBaseline, kind: KindCount) {
  const signs = event.signs?.[path] ?? [];
  const anyServes = subjectOf(keyWithin(path, holder)) === "failure";
  const showing = [...kind.patterns.values()].filter(
    (marks) => !marks.has(path) && (anyServes || signs.every((sign) => marks.has(sign))),
  );
  return signs.find((sign) => showing.some((marks) => marks.has(sign)));
}

function changeOf(old: Expected, event: EventBaseline, kind: KindCount, layout: Layout) {
  const places = placesFor(kind, old.holder);
  if (places === 0) return undefined;
  const now = kind.fields.get(old.path);
  const successor = successorOf(old, event, kind, layout);
  const sign = signWithout(old, event, kind);
  if (!now?.filled) {
    const fewest = {
      always: layout.mapping || layout.leadsToEvidence(old.path) ? 1 : 2,
      mostly: FEWEST_TO_MISS_AN_AMOUNT,
      nullable: now ? Infinity : 1,
      sometimes: Infinity,
    };
    const sure = places >= fewest[old.presence] || Boolean(successor ?? sign);
    const blanked = now && old.presence === "always" && places >= FEWEST_TO_BE_BLANKED;
    return {
      how: now ? "blank" : "gone",
      sure,
      blanked,
      renamedTo: successor?.path,
      sign,
    } as const;
  }
  // A mapping reads numbers and flags from text as well.
  const isStrict = !layout.mapping && (old.type === "number" || old.type === "boolean");
  if (isStrict && now.type !== old.type && now.type !== "mixed")
    return { how: "retyped", sure: true } as const;
  const renamedTo = successor && successor.alike >= RESPELLED ? successor.path : undefined;
  // A call that succeeds may quote a complaint, so one proves nothing while the field is still written.
  const proof = layout.mapping && !complaintIn(sign?.split("=")[1] ?? "") ? sign : undefined;
  if (now.filled >= places || (old.presence !== "always" && !proof)) return undefined;
  return { how: "thinned", sure: Boolean(proof ?? renamedTo), renamedTo, sign: proof } as const;
}

/** How the fields of one kind of record differ from the baseline's. */
export function fieldChanges(
  name: string,
  event: EventBaseline,
  kind: KindCount,
  layout: Layout,
): Change[] {
  return expectedIn(event, kind.root).flatMap((old) => {
    const change = changeOf(old, event, kind, layout);
    return change ? { ...change, path: old.path, event: name, at: kind.first } : [];
  });
}
