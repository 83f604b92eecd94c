import { isObject, type JsonObject } from "../../input/json.ts";
import { opened } from "../../mapping/paths.ts";
import type { Layout } from "./layout.ts";
import { lastKey } from "./names.ts";
import { Slot } from "./slot.ts";

const MOST_REMEMBERED_KEYS = 20_000;

/** One key of one object. */
export interface Member {
  slot: Slot;
  object: JsonObject;
  key: string;
  value: unknown;
}

/** A record, or an object in one of its lists. */
export interface Unit {
  /** As in `user`, or `user > content[] tool_result` for an item. */
  kind: string;
  /** The path of the list, as in `message.content[]`; empty for a record. */
  root: string;
  members: Member[];
}

export const UNTYPED = "(untyped)";
export const ITEM = " > ";

/** The value of the field that tells a kind of record, or of item, from the others. */
export const labelIn = (kind: string): string => kind.replace(/^.* > \S+ ?/, "");

/** An empty object that the census enters is not blank itself: its fields have gone. */
export function isBlank({ slot, value }: Member): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isObject(value)) return !slot.entered && Object.keys(value).length === 0;
  return value === null || value === undefined || value === "";
}

/** Makes the function that splits a record into its units. */
export function unitFinder(layout: Layout): (record: JsonObject) => Unit[] {
  /** By holder and key. A key that is data has `null`. */
  const slotsByHolder = new Map<string, Map<string, Slot | null>>();
  let remembered = 0;

  function addMembers(members: Member[], object: JsonObject, holder: string): Member[] {
    const slots = slotsByHolder.get(holder) ?? new Map<string, Slot | null>();
    for (const key of Object.keys(object)) {
      let slot = slots.get(key);
      if (slot === undefined) {
        const use = layout.useOf(holder, key);
        slot = use ? new Slot(use, holder, layout) : null;
        if (remembered++ < MOST_REMEMBERED_KEYS) slotsByHolder.set(holder, slots.set(key, slot));
      }
      if (!slot) continue;
      const value = layout.mapping && slot.entered ? opened(object[key]) : object[key];
      members.push({ slot, object, key, value });
      if (slot.entered && isObject(value)) addMembers(members, value, slot.path);
    }
    return members;
  }

  const rankOf = ({ slot }: Member) => layout.typePaths.indexOf(slot.path);

  function kindOf(members: readonly Member[], root: string, above: string | undefined): string {
    const types = members.filter((member) => member.slot.tellsKind && !isBlank(member));
    if (types.length > 1) types.sort((a, b) => rankOf(a) - rankOf(b));
    const label = types.map(({ value }) => layout.labelOf(value)).join(" ");
    if (above === undefined) return label || UNTYPED;
    return above + ITEM + lastKey(root) + (label && ` ${label}`);
  }

  function addUnits(units: Unit[], object: JsonObject, root: string, above?: string): Unit[] {
    const members = addMembers([], object, root);
    const kind = kindOf(members, root, above);
    units.push({ kind, root, members });
    for (const { slot, value } of members) {
      if (!slot.entered || !Array.isArray(value)) continue;
      for (const item of value) if (isObject(item)) addUnits(units, item, slot.items, kind);
    }
    return units;
  }

  return (record) => addUnits([], record, "");
}
