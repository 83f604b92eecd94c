import { remembered } from "../../model/remembered.ts";

const MOST_ANSWERS = 1000;

/** Keeps what a pure function says of the keys or values that a log repeats, but not of all. */
export function memo<Key, Answer>(ask: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  return (key) =>
    answers.size < MOST_ANSWERS ? remembered(answers, key, ask) : (answers.get(key) ?? ask(key));
}
