import { FOLDER, Story } from "./story.ts";

const USAGE = { input: 1000, output: 100, cacheRead: 500, cacheWrite: 100, reasoning: 20 };

/** A request and its outcome, as one step of `tell`. A list of them is made in parallel. */
export const read = (name = "a.js", text = "the text") => ({
  does: "read",
  target: `${FOLDER}/${name}`,
  outcome: { text },
});
export const edit = (name = "a.js") => ({ ...read(name, "edited"), does: "edit" });
export const run = (exitCode = 0, text = "what it printed") => ({
  does: "command",
  target: "npm test",
  outcome: { exitCode, text },
});
export const failing = (step) => ({ ...step, outcome: { error: true, text: "no such file" } });
export const denied = (step) => ({
  ...step,
  outcome: { error: true, text: "denied", decision: "denied" },
});
export const spawn = (...steps) => ({
  does: "spawn",
  target: "Look.",
  outcome: { text: "Sound." },
  steps,
});

/** Events that are no call. */
export const compaction = (story, session) =>
  story.add("compaction", session, { model: "big", usage: USAGE });
export function retry(story, session) {
  const refusal = story.add("refusal", session, { status: 500 });
  refusal.resend = story.add("resend", session, { refusal });
}

/** A task yields the tasks that it waits for, so that a deep chain of subagents needs no deep stack. */
function* turn(story, session, steps) {
  story.prompt(session, "Please do it.");
  for (const step of steps) {
    if (typeof step === "function") {
      step(story, session);
      continue;
    }
    for (const call of story.respond(session, { model: "big", usage: USAGE }, [step].flat())
      .calls) {
      if (call.steps) yield turn(story, story.session({ spawn: call }), call.steps);
      story.finish(call, call.outcome);
    }
  }
  story.respond(session, { model: "big", usage: USAGE, text: "It is done." });
  story.end(session);
}

/** Adds a turn to a session. */
export function play(story, session, steps) {
  const tasks = [turn(story, session, steps)];
  while (tasks.length > 0) {
    const { done, value } = tasks.at(-1).next();
    if (done) tasks.pop();
    else tasks.push(value);
  }
}

/** A story of one root session, with a list of steps for each turn. */
export function tell(turns, story = new Story()) {
  const session = story.session();
  for (const steps of turns) play(story, session, steps);
  return story;
}
