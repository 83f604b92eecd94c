import type { EventKind, FieldName } from "../language.ts";
import type { Field, Rule } from "../mapping.ts";
import { NAMES, type Name, snake, word } from "../names.ts";
import { folded, isScalar } from "../patterns.ts";
import { readNumber, readTruth } from "../spellings.ts";

// How a log may plainly speak of something in other words than its mapping's. No answer rests on
// these words: they only keep the lack of the mapping's own from being read as "it did not happen".

export type Test = (value: unknown) => boolean;

export interface Topic {
  /** Matches the name of a kind of record that speaks of it, in snake case. */
  kinds?: RegExp;
  /** The whole names of keys that speak of it, and the values by which they do. */
  keys: readonly (readonly [name: RegExp, speaks: Test])[];
}

/** What writers put in an error's place when there was none. */
export const NOTHINGS = ["none", "null", "nil", "nan", "n/a", "-", "0"];

const FAILED = "err|error|errored|fail|failed|failure|exception|fatal|crashed|timed_out";
const UNANSWERED = `${FAILED}|timeout|rate_limited|throttled|overloaded`;
const SUCCEEDED = "ok|success|successful|succeeded";
const RETRIED = "retry|retrying|retried";
const DENIED = "denied|rejected|refused|declined";
const ALLOWED = "allowed|approved|granted";
const EDITED = "edit|edited|wrote|patched|files?_(write|written|saved|changed?|modified)";

const whole = (words: string) => new RegExp(`^((is|has|had|was|tool|call)_)?(${words})$`);

function oneOf(words: string): Test {
  const name = whole(words);
  return (value) => typeof value === "string" && name.test(snake(value));
}

const saysSuccess = oneOf(SUCCEEDED);

/** Whether a word says how a call went, and can say nothing else. */
export const isPlainStatus = oneOf(
  `${UNANSWERED}|${SUCCEEDED}|completed?|done|none|null|nil|false`,
);

export function isSomething(value: unknown): boolean {
  if (isScalar(value)) return readTruth(value) ?? !NOTHINGS.includes(folded(value));
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

type Keys = Topic["keys"];

const set = (words: string): Keys => [[whole(words), isSomething]];
const unset = (words: string): Keys => [[whole(words), (value) => readTruth(value) === false]];
const verdict = (words: string): Keys => [
  [whole("status|state|outcome|level|verdict|decision"), oneOf(words)],
];
const above = (usual: number, name: Name): Keys =>
  NAMES[name].map((key) => [key, (value) => Math.abs(Number(readNumber(value, {}))) > usual]);

const ERROR = whole("(err|errors?|exception|failure)(_(message|msg|code|type))?|errored|failed");

const FAILURE: Topic = {
  kinds: word(FAILED),
  keys: [
    [ERROR, (value) => isSomething(value) && !saysSuccess(value)],
    ...set("traceback|timed_out"),
    ...unset(SUCCEEDED),
    ...verdict(UNANSWERED),
    ...above(0, "exitCode"),
  ],
};
const SUCCESS: Topic = {
  keys: [...set(SUCCEEDED), ...unset("error|failed"), ...verdict(SUCCEEDED)],
};
const RETRY: Topic = {
  keys: [
    ...set("retrying|retried|(is|will)_retry"),
    ...above(0, "retries"),
    ...above(1, "attempt"),
  ],
};
const FAILED_ATTEMPT: Topic = {
  kinds: word(`${UNANSWERED}|${RETRIED}`),
  keys: [...FAILURE.keys, ...RETRY.keys, ...above(399, "httpStatus")],
};
const DENIAL: Topic = {
  kinds: word(DENIED),
  keys: [...set(DENIED), ...unset(ALLOWED), ...verdict(DENIED)],
};

const OF_KIND: Partial<Record<EventKind, Topic>> = {
  edit: { kinds: word(EDITED), keys: set("edited|files_(edited|changed|modified)") },
  approval: {
    kinds: word(`approval|permission_(request|decision)|${ALLOWED}|${DENIED}`),
    keys: [],
  },
  compaction: {
    kinds: word("compact(ion|ed)?|summari[sz](ation|ed)|condens(ation|ed)"),
    keys: set("compacted"),
  },
  error: FAILURE,
  loss: { kinds: word("dropped"), keys: [] },
};

const OF_FIELD: Partial<Record<FieldName, Topic>> = {
  status: FAILURE,
  end: FAILURE,
  retried: RETRY,
  retries: RETRY,
  attempt: RETRY,
  decision: DENIAL,
  cut: { keys: NAMES.cut.map((key) => [key, isSomething]) },
  parent: { keys: set("parent_?(session|conversation|thread|run|agent)(_id)?|spawned_by") },
  ...Object.fromEntries(
    (["exitCode", "input", "output", "cacheRead", "cacheWrite", "reasoning", "cost"] as const).map(
      (name) => [name, { keys: above(0, name) }],
    ),
  ),
};

/** Whether a rule is for the failed attempts at a request, as against all of them. */
export const takesFailedAttempts = ({ kind, fields }: Rule): boolean =>
  kind === "modelCall" && (fields.status?.value === "error" || fields.retried?.value === true);

export function topicOfRule(rule: Rule): Topic | undefined {
  if (takesFailedAttempts(rule)) return FAILED_ATTEMPT;
  if (rule.fields.status?.value === "error") return FAILURE;
  return rule.fields.decision?.value === "denied" ? DENIAL : OF_KIND[rule.kind];
}

export const topicOfField = (name: FieldName, { absent }: Field): Topic =>
  absent === "error" ? SUCCESS : (OF_FIELD[name] ?? { keys: [] });
