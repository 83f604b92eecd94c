import type { Builder } from "../../builder/builder.ts";
import type { Note } from "../../builder/sink.ts";
import type { MissingReason } from "../../model/cell.ts";
import { groupBy } from "../../model/collections.ts";
import type { LossFacts } from "../../model/facts.ts";

// What only several rollouts together can tell: where a copied history ends, whether a reverted
// thread's earlier rollout is there, and which thread ran a review. The notes of a thread's group
// are its own, and those of the threads that may have copied from it.

interface RolloutFile {
  kind: "file";
  thread: string;
  copies: boolean | undefined;
  reverted: boolean | undefined;
}

/** The start of a turn, a running total of tokens, or the known start of a thread's own work. */
export interface Milestone {
  kind: "turn" | "total" | "own";
  thread: string;
  /** The same in a copy. */
  mark: string;
  order: number;
}

/**
 * A thread asked for a `review`, had a request for approval `judged`, or was the `reviewer` of either.
 * Their group is the reviewer's turn, or its response.
 */
export interface ReviewRole {
  kind: "review" | "judged" | "reviewer";
  thread: string;
}

export type LineageNote =
  RolloutFile | Milestone | ReviewRole | { kind: "script"; thread: string; ended: boolean };

const SOURCE_ABSENT: LossFacts = {
  cause: "lost",
  detail:
    "a thread begins with a copy of one that is absent, and nothing marks where the copy ends",
  fix: "Audit a fork together with the rollout that it was forked from.",
};
const BEFORE_REVERT: LossFacts = {
  cause: "lost",
  detail: "a thread was reverted, and its rollout from before that is absent",
  fix: "Audit all the rollouts that have the thread's id in their names.",
};
const JUDGE_ABSENT: LossFacts = {
  cause: "lost",
  evidence: "child-sessions",
  detail: "a reviewer judged a request for approval, and its rollout is absent",
  tables: ["sessions"],
};
const SCRIPT_UNFINISHED: LossFacts = {
  cause: "blind-spot",
  evidence: "tool-name",
  detail: "a script did not end, so some of its calls may have begun unrecorded",
  tables: ["toolCalls"],
};
const COPIED_CONTEXT: MissingReason = {
  cause: "blind-spot",
  detail: "a thread's context begins with a copy of another's",
};

const NEVER = Number.MAX_SAFE_INTEGER;

/** Where a thread's own work begins, if it begins with some of its source's milestones. */
function endOfCopy(own: readonly Milestone[], inherited: ReadonlySet<string>): number | undefined {
  const isShared = ({ mark }: Milestone) => inherited.has(mark);
  const lastShared = own.findLastIndex((one) => one.kind === "total" && isShared(one));
  // A prompt may be sent again in a fork, so a shared turn is a copy only if it used no new tokens.
  const first = own.findIndex(
    (one, at) => at > lastShared && (!isShared(one) || own[at + 1]?.kind === "total"),
  );
  return first === 0 ? undefined : (own[first]?.order ?? NEVER);
}

/** Leaves out what a thread copied from its source. */
function dropCopy(
  { thread, copies }: RolloutFile,
  own: readonly Milestone[],
  inherited: readonly Milestone[] | undefined,
  out: Builder<never>,
): void {
  const session = out.session(thread);
  let ownFrom = own.find(({ kind }) => kind === "own")?.order;
  if (ownFrom === own[0]?.order) return;
  if (ownFrom === undefined && copies && !inherited) {
    session.lose(SOURCE_ABSENT);
    ownFrom = NEVER;
  }
  ownFrom ??= endOfCopy(own, new Set(inherited?.map(({ mark }) => mark)));
  if (ownFrom === undefined) return;
  session.describe({ ownFrom }).at({ key: "copy", sequence: ownFrom });
  if (copies) session.message("context", { size: COPIED_CONTEXT });
}

export function resolveNotes(
  notes: readonly Note<LineageNote>[],
  out: Builder<never>,
  group: string,
): void {
  const values = notes.map(({ value }) => value);
  const milestones = groupBy(
    values.filter((value) => "mark" in value).sort((a, b) => a.order - b.order),
    ({ thread }) => thread,
  );
  const files = new Map<string, RolloutFile>();
  for (const value of values) {
    if (value.kind === "file" && !value.reverted) files.set(value.thread, value);
  }
  const reviewer = values.find(({ kind }) => kind === "reviewer")?.thread;
  for (const note of notes) {
    const { value } = note;
    const { thread } = value;
    out.cite(note);
    if (value.kind === "review") {
      const facts = { parent: thread, agent: "review", spawnCall: null };
      out.session(reviewer ?? `${thread}/${group}`, facts);
    } else if (value.kind === "judged") {
      // One reviewer judges many requests, so absent ones cannot be counted.
      if (!reviewer) out.session(thread).lose(JUDGE_ABSENT);
    } else if (value.kind === "script") {
      // The log may end inside a script, which only the lack of its end shows.
      if (note === notes.at(-1) && !value.ended) out.session(thread).lose(SCRIPT_UNFINISHED);
    } else if (value.kind === "file" && thread === group) {
      if (!files.has(thread)) out.session(thread).lose(BEFORE_REVERT);
    } else if (value.kind === "file" && value === files.get(thread)) {
      dropCopy(value, milestones.get(thread) ?? [], milestones.get(group), out);
    }
  }
}
