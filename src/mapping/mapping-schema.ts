import * as z from "zod";
import { toolsSchema } from "../config/tools.ts";
import type { Scalar } from "./patterns.ts";

const oneOrMore = <S extends z.ZodType>(item: S, error: string) =>
  z.union([item, z.array(item).min(1)], { error });

const path = z.string().min(1).meta({ id: "path" });
const paths = oneOrMore(path, "write a path, or a list of paths").meta({ id: "paths" });
const scalar = z.union([z.string(), z.number(), z.boolean()]).meta({ id: "scalar" });
const scalars = oneOrMore(scalar, "write a value, or a list of values");

const source = {
  path: paths.optional().describe("A path, or several, of which the first with a value serves."),
  key: z.literal(true).optional().describe("Take the key that the path's last `*` stands for."),
  word: z.int().min(1).optional().describe("Take only this word of the text, counting from 1."),
};

/** Where one thing is in a record: a path, paths to try in turn, or the long form. */
function field(id: string, value: z.ZodType<Scalar>, more: z.ZodRawShape = {}) {
  const long = z.strictObject({
    ...source,
    value: value.optional().describe("A constant, in place of a path."),
    values: z.record(z.string(), value).optional().describe("What each of the log's values means."),
    otherwise: value.optional().describe("What a value that `values` does not list means."),
    absent: value.optional().describe("What a missing, null or empty value means."),
    ...more,
  });
  const error = "write a path, a list of paths, or { path: … }";
  const schema = z.union([path, z.array(path).min(1), long], { error }).meta({ id: `${id}Field` });
  return (says: string) => schema.optional().describe(says);
}

const UNITS = ["ns", "us", "ms", "s", "min", "days"] as const;

export type Unit = (typeof UNITS)[number];

/** The words that a field may mean, where it is one of few. */
export const CHOICES = {
  status: ["ok", "error", "pending"],
  end: ["completed", "error", "interrupted", "limit", "blocked"],
  decision: ["allowed", "denied"],
  role: ["user", "system", "context"],
  of: ["models", "tools"],
  purpose: ["step", "title", "routing", "compaction", "other"],
} as const;

const name = field("name", z.string());
const amount = field("amount", z.number());
const flag = field("flag", z.boolean());
const choice = (of: keyof typeof CHOICES) => field(of, z.enum(CHOICES[of]));
const status = choice("status");
const counter = field("counter", z.number(), { per: z.enum(["session", "file"]).optional() });
const timed = field("time", z.number(), {
  unit: z.enum(UNITS).optional().describe("What a number counts."),
});
const content = field("content", z.string(), {
  hash: z.literal(true).optional().describe("The log holds a hash in place of the content."),
  maxLength: z.int().min(1).optional().describe("The writer cuts the content at this length."),
  join: z.literal(true).optional().describe("Take all of the paths together, not just the first."),
});

const common = {
  session: name("The id of the session. Without one, each file is a session."),
  parent: name("The id of the session that started this one as a subagent."),
  spawnCall: name("The id of the parent's call that started this session."),
  forkOf: name("The id of the session that a user forked this one from."),
  agent: name("The kind of agent."),
  cwd: name("The folder that relative paths of edited files start from."),
  release: name("The release of the program that wrote the log."),
  eventId: name("An id that is the record's own, by which a resent record counts once."),
  time: timed("When it happened."),
  sequence: counter("A number that counts every record from 0 or 1, so that a gap shows a loss."),
  order: amount("A number or a time that rises through a session, however the file is sorted."),
  turn: name("The id of the turn."),
};

const span = {
  endTime: timed("When it ended."),
  duration: timed("How long it took; in milliseconds, unless `unit` says otherwise."),
};

const errorCode = name("The error's code or class. Reports show it, so never a message.");
const callId = name("The id of the tool call.");

const outcome = {
  status: status("Whether the call succeeded."),
  exitCode: amount("A command's exit code."),
  result: content("What came back."),
  resultSize: amount("The length of the whole result, where `result` is a hash."),
  cut: flag("Whether the writer cut the result short."),
  error: errorCode,
  spawned: name("The id of the session that the call started."),
  effectsSeen: flag("Whether `edit` events list every file that this command changed."),
};

const usage = {
  model: name("The model's name."),
  input: amount("Input tokens."),
  output: amount("Output tokens."),
  cacheRead: amount("Input tokens read from the cache."),
  cacheWrite: amount("Input tokens written to the cache."),
  reasoning: amount("Reasoning tokens."),
  cost: amount("The cost in US dollars."),
};

/** Every kind of event with its fields, in the order that events of one record are taken to have. */
const EVENTS = {
  sessionStart: {},
  turnStart: {},
  prompt: {
    text: content("What was said."),
    role: choice("role")("Whose it is; `user` if unsaid."),
  },
  modelCall: {
    id: name("The id of the request or response. Records that share it are one call."),
    ...usage,
    provider: name("Who served the model."),
    contextWindow: amount("The size of the model's context window."),
    purpose: choice("purpose")("What the call was for; `step`, the agent's own loop, if unsaid."),
    status: status("Whether the attempt succeeded. Map it if failed ones are logged."),
    retried: flag("Whether a failed request was sent again."),
    attempt: amount("Which attempt at its request this is, counting from 1."),
    retries: amount("How many attempts failed before this one and have no record of their own."),
    httpStatus: amount("The response's HTTP status."),
    error: errorCode,
    request: content("All that the request held, system prompt included."),
    text: content("What the response said."),
    ...span,
  },
  toolCall: {
    id: callId,
    tool: name("The tool's name."),
    arguments: content("The call's arguments."),
    file: name("The file that an editing call changes, where no argument names it."),
    response: name("The `id` of the model call that issued it."),
    ...outcome,
    ...span,
  },
  approval: {
    id: callId,
    decision: choice("decision")("Whether the call was allowed."),
    decidedBy: name("Who or what decided, in a word."),
  },
  toolResult: { id: callId, ...outcome },
  edit: { id: callId, file: name("The changed file."), diff: content("What changed.") },
  compaction: {
    trigger: name("What set it off, in a word."),
    tokensBefore: amount("The context's size before."),
    tokensAfter: amount("The context's size after."),
  },
  reading: {
    surface: amount("The tokens of the conversation, by the agent's own meter."),
    total: amount("The tokens of the whole context, by the same meter."),
    delta: amount("The change since the last reading."),
  },
  error: { error: errorCode },
  loss: { of: choice("of")("Whose calls are missing; any records, if unsaid.") },
  turnEnd: { end: choice("end")("Why the turn ended.") },
  total: usage,
  sessionEnd: {},
};

export type EventKind = keyof typeof EVENTS;
export type FieldName =
  keyof typeof common | { [Kind in EventKind]: keyof (typeof EVENTS)[Kind] }[EventKind];

export const EVENT_KINDS = Object.keys(EVENTS) as EventKind[];

const each = path.optional().describe("A list, as `steps[]`, or a table, as `usage.*`, of events.");

const when = z
  .union([scalar, z.array(scalar).min(1), z.record(z.string(), scalars.nullable())], {
    error: "write a value of `type`, a list of them, or { path: value }",
  })
  .optional()
  .describe("Which records are this event: values of `type`, or values by path.");

/** A field in its long form. */
export interface FieldSpec {
  path?: string | string[];
  value?: Scalar;
  key?: true;
  word?: number;
  values?: Record<string, Scalar>;
  otherwise?: Scalar;
  absent?: Scalar;
  unit?: Unit;
  hash?: true;
  maxLength?: number;
  join?: true;
  per?: "session" | "file";
}

export type WrittenFields = Partial<Record<FieldName, string | string[] | FieldSpec>>;

export interface WrittenRule extends WrittenFields {
  when?: Scalar | Scalar[] | Record<string, Scalar | Scalar[] | null>;
  each?: string;
}

const rulesSchema = (kind: EventKind): z.ZodOptional<z.ZodType<WrittenRule | WrittenRule[]>> =>
  oneOrMore(
    z.strictObject({ when, each, ...EVENTS[kind], ...common }).meta({ id: `${kind}Rule` }),
    "write the event's fields, or a list of such rules",
  ).optional();

const markers = z.array(z.string().min(1)).optional();

export const mappingSchema = z.strictObject({
  version: z.literal([1, "1"]).describe("The version of the mapping language."),
  title: z.string().optional().describe("What reports call the log."),
  each,
  type: path.optional().describe("The path of the field that tells kinds of record apart."),
  sessionPer: z
    .enum(["file", "record"])
    .optional()
    .describe("What one session is, where no field names it; a `file`, if unsaid."),
  common: z.strictObject(common).optional().describe("Fields that every event has."),
  events: z
    .strictObject(
      Object.fromEntries(EVENT_KINDS.map((kind) => [kind, rulesSchema(kind)])) as Record<
        EventKind,
        ReturnType<typeof rulesSchema>
      >,
    )
    .describe("Which records are which events, and where their fields are."),
  ignore: z
    .array(scalar)
    .optional()
    .describe("Values of `type`, and other values or paths, that are known and of no use."),
  inputIncludesCache: z.boolean().optional().describe("Whether `input` counts cached tokens too."),
  outputIncludesReasoning: z
    .boolean()
    .optional()
    .describe("Whether `output` counts reasoning too."),
  dates: z.enum(["day-first", "month-first"]).optional().describe("How to read 01/02/2026."),
  decimal: z.enum([".", ","]).optional().describe("The decimal mark of numbers written as text."),
  redacted: markers.describe("Text that shows content to be redacted, beside the usual markers."),
  truncated: markers.describe("Text that shows content to be cut short, beside the usual markers."),
  tools: toolsSchema.nullish(),
  blindSpots: z.array(z.string()).optional().describe("What the log leaves out, a sentence each."),
});

export type MappingFile = z.output<typeof mappingSchema>;
