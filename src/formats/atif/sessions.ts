import type { Builder } from "../../builder/builder.ts";
import type { MissingReason } from "../../model/cell.ts";
import { ABSENT } from "../../model/cell.ts";
import { addTo } from "../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts, type SessionFacts } from "../../model/facts.ts";
import { producerOf } from "./agents.ts";
import { StepWriter } from "./steps.ts";
import { writeTotals } from "./totals.ts";
import { BRANCHED, type Conversation, type Trajectory, withAncestors } from "./trajectory.ts";

const BRANCHES = new Set<unknown>(["rewind", "retry", "candidate"]);

/** Such a trajectory is its parent's own work, and no subagent. */
const isPart = ({ reason }: Trajectory) =>
  BRANCHES.has(reason) || reason === "continuation" || reason === "compaction";

const NO_REASON: MissingReason = {
  cause: "absent",
  detail: "a trajectory does not say why it has a parent",
};
const NO_RETRY_COUNT: MissingReason = {
  cause: "absent",
  detail: "a step does not count its retries",
};
const UNNUMBERED: LossFacts = { cause: "absent", detail: "a step has no step_id" };
const ABSENT_PARENT: LossFacts = {
  cause: "lost",
  detail: "the trajectory that another branches from or continues is absent",
  tables: LOSABLE_TABLES,
};

/** Each trajectory that is not a part of another, with its parts, by the keys of them all. */
function formSessions(trajectories: readonly Trajectory[]): Map<string, Conversation> {
  const byKey = new Map(trajectories.map((trajectory) => [trajectory.key, trajectory]));
  const partsOf = new Map<unknown, Trajectory[]>();
  for (const part of trajectories.filter(isPart)) {
    addTo(partsOf, part.parent, part);
  }
  const isHead = (trajectory: Trajectory) =>
    !isPart(trajectory) || !byKey.has(trajectory.parent ?? "");
  const sessions = new Map<string, Conversation>();
  // Whatever is left after the heads continues itself in a circle, which is entered anywhere.
  for (const head of [...trajectories.filter(isHead), ...trajectories]) {
    if (sessions.has(head.key)) continue;
    const session: Conversation = { id: head.key, head, parts: [head] };
    for (const { key } of session.parts) {
      sessions.set(key, session);
      session.parts.push(...(partsOf.get(key) ?? []).filter((part) => part !== head));
    }
  }
  return sessions;
}

/** A root takes the id of its run, by which other logs know it, unless that is taken. */
function nameRoots(sessions: ReadonlyMap<string, Conversation>): void {
  const roots = [...new Set(sessions.values())].filter(
    ({ head }) => head.parent === undefined || head.reason === "fork",
  );
  const claims = new Map<unknown, number>();
  for (const { head } of roots) claims.set(head.run, (claims.get(head.run) ?? 0) + 1);
  for (const root of roots) {
    const { run } = root.head;
    if (run !== undefined && claims.get(run) === 1 && !sessions.has(run)) root.id = run;
  }
}

function lineageOf({ head }: Conversation, idOf: (key: string) => string): SessionFacts {
  const { parent, reason, spawnCall } = head;
  if (parent === undefined) return reason === "subagent" ? { parent: ABSENT } : {};
  if (reason === "fork") return { forkOf: idOf(parent) };
  if (isPart(head)) return {};
  if (reason === "subagent" || spawnCall !== undefined) return { parent: idOf(parent), spawnCall };
  return { parent: NO_REASON };
}

/** Writes each step once. A branch goes after the step that it left, and a continuation last. */
function writeSteps(session: Conversation, writer: StepWriter): void {
  const inserted = session.parts.filter(
    (part) => part !== session.head && part.reason !== "continuation",
  );
  const waiting = new Set(inserted);
  const write = (part: Trajectory, isDue: (other: Trajectory) => boolean) => {
    for (const other of waiting) {
      if (other.parent !== part.key || !isDue(other)) continue;
      waiting.delete(other);
      writePart(other);
    }
  };
  const writePart = (part: Trajectory) => {
    for (const [index, step] of part.steps.entries()) {
      write(
        part,
        ({ after = 0, reason }) =>
          after < (step.number ?? index + 1) && (after > 0 || BRANCHES.has(reason)),
      );
      if (!step.copied) writer.write(step, part, `${part.key}/${index + 1}`);
    }
    write(part, () => true);
  };
  const line = session.parts.filter((part) => !waiting.has(part));
  for (const part of line) writePart(part);
  writer.finish(line.at(-1) ?? session.head);
}

function followNumbers(part: Trajectory, session: string, out: Builder<never>): void {
  const { steps, events, firstStep = 1, stepCount } = part;
  for (const { file, number } of events ?? []) out.numbering(file, 1).add(number, session);
  if (events) return;
  const numbering = out.numbering(`steps of ${part.key}`, firstStep);
  for (const [index, { number, at = part.at }] of steps.entries()) {
    out.cite(at);
    if (number === undefined) out.session(session).lose(UNNUMBERED);
    else numbering.add(number, session, index);
  }
  // As if the step after the last were there, so that missing ones before it show.
  if (stepCount !== undefined) numbering.add(firstStep + stepCount, session);
}

/** Writes the rows of some related trajectories. */
export function writeSessions(trajectories: readonly Trajectory[], out: Builder<never>): void {
  const sessions = formSessions(trajectories);
  nameRoots(sessions);
  const idOf = (key: string) => sessions.get(key)?.id ?? key;
  for (const session of new Set(sessions.values())) {
    const { id, head, parts } = session;
    const { scheme, version, agent, cwd, anonymous } = head;
    // One program wrote the whole run, whatever its subagents are called.
    const producer = producerOf(withAncestors(session, sessions).at(-1)?.head.agent);
    const uncounted = parts.some(({ steps }) =>
      steps.some((step) => step.source === "agent" && step.retries === undefined),
    );
    const unseenAttempts = uncounted && !scheme.startsWith("atif-v1") ? NO_RETRY_COUNT : undefined;
    out.cite(head.at);
    out.session(id, {
      scheme,
      version,
      agent,
      producer,
      cwd,
      anonymous,
      unseenAttempts,
      ...lineageOf(session, idOf),
    });

    for (const part of parts) {
      out.cite(part.at);
      for (const loss of part.losses) out.session(id).lose(loss);
      if (BRANCHES.has(part.reason)) out.session(id).lose(BRANCHED);
      if (part === head && isPart(head)) out.session(id).lose(ABSENT_PARENT);
      followNumbers(part, id, out);
      const children = part.steps.flatMap((step) => (step.copied ? [] : step.children));
      for (const { key, callId } of children) {
        const child = sessions.get(key);
        if (child === session) continue;
        const adopted = child ? {} : { parent: id, scheme, producer };
        out.cite(child?.head.at ?? part.at);
        out.session(idOf(key), { ...adopted, spawnCall: callId });
      }
    }
    writeSteps(session, new StepWriter(out, session));
  }
  writeTotals(sessions, out);
}
