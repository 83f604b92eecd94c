import { isPlaceholder } from "../../builder/marks.ts";
import { array, number, object, time } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { Text } from "../../input/text.ts";
import { STATUS_ERROR, STATUS_OK, STATUS_UNSET } from "./records.ts";

const MOST_NESTING = 64;

function anyValue(wrapped: unknown, depth: number): unknown {
  if (!isObject(wrapped) || depth > MOST_NESTING) return undefined;
  const plain = wrapped.stringValue ?? wrapped.boolValue ?? wrapped.bytesValue;
  if (plain !== undefined) return plain;
  const { intValue, doubleValue, arrayValue, kvlistValue } = wrapped;
  if (intValue !== undefined) {
    const parsed = number(intValue);
    return Number.isSafeInteger(parsed) ? parsed : intValue;
  }
  if (doubleValue !== undefined) return number(doubleValue) ?? doubleValue;
  if (isObject(arrayValue)) {
    return array(arrayValue.values).map((item) => anyValue(item, depth + 1) ?? null);
  }
  return isObject(kvlistValue) ? keyValues(kvlistValue.values, depth + 1) : undefined;
}

function keyValues(list: unknown, depth: number): JsonObject {
  const members: Record<string, unknown> = Object.create(null);
  for (const pair of array(list)) {
    const { key, value } = object(pair);
    if (typeof key === "string" || key instanceof Text) {
      members[String(key)] = anyValue(value, depth) ?? null;
    }
  }
  return members;
}

/** An `AnyValue` as plain JSON. An integer too large for a number stays as it was written. */
export const plainValue = (wrapped: unknown): unknown => anyValue(wrapped, 0);

/** A list of `KeyValue`s as an object, which CloudWatch has made of it already. */
export const plainAttributes = (list: unknown): JsonObject =>
  isObject(list) ? list : keyValues(list, 0);

const BASE64_ID = /^(?:[\w+/-]{11}=|[\w+/-]{22}==)$/;
const NO_ID = /^0*$/;

/** An id as lower-case hex. Writers that use the stock protobuf JSON mapping give base64. */
export function hexId(id: unknown): string | undefined {
  if (typeof id !== "string" || isPlaceholder(id)) return undefined;
  const isBase64 = id.endsWith("=") && BASE64_ID.test(id);
  const hex = isBase64 ? Buffer.from(id, "base64").toString("hex") : id.toLowerCase();
  return NO_ID.test(hex) ? undefined : hex;
}

/** Nanoseconds as milliseconds, good to a microsecond. Zero is how OTLP says "not set". */
export function milliseconds(nanoseconds: unknown): number | undefined {
  const parsed = number(nanoseconds);
  return parsed !== undefined && parsed > 0 ? Math.round(parsed / 1000) / 1000 : undefined;
}

/** A count since 1970 in any unit, or an ISO date with the microseconds that `Date` would drop. */
export function fineTime(value: unknown): number | undefined {
  const whole = time(value);
  if (whole === undefined) return undefined;
  const [, finer] = /:\d\d\.\d{3}(\d+)/.exec(`${value}`) ?? [];
  return finer ? whole + Number(`0.${finer}`) : Math.round(whole * 1000) / 1000 || undefined;
}

const STATUS_CODES = new Map([
  ["UNSET", STATUS_UNSET],
  ["OK", STATUS_OK],
  ["ERROR", STATUS_ERROR],
]);

/** A status code from its number or its name. Left out, it is unset. */
export function statusCode(code: unknown): number | undefined {
  if (code === undefined || code === null) return STATUS_UNSET;
  if (typeof code !== "string") return number(code);
  return STATUS_CODES.get(code.toUpperCase().replace(/^STATUS_?CODE[_.]/, "")) ?? number(code);
}

const SEVERITIES = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];

/** A severity from its number or its name: each level spans four numbers, from 1. */
export function severityNumber(severity: unknown): number | undefined {
  const named = typeof severity === "string" && /^SEVERITY_NUMBER_([A-Z]+)([2-4])?$/.exec(severity);
  if (!named) return number(severity);
  const level = SEVERITIES.indexOf(named[1] ?? "");
  return level < 0 ? undefined : level * 4 + Number(named[2] ?? 1);
}
