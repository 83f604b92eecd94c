import { groupBy } from "../../../model/collections.ts";
import type { LossFacts } from "../../../model/facts.ts";
import { MAYBE_STARTED, MISSING_CHILD_CALLS, MISSING_LINES } from "../losses.ts";
import type { SegmentChain } from "./chain.ts";
import type { RunNotes } from "./notes.ts";

const ONLY_RELAYED: LossFacts = {
  ...MISSING_CHILD_CALLS,
  detail: "only a subagent's calls are in its parent's log, and not all of its responses",
  tables: ["modelCalls", "messages", "turns", "compactions"],
};

const isOutside = (order: number | undefined, chain: SegmentChain | undefined) =>
  order !== undefined &&
  chain !== undefined &&
  (order > chain.until || order < (chain.openers[0]?.value.from ?? 0));

/** Gives each subagent its parent, and holds its calls against the count that the parent was told. */
export function linkSubagents(chains: ReadonlyMap<string, SegmentChain>, notes: RunNotes): void {
  const { root, out } = notes;
  const reports = notes.of("report");
  const children = new Set([
    ...notes.sessions,
    ...notes.of("meta").map(({ value }) => value.session),
  ]);
  children.delete(root);
  // A meta file that lies in a folder of another name is of no run that is known.
  if (notes.sessions.size === 0) return;

  const byCall = groupBy(reports, ({ value }) => value.report.callId);
  const spawns = groupBy(notes.of("spawn"), ({ value }) => value.id);
  const claimed = new Set<string | undefined>();
  let unlinked = 0;
  for (const child of children) {
    const [meta] = notes.of("meta", child);
    const [relayed] = notes.of("relayed", child);
    const [own] = notes.of("segment", child);
    const callId = meta?.value.callId ?? relayed?.value.callId;
    // Call ids are unique only within the session that the meta file names.
    const ofCall = callId === undefined ? [] : (byCall.get(callId) ?? []);
    const inParent = ofCall.filter(({ value }) => value.session === meta?.value.parent);
    const namesParent = meta !== undefined && meta.value.parent !== root;
    const likely = namesParent || inParent.length > 0 ? inParent : ofCall;
    const named = notes.reportsOf(child);
    const told = named.length === 0 && likely.length === 1 ? likely : named;
    const first = own ?? relayed ?? meta;
    if (first) out.cite(first);
    const spawner = told.find(({ value }) => value.session !== child)?.value;
    const parent = spawner?.session ?? relayed?.value.parent ?? meta?.value.parent ?? root;
    // A parent whose files are absent must not take its child out of the run, whose totals cover it.
    if (parent !== root && !children.has(parent)) {
      out.session(parent, { parent: notes.reportsOf(parent)[0]?.value.session ?? root });
    }
    const session = out.session(child, {
      parent,
      spawnCall: callId,
      background:
        (told.length > 0 && told.every(({ value }) => value.report.background)) || undefined,
      agent: meta?.value.agentType ?? spawner?.report.agentType,
    });
    // It began outside its parent's lines, on a call that is not there.
    const isCallLost =
      callId !== undefined &&
      !spawns.get(callId)?.some(({ value }) => !namesParent || value.session === parent);
    if (isCallLost && isOutside(own?.value.from, chains.get(parent)))
      out.session(parent).lose(MISSING_LINES);
    claimed.add(callId);
    if (callId === undefined && !spawner) unlinked++;
    if (!own && !relayed) continue;

    const counts = told.map(({ value }) => value.report.calls);
    const calls = notes.of("child-call", child).length;
    const short = counts.some((count) => (count === undefined ? !own : count > calls));
    if (short) session.lose(MISSING_CHILD_CALLS);
    else if (!own) session.lose(ONLY_RELAYED);
  }

  const unnamed = reports.filter(({ value }) => !value.child && !claimed.has(value.report.callId));
  const failed = unnamed.find(({ value }) => value.report.failed);
  if (failed && unnamed.length > unlinked) notes.from(failed).lose(MAYBE_STARTED);
}
