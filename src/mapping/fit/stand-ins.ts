import type { Mapping } from "../mapping.ts";
import { isNamed, snake } from "../names.ts";
import { isAbsent, type Path, type Place, parsePath, valuesAt } from "../paths.ts";
import { anyOf } from "../patterns.ts";
import { memo } from "./memo.ts";
import { objectsAt, pathAbove, slipFinder } from "./near-paths.ts";
import { isContent } from "./quoting.ts";
import type { Silence } from "./silences.ts";
import { isSomething } from "./topics.ts";

/** Finds a path at which a record may say what a silence looks for in vain. */
export type StandInFinder = (place: Place) => string | undefined;

/** Snake case drops any other letters, which may be content. */
const ASCII_NAME = /^(?=.*[a-z])[ -~]+$/i;

const ANNEXES = ["meta", "metadata"];

const holdersOf = (path: Path): Path[] =>
  path.steps.flatMap(({ to }, depth) => (to === "key" ? pathAbove(path, depth) : []));

/** The objects that describe an event: those that its rule reads from, and their `meta`. */
function envelopeOf({ rule, paths }: Silence, mapping: Mapping): Path[] {
  const list = rule.each?.text ?? "";
  const item = paths.some(({ text }) => text.startsWith(list)) ? list : "";
  const read = Object.values(rule.fields).flatMap((field) => field.paths.flatMap(holdersOf));
  const plain = read.filter(({ text }) => !isContent(text, mapping));
  const holders = [...paths.flatMap(holdersOf), ...plain].map(({ text }) => text);
  const annexes = ANNEXES.map((key) => (item ? `${item}.${key}` : key));
  return [...new Set([...holders, ...annexes])]
    .filter((text) => text.startsWith(item))
    .map((text) => (text ? parsePath(text) : { text, steps: [] }));
}

/** By a key whose whole name is a word of the topic, so that a warning may repeat it. */
function byName(
  holder: Path,
  { topic }: Silence,
  isFree: (path: string) => boolean,
): StandInFinder {
  const above = holder.text && `${holder.text}.`;
  const testsOf = memo((key: string) =>
    ASCII_NAME.test(key) && isFree(above + key)
      ? topic.keys.filter(([name]) => isNamed(above + snake(key), name))
      : [],
  );
  return (place) => {
    for (const members of objectsAt(place, holder)) {
      const key = Object.keys(members).find((key) =>
        testsOf(key).some(([, speaks]) => !isAbsent(members[key]) && speaks(members[key])),
      );
      if (key !== undefined) return above + key;
    }
    return undefined;
  };
}

/** By a key that is all but spelled as a field's own, with a value that would have mattered. */
function bySlip({ rule, field }: Silence, isFree: (path: string) => boolean): StandInFinder[] {
  const { paths = [], values = {}, absent } = (field && rule.fields[field]) ?? {};
  const isListed = anyOf(Object.keys(values).filter((value) => values[value] !== absent));
  const matters = (value: unknown) => isSomething(value) || isListed(value);
  return paths.map((path) => {
    const findSlips = slipFinder(path, isFree);
    return (place) => findSlips(place).find((slip) => valuesAt(place, slip).some(matters))?.text;
  });
}

/** What it finds depends on one record alone, so that no order or split of a log changes it. */
export function standInFinder(silence: Silence, mapping: Mapping): StandInFinder {
  const isIgnored = anyOf(mapping.ignore ?? []);
  const isFree = (path: string) => !silence.explained.has(path) && !isIgnored(path);
  const named = envelopeOf(silence, mapping).map((holder) => byName(holder, silence, isFree));
  const finders = [...bySlip(silence, isFree), ...named];
  return (place) =>
    finders.reduce<string | undefined>((path, find) => path ?? find(place), undefined);
}
