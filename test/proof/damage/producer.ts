const HOUR = 3_600_000;

/** Faults of the program that writes the log. They change the story's labels, not what happened. */
export const PRODUCER_DAMAGE = {
  reuseIds({ events }, random) {
    const perResponse = random.chance(0.6);
    for (const call of events.filter(({ kind }) => kind === "call")) {
      call.id = `call_${perResponse ? call.response.calls.indexOf(call) : random.below(2)}`;
    }
    return perResponse ? "counted from 0 in each response" : "two ids for all calls";
  },
  skew({ events }, random) {
    const child = random.pick(
      events.filter(({ kind, session }) => kind === "start" && session.parent),
    );
    if (!child) return "no subagent";
    const { session } = child;
    session.skew = random.pick([-HOUR, HOUR]);
    return `${session.id} by ${session.skew} ms`;
  },
};

/**
 * A call may wait for an approval for any time. So if the log lacks its result, a subagent whose
 * clock is ahead is one that began late, and the story becomes that.
 */
export function retellLateStarts({ story, losses }) {
  const told = new Set([...losses.kept].flatMap(({ tells }) => tells));
  const late = story.events.filter(
    ({ session }) => session.skew > 0 && !told.has(session.spawn.result),
  );
  if (late.length === 0) return;
  for (const event of late) event.time += event.session.skew;
  story.events.sort((a, b) => a.time - b.time);
}
