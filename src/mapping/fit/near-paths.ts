import { distance } from "fastest-levenshtein";
import { isObject } from "../../input/json.ts";
import { opened, type Path, type Place, parsePath, valueAt } from "../paths.ts";
import { memo } from "./memo.ts";

const MOST_KEYS = 100;

export const letters = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, "");

/** Whether two paths differ by too little to name two things. Stricter than a suggestion. */
export function isSlip(path: string, other: string): boolean {
  const keys = other.split(".");
  const key = path.split(".").find((own, depth) => own !== keys[depth]) ?? "";
  return distance(letters(path), letters(other)) <= key.length / 4;
}

/** The first so many steps of a path. */
export const pathAbove = ({ steps }: Path, depth: number): Path => ({
  text: steps[depth - 1]?.upTo ?? "",
  steps: steps.slice(0, depth),
});

/** The objects at a path, with JSON text opened. */
export const objectsAt = (place: Place, path: Path) =>
  [valueAt(place, path)].flat().map(opened).filter(isObject);

/** The path with each key that stands where it breaks off put in the place of the missing one. */
export function nearPaths(path: Path, place: Place): string[] {
  const { text, steps } = path;
  for (let depth = steps.length - 1; depth >= 0; depth--) {
    const above = pathAbove(path, depth);
    const holders = steps[depth]?.to === "key" ? objectsAt(place, above) : [];
    if (holders.length === 0) continue;
    const rest = text.slice(steps[depth]?.upTo.length);
    const keys = [...new Set(holders.flatMap(Object.keys))].slice(0, MOST_KEYS);
    return keys.map((key) => `${above.text}${depth > 0 ? "." : ""}${key}${rest}`);
  }
  return [];
}

/** Finds the paths of a record that are all but spelled as this one, and that `isFree` allows. */
export function slipFinder(path: Path, isFree: (near: string) => boolean) {
  const slipAt = memo((near: string) =>
    near !== path.text && isSlip(path.text, near) && isFree(near) ? [parsePath(near)] : [],
  );
  return (place: Place): Path[] => nearPaths(path, place).flatMap(slipAt);
}

/** Whether a path passes through JSON text, whose keys may be anyone's words. */
export const leadsIntoText = (path: Path, place: Place): boolean =>
  path.steps.some((_, depth) =>
    [valueAt(place, pathAbove(path, depth))].flat().some((held) => opened(held) !== held),
  );

/** Whether a record has a rule's list, or shows that it has no item by an empty one on the way. */
export const showsList = (list: Path, record: Place): boolean =>
  list.steps.some(({ to }, depth) => {
    if (to !== "items" && to !== "members") return false;
    const holder = opened(valueAt(record, pathAbove(list, depth)));
    if (holder !== null && !Array.isArray(holder) && !isObject(holder)) return false;
    return depth === list.steps.length - 1 || Object.keys(holder ?? {}).length === 0;
  });
