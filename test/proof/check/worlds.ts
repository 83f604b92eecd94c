const MOST_UNDECIDED = 7;

const toldBy = (entries) => new Set(entries.flatMap(({ tells }) => tells));

/** The entries that are in the damaged log, whole. */
const survivors = (log) =>
  new Set(log.lines.filter((line) => !line.garble).map(({ entry }) => entry));

/** The lost entries that nothing later in their file shows to have been there. */
function lostTails(log, kept) {
  const ended = new Set();
  const tails = new Set();
  for (const entry of log.entries.toReversed()) {
    if (kept.has(entry)) ended.add(entry.file);
    else if (!ended.has(entry.file)) tails.add(entry);
  }
  return tails;
}

function* subsets(items) {
  if (items.length > MOST_UNDECIDED) {
    for (let count = 0; count <= items.length; count++) yield items.slice(0, count);
    return;
  }
  for (let mask = 0; mask < 2 ** items.length; mask++)
    yield items.filter((_, bit) => mask & (1 << bit));
}

/** What the damage cost the log: entries, and among them those whose loss can leave no sign. */
export function lossesOf(log) {
  const kept = survivors(log);
  const lost = log.entries.filter((entry) => !kept.has(entry));
  const tails = lostTails(log, kept);
  const told = toldBy([...kept].filter(({ record, original }) => record === original));
  const begun = [...toldBy([...kept])].filter(({ kind }) => kind === "start");
  const present = new Set([...told, ...begun].map(({ session }) => session));
  const partlyLost = toldBy(lost);
  // A session that is gone altogether is missed by the call that started it, or by its children.
  const isGone = (session) =>
    !present.has(session) &&
    ((told.has(session.spawn) && !partlyLost.has(session.spawn)) ||
      told.has(session.spawn?.result) ||
      [...present].some(({ parent }) => parent === session));
  // A subagent whose result its parent holds is known to have finished, so its end is missed too.
  const unended = new Set(
    log.story.events
      .filter((event) => event.kind === "end" && !told.has(event))
      .map(({ session }) => session)
      .filter(({ spawn }) => spawn && !spawn.background && told.has(spawn.result)),
  );
  // A call of a turn that has begun is missed if its subagent is seen at work.
  const working = new Set(
    [...told].filter(({ kind }) => kind === "turn").map(({ session }) => session),
  );
  const isMissed = ({ session, child, turn }) =>
    unended.has(session) || isGone(session) || (working.has(child) && told.has(turn));
  const isSilent = (entry) =>
    (tails.has(entry) || log.writer.leavesNoSign?.(entry, kept, log)) &&
    (entry.record !== entry.original || !entry.tells.some(isMissed));
  const silent = new Set(lost.filter(isSilent));
  return { kept, lost, silent };
}

/**
 * The runs that a damaged log may honestly be taken for, each as its events: the real one and,
 * after a loss that can leave no sign, the smaller one. An event that is told of by several records,
 * of which only some are left, may be in the smaller run or not.
 */
export function* worldsOf(log) {
  const { story, entries, losses, writer } = log;
  const standing = entries.filter((entry) => !losses.silent.has(entry));
  const originals = standing.filter(({ record, original }) => record === original);
  const worlds = [[story.events], smallerRuns(log, originals), smallerRuns(log, standing)];
  for (const candidates of worlds) {
    for (const events of candidates) {
      yield events;
      const rearranged = writer.readsAs?.(events, log);
      if (rearranged) yield rearranged;
    }
  }
}

function* smallerRuns({ story: { events }, entries, losses }, standing) {
  if (losses.silent.size === 0) return;
  const [touched, told, written] = [[...losses.silent], standing, entries].map(toldBy);
  const undecided = events.filter((event) => touched.has(event) && told.has(event));
  for (const present of subsets(undecided)) {
    const shown = (event) => told.has(event) && (!touched.has(event) || present.includes(event));
    const lastShown = new Map(events.filter(shown).map(({ session, time }) => [session, time]));
    // What the format never writes is taken to have happened if something later did.
    const turns = new Set(events.filter(shown).map(({ turn }) => turn));
    const implied = (event) =>
      !written.has(event) &&
      event.time < lastShown.get(event.session) &&
      (!event.turn || turns.has(event.turn));
    yield events.filter((event) => shown(event) || implied(event));
  }
}
