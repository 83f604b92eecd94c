import type { Format } from "../../formats/format.ts";
import type { EventKind } from "../../mapping/language.ts";
import type { Mapping } from "../../mapping/mapping.ts";
import { isScalar } from "../../mapping/patterns.ts";
import { EVIDENCE_IDS, type EvidenceId } from "../../model/evidence.ts";
import { fieldsOf } from "../../model/scheme.ts";
import { type MappedType, typePathsOf, typesOf } from "./mapped-types.ts";
import { isFieldName, isTypeName, isUnder, joinPath } from "./names.ts";

/** Evidence that is text, which a length limit can cut. */
export const CONTENT: readonly EvidenceId[] = [
  "prompt",
  "model-input",
  "model-output",
  "tool-arguments",
  "tool-result",
];

/** Keys under these belong to a tool, and are no part of the logging scheme. */
const TOOLS_OWN: readonly EvidenceId[] = ["tool-arguments", "tool-result"];

/** A path that is declared whole is looked into this far. */
const MOST_STEPS = 5;

export const UNNAMED = "(other)";

/** What the census does with one key. */
export interface Use {
  path: string;
  /** The reader looks at it. */
  watched: boolean;
  /** The census goes into its value. */
  entered: boolean;
}

const bare = (path: string) => path.replace(/\[\d*\]/g, "");

const holdersOf = (path: string) =>
  [...path.matchAll(/\./g)].map(({ index }) => path.slice(0, index));

/** Which parts of a format's records are its scheme, as against the data that it carries. */
export class Layout {
  readonly format: Format;
  readonly mapping: Mapping | undefined;
  readonly typePaths: readonly string[];
  readonly #evidence = new Map<string, Set<EvidenceId>>();
  readonly #declared: ReadonlySet<string>;
  readonly #holders: ReadonlySet<string>;
  readonly #types: readonly MappedType[];

  constructor(format: Format) {
    const mapping = format.recipe as Mapping | undefined;
    this.format = format;
    this.mapping = mapping;
    this.typePaths = mapping ? typePathsOf(mapping) : (format.kinds ?? ["type"]);
    this.#types = mapping ? typesOf(mapping, this.typePaths) : [];
    for (const id of EVIDENCE_IDS) {
      for (const path of format.schemes.flatMap((scheme) => fieldsOf(scheme, id)).map(bare)) {
        this.#evidence.set(path, (this.#evidence.get(path) ?? new Set<EvidenceId>()).add(id));
      }
    }
    const declared = [...format.fields, ...(format.bulk ?? []), ...this.#evidence.keys()].map(bare);
    this.#declared = new Set(declared);
    this.#holders = new Set(declared.flatMap(holdersOf));
  }

  /** The evidence that the format says a field holds. */
  evidenceAt(path: string): EvidenceId[] {
    return [...(this.#evidence.get(bare(path)) ?? [])];
  }

  leadsToEvidence(path: string): boolean {
    return [...this.#evidence.keys()].some(
      (field) => field === bare(path) || isUnder(field, bare(path)),
    );
  }

  isContent(path: string): boolean {
    return this.evidenceAt(path).some((id) => CONTENT.includes(id));
  }

  /** Whether a key's value is part of its record's kind. The items of a list have their own. */
  tellsKind(path: string): boolean {
    return this.typePaths.includes(path) || (!this.mapping && path.endsWith("[].type"));
  }

  /** What to call a kind of record. A value that may be data gives no name. */
  labelOf(value: unknown): string {
    const named = this.#types.find(({ test }) => isScalar(value) && test(value));
    return named?.text ?? (isTypeName(value) ? value : UNNAMED);
  }

  maps(label: string): boolean {
    const isNamed = (part: string) => this.#types.some(({ text }) => text === part);
    return isNamed(label) || label.split(" ").every(isNamed);
  }

  /** The events that the mapping makes of records with this label. */
  eventsOf(label: string): EventKind[] {
    return this.#types.flatMap(({ text, kind }) => (text === label && kind ? kind : []));
  }

  reads(path: string): boolean {
    return this.#knows(bare(path));
  }

  /** Nothing, for a key that is data. */
  useOf(holder: string, key: string): Use | undefined {
    const named = [key, "*"].find((name) => this.#knows(bare(joinPath(holder, name))));
    if (named !== undefined) {
      const path = joinPath(holder, named);
      return { path, watched: true, entered: this.#holders.has(bare(path)) || this.#isOpen(path) };
    }
    // What lies under a path may have been flattened into keys that begin with it.
    const stem = holdersOf(key).find((part) => this.#declared.has(bare(joinPath(holder, part))));
    if (stem !== undefined) return { path: joinPath(holder, stem), watched: true, entered: false };
    if (this.#holdsData(bare(holder))) return undefined;
    const path = joinPath(holder, key);
    const watched = !this.mapping && isFieldName(key) && this.#isTakenWhole(bare(path));
    return { path, watched, entered: watched && this.#isOpen(path) };
  }

  #knows(path: string): boolean {
    return this.#declared.has(path) || this.#holders.has(path);
  }

  #isTakenWhole(path: string): boolean {
    return holdersOf(path).some((holder) => this.#declared.has(holder));
  }

  /** A built-in reader may pick fields out of an object that it declares whole. */
  #isOpen(path: string): boolean {
    const isBulk = this.format.bulk?.some((bulk) => bare(bulk) === bare(path));
    const inContent = [path, ...holdersOf(path)].some((part) => this.isContent(part));
    return !this.mapping && !isBulk && !inContent && holdersOf(path).length < MOST_STEPS;
  }

  #holdsData(holder: string): boolean {
    if (holder === "") return false;
    const evidence = [holder, ...holdersOf(holder)].flatMap((path) => this.evidenceAt(path));
    if (evidence.some((id) => TOOLS_OWN.includes(id))) return true;
    // An object that is read only for an edited file's path holds a tool's arguments.
    const read = [...this.#declared].filter((path) => isUnder(path, holder));
    return read.length > 0 && read.every((path) => this.evidenceAt(path).join() === "edit-paths");
  }
}
