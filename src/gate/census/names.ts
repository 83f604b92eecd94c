import { distance } from "fastest-levenshtein";

const FAILURE =
  /^(err(ors?|ored)?|fail(ed|ure)?|exception|ok|success|succeeded|status|outcome|exit)$/;
const LINEAGE = /^(parent|spawn(e[dr])?|caller|subagent|sidechain|depth|origin)$/;
const GENERIC = /^(ids?|is|has|name|type|at|ms|tokens?|count|gen|ai|data|usage|tool|call|)$/;

const wordsOf = (key: string) =>
  key.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());

const squashed = (key: string) => key.toLowerCase().replace(/[^a-z\d]/g, "");

/** What a key is about, for the subjects whose fields are written only when something happens. */
export function subjectOf(key: string): "failure" | "lineage" | undefined {
  const words = wordsOf(key);
  if (words.some((word) => FAILURE.test(word))) return "failure";
  return words.some((word) => LINEAGE.test(word)) ? "lineage" : undefined;
}

export const RESPELLED = 2;

/** How alike two names are: `RESPELLED`, 1 for a shared word or subject, or 0. */
export function likeness(a: string, b: string): number {
  const [short = "", long = ""] = [squashed(a), squashed(b)].sort((x, y) => x.length - y.length);
  if (short === long || (short.length > 3 && long.includes(short))) return RESPELLED;
  if (short.length > 5 && distance(short, long) <= 2) return RESPELLED;
  const subject = subjectOf(a);
  const shared = wordsOf(a).some((word) => !GENERIC.test(word) && wordsOf(b).includes(word));
  return Number(shared || (subject !== undefined && subject === subjectOf(b)));
}

/** Whether a key reads as a programmer's name for a field, and not as an id or a file's path. */
export const isFieldName = (key: string): boolean =>
  /^[\p{L}_$@][\p{L}_$@ .-]{0,63}$/u.test(key) && !/^[^.]*\.(?!id$|name$|type$)\w{1,4}$/.test(key);

/** Whether a value reads as the name of a kind of event. */
export const isTypeName = (value: unknown): value is string =>
  typeof value === "string" && /^\p{L}[\p{L}\d_./:-]{0,47}$/u.test(value) && !/\d{3}/.test(value);

/** Whether a value is a word for failure, or text that begins as an error message does. */
export const readsAsFailure = (text: string): boolean =>
  /^(error|failed|failure|fatal)$|^\W?\w*error[:>]/i.test(text);

const COMPLAINT =
  /^\W?(no such file|(file|command) not found|permission denied|command failed|timed out|traceback|enoent|eacces|eperm|failed to|unable to|could not|cannot)\b/i;

/** The stock phrase of an error message with which a text begins. */
export const complaintIn = (text: string): string | undefined =>
  COMPLAINT.exec(text)?.[1]?.toLowerCase();

export const isUnder = (path: string, above: string): boolean =>
  path.startsWith(`${above}.`) || path.startsWith(`${above}[]`);

export const joinPath = (holder: string, key: string): string =>
  holder ? `${holder}.${key}` : key;

export const keyWithin = (path: string, holder: string): string =>
  holder ? path.slice(holder.length + 1) : path;

export const lastKey = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
