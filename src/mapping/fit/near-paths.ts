import { distance } from "fastest-levenshtein";
import { isObject } from "../../input/json.ts";
import { opened, type Path, type Place, valueAt } from "../paths.ts";

const MOST_KEYS = 100;

export const letters = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, "");

/** Whether two paths differ by too little to name two things. Stricter than a suggestion. */
export function isSlip(path: string, other: string): boolean {
  const keys = other.split(".");
  const key = path.split(".").find((own, depth) => own !== keys[depth]) ?? "";
  return distance(letters(path), letters(other)) <= key.length / 4;
}

const valueAbove = ({ steps }: Path, depth: number, place: Place): unknown =>
  valueAt(place, { text: "", steps: steps.slice(0, depth) });

/** The path with each key that stands where it breaks off put in the place of the missing one. */
export function nearPaths(path: Path, place: Place): string[] {
  const { text, steps } = path;
  for (let depth = steps.length - 1; depth >= 0; depth--) {
    const above = steps[depth - 1]?.upTo;
    const held = valueAbove(path, depth, place);
    const holders = [held].flat().slice(0, MOST_KEYS).map(opened).filter(isObject);
    if (holders.length === 0 || steps[depth]?.to !== "key") continue;
    const rest = text.slice(steps[depth]?.upTo.length);
    const keys = [...new Set(holders.flatMap(Object.keys))].slice(0, MOST_KEYS);
    return keys.map((key) => `${above === undefined ? "" : `${above}.`}${key}${rest}`);
  }
  return [];
}

/** Whether a record has a rule's list, or shows that it has no item by an empty one on the way. */
export const showsList = (list: Path, record: Place): boolean =>
  list.steps.some(({ to }, depth) => {
    if (to !== "items" && to !== "members") return false;
    const holder = opened(valueAbove(list, depth, record));
    if (holder !== null && !Array.isArray(holder) && !isObject(holder)) return false;
    return depth === list.steps.length - 1 || Object.keys(holder ?? {}).length === 0;
  });
