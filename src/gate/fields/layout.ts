import type { Format } from "../../formats/format.ts";
import { type Mapping, type Rule, testedPaths } from "../../mapping/mapping.ts";
import { isLiteral, matcher } from "../../mapping/patterns.ts";
import { addTo, commonestFirst, unique } from "../../model/collections.ts";
import { EVIDENCE_IDS, type EvidenceId } from "../../model/evidence.ts";
import { fieldsOf } from "../../model/scheme.ts";
import { bare, isTypeName, isUnder } from "./names.ts";

export const CALL_CONTENT: readonly EvidenceId[] = ["tool-arguments", "tool-result"];

/** Evidence that is text, which a length limit can cut. */
export const CONTENT: readonly EvidenceId[] = [
  "prompt",
  "model-input",
  "model-output",
  ...CALL_CONTENT,
];

export const UNTYPED = "(untyped)";
export const UNNAMED = "(other)";

const parentsOf = (path: string) =>
  [...path.matchAll(/\./g)].map(({ index }) => path.slice(0, index));

/** A mapping's `type`, or else the path that most rules test; then any other that several test. */
function typePathsOf({ type, rules }: Mapping): string[] {
  const tested = rules.flatMap(testedPaths).map(({ text }) => text);
  const uses = (path: string) => tested.filter((other) => other === path).length;
  const ranked = unique([type?.text ?? [], commonestFirst(tested)].flat());
  return ranked.filter((path, index) => index === 0 || uses(path) > 1);
}

/** Where a format's records hold evidence, and which of their values tell their kinds apart. */
export class EvidenceLayout {
  readonly mapping: Mapping | undefined;
  readonly typePaths: readonly string[];
  readonly #evidence = new Map<string, EvidenceId[]>();
  readonly #read: ReadonlySet<string>;
  readonly #parents: ReadonlySet<string>;
  readonly #types: readonly { text: string; test(value: unknown): boolean }[];

  constructor(format: Format) {
    const mapping = format.recipe as Mapping | undefined;
    this.mapping = mapping;
    const typePaths = mapping ? typePathsOf(mapping) : (format.kinds ?? ["type"]);
    this.typePaths = typePaths.filter((path) => bare(path) === path);
    const named = (mapping?.rules ?? []).flatMap((rule) => this.#typesOf(rule).flat());
    this.#types = named.map((text) => ({ text, test: matcher(text) }));
    for (const id of EVIDENCE_IDS) {
      const paths = format.schemes.flatMap((scheme) => fieldsOf(scheme, id));
      for (const path of unique(paths.map(bare))) addTo(this.#evidence, path, id);
    }
    const read = [...format.fields, ...(format.bulk ?? []), ...this.#evidence.keys()].map(bare);
    this.#parents = new Set(read.flatMap(parentsOf));
    this.#read = new Set([...read, ...this.#parents]);
  }

  /** For each type path that a rule tests, the values that it takes. */
  #typesOf({ when }: Rule): string[][] {
    return when.flatMap(({ path, values }) =>
      values && this.typePaths.includes(path.text) ? [values.map(String)] : [],
    );
  }

  /** The mapping's rules that name a kind of record. */
  rulesOf(kind: string): Rule[] {
    const isNamed = (values: string[]) => values.some((one) => ` ${kind} `.includes(` ${one} `));
    return (this.mapping?.rules ?? []).filter((rule) => {
      const types = this.#typesOf(rule);
      return types.length > 0 && types.every(isNamed);
    });
  }

  /** What to call the value at a type path. One that may be data gives no name. */
  labelOf(value: unknown): string {
    const named = this.#types.find(({ test }) => isLiteral(value) && test(value));
    return named?.text ?? (isTypeName(value) ? value : UNNAMED);
  }

  evidenceAt(path: string): EvidenceId[] {
    return this.#evidence.get(bare(path)) ?? [];
  }

  /** The evidence in a field and in those inside it. A record's type field holds none. */
  evidenceWithin(path: string): EvidenceId[] {
    if (this.typePaths.includes(path)) return [];
    const inside = [...this.#evidence].filter(([field]) => isUnder(field, path));
    return unique([...this.evidenceAt(path), ...inside.flatMap(([, ids]) => ids)]);
  }

  reads(path: string): boolean {
    return this.#read.has(bare(path));
  }

  readsInside(path: string): boolean {
    return this.#parents.has(bare(path));
  }

  /** Whether the keys of an object are a tool's own, and so no part of the logging scheme. */
  holdsData(path: string): boolean {
    if (path === "") return false;
    const around = [path, ...parentsOf(path)].flatMap((one) => this.evidenceAt(one));
    const isToolData = around.includes("tool-arguments") || around.includes("tool-result");
    // An object that is read only for an edited file's path holds a tool's arguments.
    return isToolData || this.evidenceWithin(path).join() === "edit-paths";
  }
}
