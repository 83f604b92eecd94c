import type { Builder } from "../../builder/builder.ts";
import { addTo } from "../../model/collections.ts";
import type { LossFacts, Usage } from "../../model/facts.ts";
import { type Conversation, type TrajectoryStep, withAncestors } from "./trajectory.ts";

const COLUMNS = ["input", "output", "cacheRead", "cacheWrite", "reasoning", "cost"] as const;
const COUNTS = ["input", "output"] as const;

const EXCESS: LossFacts = {
  cause: "lost",
  detail: "a trajectory's final_metrics hold usage that no step shows",
  tables: ["modelCalls"],
};

const usagesOf = (step: TrajectoryStep): Usage[] => [
  ...((step.source === "agent" && step.requests !== 0) || step.usage.input !== undefined
    ? [step.usage]
    : []),
  ...step.actions.flatMap(({ sideCall }) => sideCall ?? []),
];

const ownSteps = ({ parts }: Conversation) =>
  parts.flatMap(({ steps }) => steps.filter(({ copied }) => !copied));

/** A column that any part lacks is left out. */
function sum(usages: readonly Usage[]): Usage {
  const total: Usage = {};
  for (const column of COLUMNS) {
    const cells = usages.map((usage) => usage[column]);
    if (cells.every((cell) => typeof cell === "number")) {
      total[column] = cells.reduce((a, b) => a + b, 0);
    }
  }
  return total;
}

/** Whether a total is more than its own steps, and is not that of the whole tree either. */
const exceeds = (total: Usage | undefined, own: Usage, tree: Usage) =>
  COUNTS.some(
    (column) =>
      tree[column] !== undefined &&
      Number(total?.[column]) > Number(own[column]) &&
      total?.[column] !== tree[column],
  );

/** What each session used together with its subagents at any depth, if it has any. */
function treeUsages(sessions: ReadonlyMap<string, Conversation>): Map<Conversation, Usage[]> {
  const below = new Map<Conversation, Usage[]>();
  for (const session of new Set(sessions.values())) {
    const own = sum(ownSteps(session).flatMap(usagesOf));
    for (const member of withAncestors(session, sessions)) addTo(below, member, own);
  }
  return below;
}

/**
 * Producers disagree on whether `final_metrics` holds subagents, so it is the run's total only in a
 * run without any. Elsewhere it can only show a loss.
 */
export function writeTotals(
  sessions: ReadonlyMap<string, Conversation>,
  out: Builder<never>,
): void {
  for (const [session, usages] of treeUsages(sessions)) {
    const { id, head, parts } = session;
    const steps = ownSteps(session);
    const own = sum(steps.flatMap(usagesOf));
    const isWholeRun =
      head.parent === undefined &&
      head.reason !== "compaction" &&
      parts.length === 1 &&
      usages.length === 1 &&
      head.steps.every(
        (step) => !step.copied && !step.compaction?.summarised && step.children.length === 0,
      );
    out.cite(head.at);
    if (isWholeRun) {
      // A step that merges several model calls has their usage only as a sum.
      const total =
        head.total ?? (steps.some(({ requests = 1 }) => requests > 1) ? own : undefined);
      if (total && head.losses.length === 0) out.session(id).total("final", { ...total });
      continue;
    }
    const spawned = steps.flatMap((step) => step.children);
    const last = parts.findLast(({ reason }) => reason !== "compaction");
    const exceeded = head.rollsUp
      ? spawned.every(({ key }) => sessions.has(key)) && exceeds(last?.total, own, sum(usages))
      : parts.some((part) => {
          const all = sum(part.steps.flatMap(usagesOf));
          return exceeds(part.total, all, all);
        });
    if (exceeded) out.session(id).lose(EXCESS);
  }
}
