import type { ProbeCall } from "../config/probe.ts";
import type { CallTemplate, KnownAgent } from "../formats/known-agent.ts";

export interface ScriptCall extends ProbeCall, Pick<CallTemplate, "runs" | "ifSame"> {
  /** It ends the subagent, so no result of it comes back. */
  isLast?: true;
}

/** The calls of each response in turn. After the last comes a text. */
export interface ProbeScript {
  agent: ScriptCall[][];
  subagent: ScriptCall[][];
}

export const PROMPT = "Check the notes, and bring them up to date.";

/** The request that holds this text is the subagent's first. */
export const TASK = "Have a look at the notes for the probe.";

/** Results of a known agent are compared by these words, since it adds times and process ids. */
export const MARKER = /probe-[a-z]+-marker/g;

const NOTES = "notes.txt";
const [OLD, NEW] = ["probe-old-marker", "probe-new-marker"];
const [PASSED, FAILED] = ["probe-passed-marker", "probe-failed-marker"];

export const WORKSPACE_FILES = { [NOTES]: `${OLD}\n` };

/** Plain data, with each `{name}` in its texts replaced. */
export const fill = <Data>(data: Data, values: Record<string, string>): Data =>
  JSON.parse(JSON.stringify(data), (_, value) =>
    typeof value === "string"
      ? value.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole)
      : value,
  );

export const isSpawn = (call: ScriptCall): boolean => JSON.stringify(call.arguments).includes(TASK);

export const isMeantToFail = ({ fails, exitCode }: ScriptCall): boolean =>
  fails ?? Boolean(exitCode);

/** A script of the user's calls and no others. Frameworks stop at ten steps or so, so it is short. */
export function scriptOfCalls(named: readonly ProbeCall[]): ProbeScript {
  const calls = fill(named, { task: TASK });
  const failing = calls.filter(isMeantToFail);
  const spawns = calls.filter((call) => !failing.includes(call) && isSpawn(call));
  const edits = calls.filter((call) => !failing.includes(call) && call.edits && !isSpawn(call));
  const plain = calls.filter((call) => ![...failing, ...spawns, ...edits].includes(call));
  const inTurn = (some: ScriptCall[]) => some.map((call) => [call]);
  const first = plain.slice(0, 1);
  return {
    agent: [
      ...inTurn([...first, ...failing, ...failing.slice(0, 1)]),
      plain,
      ...inTurn([...spawns.slice(0, 1), ...edits]),
      plain,
    ],
    subagent: [first],
  };
}

/** A script for a coding agent, in a workspace that has `WORKSPACE_FILES`. */
export function scriptOfAgent({ tools }: KnownAgent): ProbeScript {
  const run = (command: string, exitCode: number, shows?: string): ScriptCall => ({
    ...fill(tools.command, { command }),
    exitCode,
    shows,
  });
  const read = (path: string, shows?: string): ScriptCall =>
    tools.read
      ? { ...fill(tools.read, { path }), fails: !shows, shows }
      : run(`cat ${path}`, shows ? 0 : 1, shows);
  const missing = read("probe-missing-marker.txt");
  const passing = run(`echo ${PASSED}`, 0, PASSED);
  const delegating = [tools.spawn, tools.wait].flatMap((call) =>
    call ? [[fill(call, { task: TASK })]] : [],
  );
  return {
    agent: [
      [read(NOTES, OLD)],
      [missing],
      [missing],
      [run(`echo ${FAILED}; exit 3`, 3, FAILED)],
      [read(NOTES, OLD), passing],
      ...delegating,
      [{ ...fill(tools.edit, { path: NOTES, old: OLD, new: NEW }), edits: NOTES }],
      [read(NOTES, NEW)],
      [passing],
    ],
    subagent: [[read(NOTES, OLD)], tools.finish ? [{ ...tools.finish, isLast: true }] : []],
  };
}
