import type { Builder } from "../../builder/builder.ts";
import { asId, count, name, number, object, time } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { under } from "../declare.ts";
import type { Format } from "../format.ts";
import { otlp } from "../otlp/envelope.ts";
import type { DshEvent, DshNote } from "./events.ts";
import { parseJsonText } from "./read/content.ts";
import { DATA_FIELDS, DETAILS, eventReader } from "./read/details.ts";
import { TOOLS } from "./read/tools.ts";
import { resolve } from "./replay/resolve.ts";
import { DSH, telemetryScheme } from "./schemes.ts";

/** A `SessionTelemetryRecord`, as a backend's lines and its OTLP log records both give it. */
interface Delivered {
  attributes: JsonObject;
  body: unknown;
  time?: number;
  isError: boolean;
  /** The event's own members, which later releases send beside its data. */
  envelope?: unknown;
  release?: string;
}

const OTLP_ERROR_SEVERITY = 17;

const HIDDEN_FAILURES = {
  command: "commands that failed",
  request: "model requests that failed",
};

function hiddenFailure(event: DshEvent): keyof typeof HIDDEN_FAILURES | undefined {
  if (event.kind === "retry" || ("failure" in event && event.failure)) return "request";
  if (event.kind !== "result") return undefined;
  const { status, exitCode } = event.asShell;
  return status === "error" || (typeof exitCode === "number" && exitCode !== 0)
    ? "command"
    : undefined;
}

function warnings(seen: ReadonlySet<string>): string[] {
  const hidden = Object.entries(HIDDEN_FAILURES).filter(([kind]) => seen.has(kind));
  if (hidden.length === 0) return [];
  const what = hidden.map(([, words]) => words).join(" and ");
  return [`a filter on severity ERROR would miss this log's ${what}: dsh sends them as INFO`];
}

function keepOperation(
  id: string,
  { attributes, body, time }: Delivered,
  out: Builder<DshNote>,
): void {
  const op = name(attributes["telemetry.op"]);
  if (op === "shutdown") out.note(id, `shutdown:${time}`, { kind: "shutdown", time });
  else if (op === "agent-error") {
    const error = name(attributes["error.name"] ?? object(body).name);
    const kept = { kind: "agent-error", time, error, turn: asId(attributes.turn) } as const;
    out.note(id, `error:${fingerprint([kept, object(body).message])}`, kept);
  } else out.unknownType(op, "ops ");
}

function openTelemetry(out: Builder<DshNote>) {
  const read = eventReader(out);
  let position = 0;
  return (record: Delivered): void => {
    const { attributes } = record;
    const whole = object(parseJsonText(attributes.content));
    const row: JsonObject = {
      type: attributes["event.type"],
      seq: attributes["event.seq"],
      data: record.body,
      ...object(record.envelope),
      ...whole,
    };
    const named = asId(attributes["session.id"] ?? attributes.sessionId);
    const id = named ?? out.file;
    const parent = asId(attributes["session.parent_id"]);
    const seedLength = count(attributes["session.seed_length"]);
    const isOperation = attributes["telemetry.op"] !== undefined;
    // An operational record has no header facts, so any event's word goes before its own.
    const version = isOperation ? -1 : (count(attributes["session.format_version"]) ?? 0);
    out.note(id, `session:${version}`, {
      kind: "session",
      exported: true,
      version,
      release: record.release,
      anonymous: named === undefined || undefined,
      cwd: name(attributes["session.cwd"]),
      parent,
      seedLength,
    });
    if (isOperation) {
      keepOperation(id, record, out);
      return;
    }
    const seq = count(row.seq);
    const place = {
      version,
      seq: seq ?? Math.max(position, seedLength ?? 0),
      unnumbered: seq === undefined,
    };
    position = place.seq + 1;
    const event = read(row, { ...place, time: time(row.time) ?? record.time }, { id, parent });
    const hidden = record.isError ? undefined : hiddenFailure(event);
    if (hidden) out.saw(hidden);
  };
}

/** The reader, given where one kind of delivery puts a record's other members. */
function reading(
  adapt: (record: JsonObject) => Omit<Delivered, "attributes" | "body">,
): Pick<Format<DshNote>, "producers" | "tools" | "open" | "resolve" | "warnings"> {
  return {
    producers: [DSH],
    tools: TOOLS,
    open(out) {
      const read = openTelemetry(out);
      return (record) =>
        read({ ...adapt(record), attributes: object(record.attributes), body: record.body });
    },
    resolve,
    warnings,
  };
}

const FIELDS = ["attributes", ...under("body", ["message", ...DATA_FIELDS])];

const isDshRecord = ({ attributes }: JsonObject) =>
  DETAILS.has(object(attributes)["event.type"]) || "telemetry.op" in object(attributes);

const RECORDS = telemetryScheme("dsh-telemetry", "dsh telemetry records", "time");
const LOGS = telemetryScheme("dsh-otel", "dsh OTLP logs", "timeMs");

/** dsh's telemetry records as a backend receives them, one to a line. */
export const dshTelemetry: Format<DshNote> = {
  id: RECORDS.id,
  title: RECORDS.title,
  schemes: [RECORDS],
  kinds: ["attributes.event.type"],
  fields: [...FIELDS, "channel", "time", "severity", "sourceEvent.envelope"],
  recognises: (record) =>
    (record.channel === "ledger" || record.channel === "ops") && isDshRecord(record),
  ...reading((record) => ({
    time: time(record.time),
    isError: name(record.severity)?.toLowerCase() === "error",
    envelope: object(record.sourceEvent).envelope,
  })),
};

/** The same records as dsh's own exporter sends them. */
export const dshOtel: Format<DshNote> = {
  id: LOGS.id,
  title: LOGS.title,
  schemes: [LOGS],
  envelope: otlp,
  kinds: ["attributes.event.type"],
  fields: [...FIELDS, "signal", "timeMs", "severityNumber", "eventName", "scope", "resource"],
  recognises: (record) =>
    record.signal === "log" &&
    (name(record.scope)?.includes("dsh-session-telemetry") ||
      (record.eventName === "session-log" && "content" in object(record.attributes)) ||
      (isObject(record.body) && "session.id" in object(record.attributes) && isDshRecord(record))),
  ...reading((record) => ({
    time: number(record.timeMs),
    isError: (number(record.severityNumber) ?? 0) >= OTLP_ERROR_SEVERITY,
    release: name(object(record.resource)["service.version"]),
  })),
};
