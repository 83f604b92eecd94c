import type { EventKind, FieldName } from "../language.ts";
import type { Field, Rule } from "../mapping.ts";
import { type Name, named, snake, word } from "../names.ts";
import { folded, isScalar } from "../patterns.ts";
import { readNumber, readTruth } from "../spellings.ts";

// How a log may speak of something in other words than its mapping's. No answer rests on these
// words: they only keep the lack of the mapping's own from being read as "it did not happen".

export interface Topic {
  /** Matches a kind of record, a value or a key that speaks of it, in snake case. */
  words?: RegExp;
  /** Keys that speak of it by being false. */
  opposites?: RegExp;
  /** Keys that speak of it by a number above `usual`. */
  counts?: { names: readonly Name[]; usual: number };
}

const FAILING =
  "err|error|errored|fail|failed|failure|exception|traceback|fault|fatal|panic|problem|crash|crashed|broke|broken|abort|aborted|timeout|timed_out|rate_limit|rate_limited|throttled|overloaded|[45]\\d\\d";
const RETRYING = "retry|retrying|retried|retries|reattempt|resend|resent|backoff|back_off";
const SUCCEEDING = "ok|okay|success|successful|succeeded|passed|worked";
const DENYING = "deny|denied|denial|reject|rejected|refused|declined|blocked|vetoed";
const ALLOWING = "allow|allowed|approve|approved|granted|permitted|accepted";

const counted = (usual: number, ...names: Name[]): Topic => ({ counts: { names, usual } });

const FAILURE = { ...counted(0, "exitCode"), words: word(FAILING), opposites: word(SUCCEEDING) };
const SUCCESS = { words: word(SUCCEEDING), opposites: word(FAILING) };
const RETRY = { ...counted(1, "attempt"), words: word(RETRYING) };
const FAILED_ATTEMPT = { ...FAILURE, ...RETRY, words: word(`${FAILING}|${RETRYING}`) };
const DENIAL = { words: word(DENYING), opposites: word(ALLOWING) };

const OF_KIND: Partial<Record<EventKind, Topic>> = {
  edit: { words: word("edit|edited|write|written|wrote|patch|patched|diff|saved|modified") },
  approval: { words: word(`approval|permission|consent|confirmation|${ALLOWING}|${DENYING}`) },
  compaction: { words: word("(compact|summari[sz]|condens|compress|prun|trimm)[a-z]*") },
  error: FAILURE,
  loss: { words: word("dropped|lost|overflow") },
};

const OF_FIELD: Partial<Record<FieldName, Topic>> = {
  status: FAILURE,
  end: FAILURE,
  exitCode: counted(0, "exitCode"),
  retried: RETRY,
  retries: RETRY,
  attempt: RETRY,
  decision: DENIAL,
  cut: { words: word("truncated|clipped|shortened|cut") },
  parent: { words: /(^|_)(parent(_?(session|sess|sid|conv|thread|run|agent)\w*)?|spawned_by)$/ },
  input: counted(0, "input"),
  output: counted(0, "output"),
  cacheRead: counted(0, "cacheRead"),
  cacheWrite: counted(0, "cacheWrite"),
  reasoning: counted(0, "reasoning"),
  cost: counted(0, "cost"),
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
  absent === "error" ? SUCCESS : (OF_FIELD[name] ?? {});

export const namesTopic = (name: string, topic: Topic | undefined): boolean =>
  topic?.words?.test(snake(name)) ?? false;

/** What writers put in an error's place when there was none. */
export const NOTHINGS = ["none", "null", "nil", "nan", "n/a", "-", "0"];

function isSomething(value: unknown): boolean {
  if (isScalar(value)) return readTruth(value) ?? !NOTHINGS.includes(folded(value));
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** A key such as `max_retries` says what may happen, not what did. */
const SETTING = word("max|policy|budget|enabled|timeout|config|on");

/** Keys whose value is a word for how something went. */
const VERDICT = word("status|state|outcome|result|level|severity|verdict|decision|reason|code");

/** The test for values by which a key speaks of a topic, if it can. */
export function testOfKey(path: string, topic: Topic): ((value: unknown) => boolean) | undefined {
  const { opposites, counts } = topic;
  const key = snake(path);
  if (counts?.names.some((name) => named([{ path }], name).length > 0)) {
    return (value) => Math.abs(Number(readNumber(value, {}))) > counts.usual;
  }
  if (SETTING.test(key)) return undefined;
  if (namesTopic(path, topic)) return isSomething;
  if (opposites?.test(key)) return (value) => readTruth(value) === false;
  if (!VERDICT.test(key)) return undefined;
  return (value) =>
    isScalar(value) && /^[\w -]{1,24}$/.test(`${value}`) && namesTopic(`${value}`, topic);
}

/** Kinds of record and flags that logs are known to have for other purposes. */
const ROUTINE = word(
  "heartbeat|ping|keepalive|tick|debug|log|info|note|metric|config|init|start|started|delta|chunk|progress|text|thinking|read|cached?|hit|stream|streamed|streaming|parallel|background|truncated",
);

export const isRoutine = (name: string): boolean => ROUTINE.test(snake(name));
