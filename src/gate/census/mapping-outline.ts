import { readMapping } from "../../mapping/file/parse.ts";
import type { EventKind } from "../../mapping/language.ts";
import { locatePath, type Mapping, pathsOf, testedPaths } from "../../mapping/mapping.ts";
import { matcher } from "../../mapping/patterns.ts";
import type { Position } from "../../model/facts.ts";
import { commonestFirst } from "../../model/group-by.ts";
import { isUnder } from "./names.ts";

/** What the gate needs of a mapping. Only this module loads the parser that reads one. */
export interface MappingOutline {
  /** The paths whose values tell kinds of record apart. */
  typePaths: string[];
  /** Each value of those that the mapping names, with the event that it makes, if any. */
  types: { text: string; kind?: EventKind; test(value: unknown): boolean }[];
  /** Where the mapping file names a field, or one under it. */
  locate(field: string): Position | undefined;
}

/** A mapping's `type`, or else the path that most rules test; then any other that several test. */
function typePathsOf({ type, rules }: Mapping): string[] {
  const tested = rules.flatMap(testedPaths).map(({ text }) => text);
  const uses = (path: string) => tested.filter((other) => other === path).length;
  const ranked = [...new Set([type?.text ?? [], commonestFirst(tested)].flat())];
  return ranked.filter((path, index) => index === 0 || uses(path) > 1);
}

function typesOf({ rules, ignore = [] }: Mapping, typePaths: readonly string[]) {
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

export function outlineOf(file: string): MappingOutline {
  const mapping = readMapping(file);
  const typePaths = typePathsOf(mapping);
  return {
    typePaths,
    types: typesOf(mapping, typePaths),
    locate(field) {
      const path = [...pathsOf(mapping).keys()].find((own) => own === field || isUnder(own, field));
      const place = path === undefined ? undefined : locatePath(mapping, path);
      return place && { file, line: place.line };
    },
  };
}
