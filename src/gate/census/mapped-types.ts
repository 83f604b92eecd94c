import type { EventKind } from "../../mapping/language.ts";
import { type Mapping, testedPaths } from "../../mapping/mapping.ts";
import { matcher } from "../../mapping/patterns.ts";
import { commonestFirst } from "../../model/group-by.ts";

/** A value that tells kinds of record apart, with the event that a mapping makes of it, if any. */
export interface MappedType {
  text: string;
  kind?: EventKind;
  test(value: unknown): boolean;
}

/** A mapping's `type`, or else the path that most rules test; then any other that several test. */
export function typePathsOf({ type, rules }: Mapping): string[] {
  const tested = rules.flatMap(testedPaths).map(({ text }) => text);
  const uses = (path: string) => tested.filter((other) => other === path).length;
  const ranked = [...new Set([type?.text ?? [], commonestFirst(tested)].flat())];
  return ranked.filter((path, index) => index === 0 || uses(path) > 1);
}

export function typesOf(
  { rules, ignore = [] }: Mapping,
  typePaths: readonly string[],
): MappedType[] {
  const named = rules.flatMap(({ kind, when }) =>
    when
      .flatMap(({ path, values }) => (typePaths.includes(path.text) ? (values ?? []) : []))
      .map((value) => ({ value, kind })),
  );
  const ignored = ignore.map((value) => ({ value, kind: undefined }));
  return [...named, ...ignored].map(({ value, kind }) => ({
    text: String(value),
    kind,
    test: matcher(value),
  }));
}
