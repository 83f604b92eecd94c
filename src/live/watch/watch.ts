import { setTimeout } from "node:timers/promises";
import { type AuditOptions, Auditor } from "../../audit/auditor.ts";
import { findFiles } from "../../input/files.ts";
import { UserError } from "../../model/user-error.ts";
import { LiveView, type Screen } from "../view/live-view.ts";
import { restAfter } from "../view/throttle.ts";
import type { FollowedFile } from "./followed-file.ts";
import { Follower } from "./follower.ts";

/** Of what is there at the start, the runs of so many files are shown: those written last. */
const FILES_SHOWN_AT_START = 3;
/** Listing a large folder that nobody writes to should not keep a core warm. */
const IDLE_SLOWDOWN = 4;

const latest = (files: readonly FollowedFile[]) =>
  files
    .toSorted((a, b) => Number(b.stats.mtimeNs - a.stats.mtimeNs))
    .slice(0, FILES_SHOWN_AT_START);

export function refuseUnwatchable(paths: readonly string[]): void {
  const pipe = findFiles(paths).files.find(({ size }) => size === undefined);
  if (pipe) throw new UserError(`${pipe.path}: a pipe cannot be watched; give it to \`audit\``);
}

/** Follows files and folders on a screen until `stop`, and returns what it has read. */
export async function watch(
  paths: readonly string[],
  options: AuditOptions,
  screen: Screen,
  stop: AbortSignal,
): Promise<Auditor> {
  const auditor = await Auditor.create(options);
  const follower = new Follower(paths, auditor.log);
  const view = new LiveView(screen, auditor, { events: true });

  // A folder's old runs would make each drawing slow, and one bad one would fix its verdicts.
  const shown = new Set<string>();

  /** Says whether anything had changed. */
  const look = async (fresh: boolean): Promise<boolean> => {
    const files = await follower.catchUp();
    const logs = files.filter(({ name }) => auditor.log.files.get(name)?.records);
    for (const { name } of fresh ? latest(logs) : logs) shown.add(name);
    if (logs.length > 0) view.draw(auditor, shown);
    return logs.length > 0;
  };

  await look(true);
  // One more look follows the stop, for what was written just before it.
  for (let lookMs = 0, stopped = false; !stopped; ) {
    await setTimeout(restAfter(lookMs), undefined, { signal: stop }).catch(() => {});
    stopped = stop.aborted;
    const start = performance.now();
    const changed = await look(false);
    lookMs = (performance.now() - start) * (changed ? 1 : IDLE_SLOWDOWN);
  }
  await follower.end();
  return auditor;
}
