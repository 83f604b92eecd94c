import type { Builder } from "../../builder/builder.ts";
import type { Note } from "../../builder/sink.ts";
import { lowerBound } from "../../model/cell.ts";
import type { LossFacts } from "../../model/facts.ts";
import { notesOf, type QwenNote, sessionIdOf } from "./notes.ts";
import { checkExits } from "./usage.ts";

const UNMATCHED: LossFacts = {
  cause: "contradictory",
  detail: "the telemetry and the transcript have different requests",
  tables: ["modelCalls"],
};
const NO_CHAT: LossFacts = { cause: "lost", detail: "the chat of a session's telemetry is absent" };
const NO_TRANSCRIPT: LossFacts = {
  cause: "lost",
  evidence: "child-sessions",
  detail: "the telemetry has calls of a subagent whose transcript is absent",
  tables: ["sessions"],
};

/** The ids of the agents that Qwen Code starts by itself, as to keep its memories. They have no transcript. */
const OWN_AGENT = /^(managed-.*?)(?:-[\da-f]+)?$/;

type QwenNotes = readonly Note<QwenNote>[];

/** Returns the agents that have a session. One of Qwen Code's own has if it used a tool. */
function linkAgents(notes: QwenNotes, out: Builder<never>, root: string) {
  const metas = new Map(notesOf("meta", notes).map(({ value }) => [value.agent, value]));
  const agents = new Set<string | undefined>();
  for (const note of notesOf("transcript", notes)) {
    const { agent } = note.value;
    agents.add(agent);
    if (agent === undefined) continue;
    const { parent, spawnCall } = metas.get(agent) ?? {};
    out.cite(note);
    out.session(sessionIdOf(root, agent), { parent: sessionIdOf(root, parent), spawnCall });
  }
  for (const note of notesOf("call", notes).filter(({ value }) => !agents.has(value.agent))) {
    const { agent, place, facts } = note.value;
    const kind = OWN_AGENT.exec(agent)?.[1];
    out.cite(note);
    if (kind) {
      agents.add(agent);
      const child = { parent: root, spawnCall: null, agent: kind };
      out
        .session(sessionIdOf(root, agent), child)
        .at(place)
        .call({ ...facts });
    } else out.session(root).lose(NO_TRANSCRIPT);
  }
  return agents;
}

/** A provider counts reasoning always or never, so one count that is no estimate clears the rest. */
function restoreReasoning(notes: QwenNotes, out: Builder<never>, root: string) {
  const responses = notesOf("response", notes).map(({ value }) => value);
  const counted = responses.filter(({ thinks, estimate }) => thinks && estimate === undefined);
  const models = new Set(counted.map(({ model }) => model));
  for (const { agent, key, model, estimate: reasoning } of responses) {
    if (reasoning === undefined || !models.has(model)) continue;
    out.session(sessionIdOf(root, agent)).amend("modelCalls", key, { reasoning });
  }
}

/** Makes the function that gives a request its place. A subagent's lies in no turn of the session. */
function placer(notes: QwenNotes) {
  const turns = notesOf("turn", notes)
    .map(({ value }) => value)
    .sort((a, b) => a.from - b.from);
  return ({ agent, place }: QwenNote<"request" | "failure">) => {
    const open = turns.findLast(({ from }) => from <= lowerBound(place.time));
    return { ...place, turn: agent || !open ? null : open.turn };
  };
}

/** Links the subagents, and counts each request that no transcript has. */
export function resolveRun(notes: QwenNotes, out: Builder<never>, root: string) {
  const agents = linkAgents(notes, out, root);
  const idOf = ({ value }: Note<QwenNote<"request" | "response">>) => `${value.agent} ${value.key}`;
  const [requests, responses] = [notesOf("request", notes), notesOf("response", notes)];
  const [telemetry] = agents.has(undefined) ? [] : requests;
  if (telemetry) {
    out.cite(telemetry);
    out.session(root).lose(NO_CHAT);
  }
  const [requested, written] = [new Set(requests.map(idOf)), new Set(responses.map(idOf))];
  // If some response matches no request, an unmatched request may be that same call, and is not
  // counted again.
  const inDoubt = new Set(
    responses.filter((note) => !requested.has(idOf(note))).map(({ value }) => value.agent),
  );
  const placeOf = placer(notes);
  for (const note of requests) {
    const { agent, key, facts } = note.value;
    out.cite(note);
    const session = out.session(sessionIdOf(root, agents.has(agent) ? agent : undefined));
    if (written.has(idOf(note))) {
      const { model, time, endTime } = facts;
      session.amend("modelCalls", key, { model, time, endTime });
    } else if (inDoubt.has(agent)) session.lose(UNMATCHED);
    else if (agents.has(agent) && OWN_AGENT.test(agent ?? ""))
      session.at(placeOf(note.value)).response({ ...facts });
    else session.at(placeOf(note.value)).sideCall("other", { ...facts });
  }
  const failures = notesOf("failure", notes);
  const steps = [...failures, ...requests.filter((note) => written.has(idOf(note)))];
  const lastIn = new Map<unknown, number>();
  for (const { turn, time } of failures.length > 0
    ? steps.map(({ value }) => placeOf(value))
    : []) {
    lastIn.set(turn, Math.max(lastIn.get(turn) ?? 0, lowerBound(time)));
  }
  for (const note of failures) {
    const { agent, facts } = note.value;
    const place = placeOf(note.value);
    out.cite(note);
    const session = out.session(root).at(place);
    const retried = lowerBound(place.time) < (lastIn.get(place.turn) ?? 0);
    if (agent) session.sideCall("other", { ...facts });
    else session.response({ ...facts, retried });
    if (!agent) session.mayEndTurn("error");
  }
  restoreReasoning(notes, out, root);
  checkExits(notes, out, root);
}
