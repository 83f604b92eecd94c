import { isObject, type JsonObject } from "../input/json.ts";
import { Text } from "../input/text.ts";
import type { Outcome } from "../model/facts.ts";
import { isPlaceholder } from "./marks.ts";

// Logs hold anything. These give `undefined`, or nothing to loop over, for a value of another type.

const NO_MEMBERS: JsonObject = Object.freeze(Object.create(null));

export const object = (value: unknown): JsonObject => (isObject(value) ? value : NO_MEMBERS);

export const array = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

export const objects = (value: unknown): JsonObject[] => array(value).filter(isObject);

/** A name: a string that is not empty, or a number as its digits. */
export function name(value: unknown): string | undefined {
  if (typeof value === "string") return value || undefined;
  return typeof value === "number" || value instanceof Text
    ? String(value) || undefined
    : undefined;
}

/** An id, or a tool's name. A mask is none, since a filter gives the same one to different things. */
export function asId(value: unknown): string | undefined {
  const text = name(value);
  return text === undefined || isPlaceholder(text) ? undefined : text;
}

/** A finite number, also when it is written as a string. */
export function number(value: unknown): number | undefined {
  const parsed = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof parsed === "number" && Number.isFinite(parsed) ? parsed : undefined;
}

/** A number of things: whole and not negative. */
export function count(value: unknown): number | undefined {
  const parsed = number(value);
  return parsed !== undefined && Number.isSafeInteger(parsed) && parsed >= 0 ? parsed : undefined;
}

/** Any moment from 2001 to 2286 has ten digits in seconds, so its size tells its unit. */
function inMilliseconds(since1970: number): number {
  if (since1970 >= 1e18) return since1970 / 1e6;
  if (since1970 >= 1e15) return since1970 / 1e3;
  return since1970 >= 1e9 && since1970 < 1e10 ? since1970 * 1e3 : since1970;
}

const ZONELESS = /[T ]\d\d:\d\d(?::[\d.]+)?$/;

/** Milliseconds since 1970, from such a count or an ISO 8601 date. With no zone it is UTC. */
export function time(value: unknown): number | undefined {
  if (typeof value !== "string" || value[4] !== "-") {
    const since1970 = number(value);
    return since1970 && inMilliseconds(since1970);
  }
  const parsed = Date.parse(!value.endsWith("Z") && ZONELESS.test(value) ? `${value}Z` : value);
  return Number.isNaN(parsed) ? undefined : parsed;
}

/** The status that an error flag gives, if it is a flag. */
export function statusOfFlag(failed: unknown): Outcome["status"] {
  if (typeof failed !== "boolean") return undefined;
  return failed ? "error" : "ok";
}
