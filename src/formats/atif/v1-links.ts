import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Note } from "../../builder/sink.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import type { Trajectory } from "./trajectory.ts";
import type { ChildReference, V1Document } from "./v1.ts";

const absentPart = (which: string): LossFacts => ({
  cause: "lost",
  detail: `the file of ${which} is absent`,
  fix: "Audit all the trajectory files of the run together.",
  tables: LOSABLE_TABLES,
});

const ABSENT_SUMMARISER: LossFacts = {
  ...absentPart("a summariser"),
  tables: ["modelCalls"],
  known: { purpose: "compaction", step: null, growth: null, cacheBroke: false },
};

const INLINED: LossFacts = {
  cause: "blind-spot",
  evidence: "child-sessions",
  detail: "a subagent's steps stand among those of its parent",
  fix: "Audit the agent's own log, which keeps them apart.",
  tables: LOSABLE_TABLES,
};

const startsWith = (whole: V1Document, part: V1Document) =>
  part.signatures.every((signature, index) => signature === whole.signatures[index]);

const placeKey = (file: string, index = 0) => `${resolve(file)}#${index}`;

/** Where a path may lead. One of the machine that wrote the log is tried beside the file that names it. */
export const placesOf = (from: string, path: string): string[] => [
  isAbsolute(path) ? path : join(dirname(from), path),
  join(dirname(from), basename(path)),
];

function trajectoryOf({ value, file, line }: Note<V1Document>, key: string): Trajectory {
  const { steps } = value.trajectory;
  return {
    ...value.trajectory,
    key,
    at: { file, line },
    steps: steps.map((step) => ({ ...step, children: [] })),
    // A document has at least one step.
    stepCount: steps.length === 0 ? 1 : undefined,
    losses: steps.some(({ inlined }) => inlined) ? [INLINED] : [],
  };
}

/** The documents of a log, without the copies and earlier drafts of one, and the ways to find them. */
class DocumentIndex {
  readonly documents = new Map<Trajectory, Note<V1Document>>();
  readonly #byPlace = new Map<string, Trajectory>();
  /** By the place of their container, and their id. */
  readonly #embedded = new Map<string, Trajectory>();
  readonly #byName = new Map<string, Trajectory[]>();

  constructor(notes: readonly Note<V1Document>[]) {
    const length = ({ value }: Note<V1Document>) => value.signatures.length;
    for (const note of notes.toSorted((a, b) => length(b) - length(a))) {
      const { id, index, container } = note.value;
      const { run } = note.value.trajectory;
      const name = id ?? run ?? note.file;
      const namesakes = this.#byName.get(name) ?? [];
      let trajectory = namesakes.find((other) => {
        const longer = this.documents.get(other)?.value;
        const isBeside = other.run === run && longer?.container?.identity === container?.identity;
        return longer && isBeside && startsWith(longer, note.value);
      });
      if (!trajectory) {
        trajectory = trajectoryOf(
          note,
          namesakes.length > 0 ? `${name}#${namesakes.length + 1}` : name,
        );
        namesakes.push(trajectory);
        this.#byName.set(name, namesakes);
        this.documents.set(trajectory, note);
      }
      this.#byPlace.set(placeKey(note.file, index), trajectory);
      if (container)
        this.#embedded.set(`${placeKey(note.file, container.index)} ${id}`, trajectory);
    }
  }

  in(file: string, index: number): Trajectory | undefined {
    return this.#byPlace.get(placeKey(file, index));
  }

  atPath(from: string, path: string): Trajectory | undefined {
    return placesOf(from, path)
      .map((place) => this.in(place, 0))
      .find(Boolean);
  }

  find({ id, path, run }: ChildReference, from: Trajectory): Trajectory | undefined {
    const named = (this.#byName.get(id ?? run ?? "") ?? []).filter((other) => other !== from);
    const place = placeKey(from.at.file, this.documents.get(from)?.value.index);
    const inFile = named.filter(({ at }) => at.file === from.at.file);
    const embedded =
      id && (this.#embedded.get(`${place} ${id}`) ?? (inFile.length === 1 && inFile[0]));
    if (embedded || path !== undefined) return embedded || this.atPath(from.at.file, path ?? "");
    // Siblings may share a session id, so one that the parent also has names no child.
    return named.length === 1 && (id !== undefined || run !== from.run) ? named[0] : undefined;
  }
}

function adopt(child: Trajectory, parent: Trajectory, reason: string): void {
  if (child === parent || child.parent !== undefined) return;
  child.parent = parent.key;
  child.reason = reason;
}

/** In v1 a parent points at its children and its continuation, which do not point back. */
export function linkDocuments(notes: readonly Note<V1Document>[]): Trajectory[] {
  const index = new DocumentIndex(notes);
  for (const [trajectory, { value, file }] of index.documents) {
    for (const reference of value.references) {
      const child = index.find(reference, trajectory);
      const { id, path, run, callId, step } = reference;
      const { source, compaction, number } = trajectory.steps[step] ?? {};
      if (source === "system" && compaction) {
        if (child) adopt(Object.assign(child, { after: number }), trajectory, "compaction");
        else trajectory.losses.push(ABSENT_SUMMARISER);
        continue;
      }
      if (child) adopt(child, trajectory, "subagent");
      const key = child?.key ?? `${trajectory.key}/${id ?? path ?? `${run}@${step}`}`;
      trajectory.steps[step]?.children.push({ key, callId });
    }
    if (value.continuedIn === undefined) continue;
    const next = index.atPath(file, value.continuedIn);
    if (next) adopt(next, trajectory, "continuation");
    else trajectory.losses.push(absentPart("a trajectory's continuation"));
  }
  for (const [trajectory, { value, file }] of index.documents) {
    const parent = value.container && index.in(file, value.container.index);
    if (parent) adopt(trajectory, parent, "subagent");
    if (trajectory.parent === undefined && trajectory.steps.some(({ copied }) => copied)) {
      trajectory.losses.push(absentPart("the trajectory that steps were copied from"));
    }
  }
  return [...index.documents.keys()];
}
