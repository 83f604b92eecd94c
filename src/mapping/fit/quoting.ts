import type { Field, Mapping } from "../mapping.ts";
import { isNamed, NAMES } from "../names.ts";
import type { Path } from "../paths.ts";
import { layoutOf } from "../read/layout.ts";

// What a warning may repeat of a log. A single word can be a prompt, so its path decides.

const PROSE = /^(msg|err|error|exception|stderr|description|detail|summary|title|query)$/;
const TEXT = [PROSE, ...NAMES.text, ...NAMES.arguments, ...NAMES.result, ...NAMES.file];
const KIND = [
  ...NAMES.type,
  ...NAMES.tool,
  /^(op|operation|action|category|level|status|state|outcome)$/,
];

const IDENTIFIER = /^[a-z][\w.:-]{0,47}$/i;

export const isIdentifier = (value: unknown): value is string =>
  typeof value === "string" && IDENTIFIER.test(value);

export const isPattern = (value: unknown): boolean => `${value}`.includes("*");

const isUnder = (path: string, holder: string) =>
  path.startsWith(holder) && /^($|[.[])/.test(path.slice(holder.length));

/** Whether a path leads to or into content, other than through a list of events. */
export function isContent(path: string, { rules }: Mapping): boolean {
  const lists = rules.flatMap(({ each }) => (each && isUnder(path, each.text) ? each.text : []));
  return rules
    .flatMap(({ fields }) => layoutOf(fields).slots)
    .flatMap((slot) => (slot.isContent ? slot.field.paths : []))
    .some(({ text }) => isUnder(path, text) && !lists.some((list) => isUnder(list, text)));
}

/** Whether a path is mapped as content, or named as content and messages are. */
export const holdsText = ({ text }: Path, mapping: Mapping): boolean =>
  isContent(text, mapping) || TEXT.some((name) => isNamed(text, name));

/** Whether the values at a path tell kinds of record apart, as a type or a tool's name does. */
export function namesKinds(path: Path, mapping: Mapping): boolean {
  const tools = mapping.rules.flatMap(({ fields }) => fields.tool?.paths ?? []);
  const isMapped = [mapping.type, ...tools].some((one) => one?.text === path.text);
  return (isMapped || KIND.some((name) => isNamed(path.text, name))) && !holdsText(path, mapping);
}

/** Whether a field's values are the writer's own words. One that is read by patterns is text. */
export const holdsWords = ({ paths, values = {}, word }: Field, mapping: Mapping): boolean =>
  word === undefined &&
  !Object.keys(values).some(isPattern) &&
  !paths.some((path) => holdsText(path, mapping));
