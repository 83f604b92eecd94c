import type { FieldName } from "../mapping/file/event-schemas.ts";
import { CHOICES } from "../mapping/language.ts";
import { type Field, type Mapping, ownPaths, type Rule, testedPaths } from "../mapping/mapping.ts";
import { isAbsent, type Path } from "../mapping/paths.ts";
import { anyOf, foldCase, isLiteral } from "../mapping/patterns.ts";
import { translator } from "../mapping/translate.ts";
import { remembered } from "../model/collections.ts";
import type { Position } from "../model/facts.ts";
import {
  type EventFilter,
  type FieldProblem,
  type FoundValue,
  lengthLimitIn,
  lookUp,
  matching,
  valuesOf,
} from "./look-up.ts";
import type { EventSchema } from "./read/event-schema.ts";
import { EVENT_NAME } from "./read/keywords.ts";
import type { Variant } from "./read/variants.ts";

const CONTENT: readonly FieldName[] = ["text", "request", "arguments", "result", "diff"];
/** An id is assumed to be unique, so a limit on its length does no harm. */
const HARMED_BY_A_LIMIT: readonly FieldName[] = [...CONTENT, "tool", "model", "file"];
/** Here null says something: that the session has no parent, or the call started none. */
const NULL_IS_A_VALUE: readonly FieldName[] = ["parent", "spawnCall", "spawned", "forkOf"];

const isChoice = (name: string): name is keyof typeof CHOICES => Object.hasOwn(CHOICES, name);

function unreadable(
  variant: Variant,
  name: FieldName,
  field: Field,
  path: Path,
): FieldProblem | undefined {
  const at = variant.nodes[0]?.at as Position;
  if (CONTENT.includes(name) || field.otherwise !== undefined || field.key) return undefined;
  if (variant.types.every((type) => ["object", "array", "null"].includes(type))) {
    return { why: "mistyped", path: path.text, at };
  }
  const words: readonly string[] | undefined = isChoice(name) ? CHOICES[name] : undefined;
  const value = variant.values?.find((one) => {
    const meant = translator(field)(one);
    return words && !isAbsent(one) && !(isLiteral(meant) && words.includes(foldCase(meant)));
  });
  return value === undefined ? undefined : { why: "unlisted", path: path.text, at, value };
}

/** One rule of a mapping, with what the schema guarantees of the events that it takes. */
export class SchemaRule {
  readonly rule: Rule;
  /** Why such an event may go unrecognised, or cannot be. */
  readonly problems: readonly FieldProblem[];
  /** Where the schema describes such events. */
  readonly at: Position;
  readonly #records: readonly Variant[];
  readonly #filter: EventFilter;
  readonly #drafted: boolean;
  readonly #common: Mapping["common"];
  readonly #problems = new Map<string, FieldProblem[]>();

  constructor(schema: EventSchema, mapping: Mapping, rule: Rule, drafted: boolean) {
    const tested = testedPaths(rule);
    const lists = [rule.each ?? []].flat();
    this.rule = rule;
    this.#drafted = drafted;
    this.#common = mapping.common;
    this.#filter = { when: rule.when, given: [...lists, ...tested] };
    this.#records = matching(schema.variants, this.#filter).filter((variant) =>
      this.#identifyingPaths(mapping).some(
        (path) => !path || lookUp([variant], this.#filter, path).at,
      ),
    );
    const tagAt = tested[0] && lookUp(this.#records, this.#filter, tested[0]).at;
    this.at = tagAt ?? this.#records[0]?.nodes.at(-1)?.at ?? schema.record.at;
    const named = this.#records.flatMap((variant) => variant.keyword("discriminator"));
    // Whatever writes a tag that has a default, or that is named as the discriminator, fills it in.
    const untagged = this.#records
      .flatMap((variant) =>
        tested
          .flatMap((path) => lookUp([variant], { when: rule.when, given: lists }, path).problems)
          .map((problem) => ({ ...problem, eventType: this.#typeOf(variant) })),
      )
      .filter(
        ({ why, defaulted, level }) =>
          why !== "optional" || level || !(defaulted || named.length > 0),
      );
    const path = (tested[0] ?? rule.each)?.text ?? "";
    this.problems = this.exists ? untagged : [{ why: "dropped", path, at: this.at }];
  }

  get exists(): boolean {
    return this.#records.length > 0;
  }

  /** What the schema calls such events. */
  get name(): string {
    const { when, each } = this.rule;
    const tags = when.flatMap(({ values }) => values ?? []).filter((value) => value !== "*");
    return String(
      this.#records[0]?.keyword(EVENT_NAME)[0] ?? (tags.join("/") || (each?.text ?? "")),
    );
  }

  /** What the field can hold, where the schema lists that. */
  values(name: FieldName): unknown[] | undefined {
    const [path] = this.rule.fields[name]?.paths ?? [];
    return path && valuesOf(lookUp(this.#records, this.#filter, path).variants);
  }

  /** Whether the schema has a place for the field at all. */
  declares(name: FieldName): boolean {
    const { paths = [] } = this.rule.fields[name] ?? {};
    if (paths.length === 0) return this.exists;
    return paths.some((path) => lookUp(this.#records, this.#filter, path).at);
  }

  /** Why the field is not guaranteed, in all such events or in those with one status. */
  problemsOf(name: FieldName, status?: "ok" | "error"): FieldProblem[] {
    return remembered(this.#problems, `${name} ${status}`, () => this.#findProblems(name, status));
  }

  #findProblems(name: FieldName, status: string | undefined): FieldProblem[] {
    const field = this.rule.fields[name];
    if (!field || field.paths.length === 0) return [];
    const filter = { ...this.#filter, when: [...this.rule.when, ...this.#withStatus(status)] };
    // Each variant of record needs one of the paths, but not the same one.
    const problemsIn = (variant: Variant) => {
      const tries = field.paths.map((path) => {
        const seen = lookUp([variant], filter, path);
        return {
          declared: seen.at !== undefined,
          problems: this.#problemsAt(seen, name, field, path),
        };
      });
      const capped = tries.flatMap(({ problems }) =>
        problems.filter(({ why }) => why === "capped"),
      );
      if (tries.some(({ problems }) => problems.length === 0)) return capped;
      return (tries.find(({ declared }) => declared) ?? tries[0])?.problems ?? [];
    };
    const problems = this.#records.flatMap((variant) =>
      problemsIn(variant).map((problem) => ({
        ...problem,
        eventType: this.#typeOf(variant),
        sharedTag: field === this.#common[name] ? undefined : this.#sharedTagOf(variant),
      })),
    );
    const absenceHasMeaning = field.absent !== undefined && this.declares(name);
    return problems.filter(
      ({ why, level }) =>
        !absenceHasMeaning || level || !["absent", "optional", "nullable"].includes(why),
    );
  }

  /** What the schema calls the records of one variant: those of the rule's values that they can have. */
  #typeOf(variant: Variant): string {
    const tags = this.rule.when.flatMap(({ path, values }) => {
      const wanted = values?.filter((value) => value !== "*") ?? [];
      return (
        valuesOf(lookUp([variant], this.#filter, path).variants)?.filter(anyOf(wanted)) ?? wanted
      );
    });
    return String(variant.keyword(EVENT_NAME)[0] ?? tags.join("/"));
  }

  /** The path of the rule's tag, if a variant describes other event types too. */
  #sharedTagOf(variant: Variant): string | undefined {
    return this.rule.when.find(({ path, values }) => {
      const tags = valuesOf(lookUp([variant], { when: [], given: [] }, path).variants);
      return values && tags && !tags.every(anyOf(values));
    })?.path.text;
  }

  #problemsAt(
    { variants, problems }: FoundValue,
    name: FieldName,
    field: Field,
    path: Path,
  ): FieldProblem[] {
    const cappable = HARMED_BY_A_LIMIT.includes(name) && !field.hash;
    const ofValue = variants.flatMap((variant) => [
      (cappable && lengthLimitIn(variant, path.text)) || [],
      unreadable(variant, name, field, path) ?? [],
    ]);
    return [...problems, ...ofValue.flat()].filter(
      ({ why }) =>
        !(why === "nullable" && NULL_IS_A_VALUE.includes(name)) &&
        !(why === "unlisted" && this.#drafted),
    );
  }

  #withStatus(status: string | undefined): EventFilter["when"] {
    const field = this.rule.fields.status;
    const [path] = field?.paths ?? [];
    const all = status && field && field.absent === undefined ? this.values("status") : undefined;
    const values = all
      ?.filter(isLiteral)
      .filter((value) => field && translator(field)(value) === status);
    return path && values?.length ? [{ path, values }] : [];
  }

  /** Paths, one of which a record must have to be taken; `undefined` where none is needed. */
  #identifyingPaths(mapping: Mapping): (Path | undefined)[] {
    const { each, when } = this.rule;
    if (each || when.length > 0) return [each];
    const own = ownPaths(this.rule, mapping);
    return own.length > 0 ? own : [undefined];
  }
}
