import { describe, expect, test } from "vitest";
import { askOf, losing, replacing } from "./ask.ts";
import {
  compaction,
  denied,
  edit,
  failing,
  play,
  read,
  retry,
  run,
  spawn,
  tell,
} from "./story/tell.ts";
import { runTrial, trialNamed } from "./trial.ts";
import { claudeCode } from "./writers/claude-code.ts";
import { codex } from "./writers/codex.ts";
import { codexCodeMode } from "./writers/codex-code-mode.ts";
import { dsh } from "./writers/dsh.ts";
import { WRITERS } from "./writers/index.ts";
import { mapped } from "./writers/mapped.ts";
import { otlp } from "./writers/otlp.ts";

// The smallest logs of kinds that random trials meet too seldom to guard them.

const UNKNOWN = { verdict: "unknown" };
const HOUR = 3_600_000;

const callsOf = ({ events }) => events.filter(({ kind }) => kind === "call");

describe.each(WRITERS)("in $id", (writer) => {
  test.each(["[REDACTED]", "npm ...[truncated]"])(
    "two commands that read %s are no repeat",
    async (mark) => {
      const story = tell([[run(), { ...run(), target: "npm test -- --bail" }]]);
      const asked = await askOf(writer, story, replacing(/npm test[\w -]*/g, mark));
      expect(asked["repeated-calls"]).toMatchObject(UNKNOWN);
      expect(asked["tool-calls"].answer.count).toBe(2);
    },
  );

  test.each(["[REDACTED]", "<UUID>", "****"])("ids that read %s make no copies", async (mask) => {
    const story = tell([[run(), read(), read("b.js")]]);
    const ids = /(?<="(?:id|uuid|call_id|callId|spanId)":")[^"]+/g;
    const asked = await askOf(writer, story, replacing(ids, mask));
    const { answer, atLeast } = asked["tool-calls"];
    expect((answer ?? atLeast).count).toBe(3);
  });

  test("a subagent whose clock is ahead does not seem to edit last", async () => {
    const story = tell([[spawn(edit("a.js")), edit("b.js")]]);
    callsOf(story)[0].child.skew = HOUR;
    expect((await askOf(writer, story))["last-edit"]).toMatchObject(UNKNOWN);
  });

  test.each([
    ["name", /(?!)/],
    ["name and no arguments", /"(input|arguments)":/g],
  ])("a call with no %s may have started a subagent whose log is lost", async (_, args) => {
    const story = tell([[spawn(spawn(read()))]]);
    const { child } = callsOf(story)[1];
    const nameless = replacing(new RegExp(`"${writer.tools.spawn}"`, "g"), "null");
    const others = ({ entry }) => !entry.tells.some(({ session }) => session === child);
    const hidden = (line) => JSON.parse(JSON.stringify(line.record).replace(args, '"hidden":'));
    const asked = await askOf(writer, story, (lines) =>
      nameless(lines)
        .filter((line) => others(line) && !line.file.includes(child.id.slice(-12)))
        .map((line) => ({ ...line, record: hidden(line) })),
    );
    expect(asked.subagents).toMatchObject(UNKNOWN);
    expect(asked["token-usage"]).toMatchObject(UNKNOWN);
  });

  test("a file that is split in two counts nothing twice", async () => {
    const story = tell([[run(), run()]]);
    for (let at = 1; at < writer.write(story).length; at++) {
      const moved = (line, index) => (index < at ? line : { ...line, file: `more/${line.file}` });
      const asked = await askOf(writer, story, (lines) => lines.map(moved));
      const least = (id) => asked[id].answer ?? asked[id].atLeast;
      expect(least("token-usage").input ?? 0).toBeLessThanOrEqual(3000);
      expect(least("turn-endings").count).toBeLessThanOrEqual(1);
    }
  });
});

test.each([dsh, codex])(
  "in $id, an edit is not laid to another call with its id",
  async (writer) => {
    const story = tell([[[edit(), run()]]]);
    for (const call of callsOf(story)) call.id = "call_0";
    const asked = await askOf(writer, story);
    expect(asked["after-last-edit"]).toMatchObject(UNKNOWN);
    expect(asked["outcome-was-right"]).toMatchObject(UNKNOWN);
  },
);

test.each([dsh, codex, claudeCode])(
  "in $id, calls with no names leave no doubt if each task has its subagent",
  async (writer) => {
    const names = new RegExp(`"(${writer.tools.spawn}|${writer.tools.command})"`, "g");
    const asked = await askOf(writer, tell([[run(), spawn(run())]]), replacing(names, "null"));
    expect(asked.subagents.answer.count).toBe(1);
  },
);

test("a call with no name and no status may have been a command", async () => {
  const nameless = replacing(/"name":"exec_command",|"exit_code":\d,/, "");
  expect((await askOf(codex, tell([[run(2)]]), nameless))["command-exits"]).toMatchObject(UNKNOWN);
});

test("a subagent whose call is cut off does not stand in for an absent one", async () => {
  const story = tell([[spawn(read())], [{ ...spawn(read()), target: "Look again." }]]);
  const { child } = callsOf(story)[0];
  const [, second] = story.events.filter(({ kind, session }) => kind === "turn" && !session.parent);
  const isKept = ({ file, entry }) =>
    file.includes(second.session.id) ? entry.time < second.time : !file.includes(child.id);
  const asked = await askOf(dsh, story, (lines) => lines.filter(isKept));
  expect(asked.subagents).toMatchObject({ ...UNKNOWN, atLeast: { count: 1 } });
});

test("with no header and no mark, a turn older than its thread is still a copy", async () => {
  const story = tell([[edit(), spawn(edit())]]);
  callsOf(story)[1].child.inherits = true;
  const unmarked = replacing(/"inherited_user_message":true/, "");
  const isHeader = ({ record }) => record.payload.parent_thread_id;
  const asked = await askOf(codex, story, (lines) =>
    unmarked(lines).filter((line) => !isHeader(line)),
  );
  expect(asked["repeated-calls"].atLeast.count).toBe(0);
});

test("a grandparent's copied header is a copy, though the parent's is lost", async () => {
  const story = tell([[edit(), spawn(spawn())]]);
  for (const { child } of callsOf(story).slice(1)) child.inherits = true;
  const asked = await askOf(codex, story, losing(/"ordinal":1,"type":"session_meta"/, 1));
  expect(asked["tool-calls"].atLeast.count).toBe(3);
});

test("around a lost call, the same result twice is no bound", async () => {
  const story = tell([[read("a.js", "old"), read("a.js", "new"), read("a.js", "old")]]);
  const asked = await askOf(dsh, story, losing(/tool\/call/, 1));
  expect(asked["repeat-was-waste"].atLeast).toMatchObject({ repeats: 1, sameResult: 0 });
});

test("two turns that a loss joins are no bound on the largest", async () => {
  const asked = await askOf(codex, tell([[], []]), losing(/task_started/, 1));
  expect(asked["usage-by-turn"].atLeast.largest).toBeNull();
});

test("a redacted shell result has no exit code of 0", async () => {
  const asked = await askOf(dsh, tell([[run(1)]]), replacing(/what it printed[^"]*/, "[REDACTED]"));
  expect(asked["tool-failures"]).toMatchObject(UNKNOWN);
});

test("a summary whose marker is lost is no step", async () => {
  const asked = await askOf(codex, tell([[run(), compaction]]), losing(/"compacted"/));
  expect(asked["model-calls"].atLeast.count).toBe(1);
});

test.each(["[REDACTED]", "text(awa...[truncated]"])(
  "a script that reads %s is not one call",
  async (mark) => {
    const asked = await askOf(
      codexCodeMode,
      tell([[[run(), run(1)]]]),
      replacing(/"input":".*;"/, `"input":"${mark}"`),
    );
    expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 2 } });
  },
);

test("a subagent's log with no header is not a whole run", async () => {
  const ofChild = (lines) => lines.filter(({ file }) => file !== lines[0].file).slice(1);
  const asked = await askOf(dsh, tell([[spawn(read())]]), ofChild);
  expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 1 } });
});

describe("in claude-code", () => {
  test("a subagent whose parent's files are lost stays in the run", async () => {
    const story = tell([[spawn(spawn(read()))]]);
    const lost = callsOf(story)[0].child.id.slice(-12);
    const others = (lines) => lines.filter(({ file }) => !file.includes(lost));
    const { subagents } = await askOf(claudeCode, story, others);
    expect(subagents.runs.total).toBe(1);
    expect((subagents.answer ?? subagents.atLeast).count).toBe(2);
  });

  test("a side call's request tells its purpose, where its answer does not", async () => {
    const unnamed = replacing(/"source":"compact",(?="came")/, "");
    const damage = (lines) => unnamed(losing(/compact_boundary/)(lines));
    const asked = await askOf(claudeCode, tell([[read(), compaction]]), damage);
    expect(asked["model-calls"].atLeast.sideCalls).toEqual({ compaction: 1 });
  });

  test.each([
    ["a command", run],
    ["an edit", edit],
  ])("the emptied result of %s is not compared", async (_, step) => {
    const emptied = replacing(/("tool_use_id":"\w+","content":)"[^"]+"/, '$1""');
    const asked = await askOf(claudeCode, tell([[step(), step()]]), emptied);
    expect(asked["repeat-results"]).toMatchObject(UNKNOWN);
  });

  test("an emptied result whose call is lost opens no turn", async () => {
    const emptied = replacing(/\[\{"type":"tool_result"[^\]]*\]/, '""');
    const damage = (lines) => emptied(losing(/"type":"tool_use"/)(lines));
    const asked = await askOf(claudeCode, tell([[read()]]), damage);
    expect(asked["usage-by-turn"].atLeast.count).toBe(1);
  });

  test("a failure whose text is redacted may have been a denial", async () => {
    const asked = await askOf(
      claudeCode,
      tell([[failing(run())]]),
      replacing(/no such file/g, "REDACTED"),
    );
    expect(asked["denied-calls"]).toMatchObject(UNKNOWN);
  });

  test("a failure with no name and no text may have been a command", async () => {
    const filtered = replacing(/Bash|Exit code 1[^"]*/g, (found) =>
      found === "Bash" ? "" : "REDACTED",
    );
    const asked = await askOf(claudeCode, tell([[run(1)]]), filtered);
    expect(asked["command-exits"]).toMatchObject(UNKNOWN);
  });

  test("failures that name no exit code are compared by their text", async () => {
    const asked = await askOf(claudeCode, tell([[failing(run()), failing(run())]]));
    expect(asked["repeat-results"].answer).toMatchObject({ count: 0, repeats: 1 });
  });

  test("a compaction that is written late stays in its own turn", async () => {
    const isBoundary = ({ record }) => record.subtype === "compact_boundary";
    const moved = (lines) => [
      ...lines.filter((line) => !isBoundary(line)),
      ...lines.filter(isBoundary),
    ];
    const asked = await askOf(claudeCode, tell([[read(), compaction], []]), moved);
    expect(asked["usage-by-turn"].answer.turns).toMatchObject([{ input: 3000 }, { input: 1000 }]);
  });

  test("totals that are written again are no shutdown", async () => {
    const story = tell([[(told, session) => told.add("exit", session), read()]]);
    const resent = (lines) => [...lines, lines.find(({ record }) => record.type === "cost-state")];
    expect((await askOf(claudeCode, story, resent))["clean-shutdown"]).toMatchObject(UNKNOWN);
  });

  test.each([0, 1])("totals that are moved past later work are no shutdown (%i)", async (nth) => {
    const story = tell([[read()]]);
    const [{ session }] = story.events;
    for (let life = 0; life <= nth; life++) {
      story.add("exit", session);
      play(story, session, [read()]);
    }
    const moved = (lines) => {
      const totals = lines.findLast(({ record }) => record.type === "cost-state");
      return [...lines.filter((line) => line !== totals), totals];
    };
    expect((await askOf(claudeCode, story, moved))["clean-shutdown"]).toMatchObject(UNKNOWN);
  });

  test("totals that leave out a process killed at rest are a shutdown, by their clock", async () => {
    const story = tell([[read()]]);
    const [{ session }] = story.events;
    story.add("resume", session);
    play(story, session, [read()]);
    story.add("exit", session);
    expect((await askOf(claudeCode, story))["clean-shutdown"].answer.shutdowns).toBe(1);
  });

  test("a failure in its request's millisecond is one retry", async () => {
    const asked = await askOf(claudeCode, tell([[retry, read()]]));
    expect(asked["model-retries"].answer.count).toBe(1);
  });

  test("a subagent's lost request shows in the next one", async () => {
    const asked = await askOf(
      claudeCode,
      tell([[spawn(retry, read())]]),
      losing(/"api-request",.*agentId/),
    );
    expect(asked["model-retries"]).toMatchObject(UNKNOWN);
  });

  test("a compaction in the middle of a turn counts towards it", async () => {
    const asked = await askOf(claudeCode, tell([[read(), compaction]]));
    expect(asked["usage-by-turn"].answer.largest).toBe(3000);
  });

  test("a grandchild with no meta file is not counted again as absent", async () => {
    const asked = await askOf(claudeCode, tell([[spawn(spawn())]]), losing(/parentAgentId/));
    expect(asked.subagents.atLeast.count).toBe(2);
  });

  test("two copies of a cut transcript give one bound", async () => {
    const twice = (lines) => [
      ...lines,
      ...lines.map((line) => ({ ...line, file: `copy/${line.file}` })),
    ];
    const asked = await askOf(claudeCode, tell([[read(), read()]]), (lines) =>
      twice(lines.slice(6)),
    );
    expect(asked["tool-calls"].atLeast.count).toBe(1);
    expect(asked["capture-complete"].answer.incomplete).toBe(1);
  });
});

function inChild(story, { file, record }) {
  const { child } = callsOf(story).find(({ does }) => does === "spawn");
  return (record.sid ?? file).includes(child.id.slice(-12));
}

/** Loses a subagent's lines from its second response on. */
function cuttingChild(story) {
  const { time } = callsOf(story).filter(({ session }) => session.parent)[1].response;
  return (lines) => lines.filter((line) => !inChild(story, line) || line.entry.time < time);
}

describe.each([claudeCode, dsh, mapped])("a subagent whose $id log stops midway", (writer) => {
  test("has lost its end if its parent has its result", async () => {
    const story = tell([[spawn(read(), read("b.js"))]]);
    const asked = await askOf(writer, story, cuttingChild(story));
    expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 2 } });
    expect(asked["turn-endings"].atLeast.byEnding).toEqual({ completed: 1 });
  });

  test("may have been killed if its call failed", async () => {
    const story = tell([[failing(spawn(read(), read("b.js")))]]);
    const asked = await askOf(writer, story, cuttingChild(story));
    expect(asked["tool-calls"].answer.count).toBe(2);
  });
});

test("a subagent that was resumed has lost a turn if its parent has two results", async () => {
  const story = tell([[spawn(read()), { ...spawn(), steps: undefined }]]);
  const [first, , second] = callsOf(story);
  second.child = first.child;
  const asked = await askOf(claudeCode, story);
  expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 3 } });
});

describe.each([
  [
    claudeCode,
    (id) => `"<task-notification><task-id>a${id.slice(-12)}</task-id><status>completed</status>"`,
    /"Please do it."/,
  ],
  [dsh, (id) => `{"kind":"subagent-settled","senderSessionId":"${id}"}`, /\{"kind":"user"\}/],
])("a subagent in the background of $id", (writer, notice, prompt) => {
  const story = tell([[{ ...spawn(read(), read("b.js")), background: true }], []]);

  test("is still at work when its call has returned", async () => {
    const asked = await askOf(writer, story, cuttingChild(story));
    expect(asked["tool-calls"]).toMatchObject({ soFar: true, answer: { count: 2 } });
  });

  test("has lost its end if its parent was told that it finished", async () => {
    const notify = replacing(prompt, notice(callsOf(story)[0].child.id));
    const asked = await askOf(writer, story, (lines) => {
      const secondTurn = lines.findIndex(({ entry }) => entry.tells[0]?.turn?.number === 2);
      const before = cuttingChild(story)(lines.slice(0, secondTurn));
      return [...before, ...notify(lines.slice(secondTurn))];
    });
    expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 2 } });
  });
});

test.each([
  (id) => ({
    type: "event_msg",
    payload: {
      type: "item_completed",
      item: { type: "SubAgentActivity", kind: "completed", agent_thread_id: id },
    },
  }),
  (id) => {
    const status = JSON.stringify({ agent_path: id, status: { completed: "Sound." } });
    const content = [{ type: "input_text", text: `<subagent_notification>\n${status}` }];
    return { type: "response_item", payload: { type: "message", role: "user", content } };
  },
])("a Codex subagent has lost its end if its parent was told that it finished", async (notice) => {
  const story = tell([[{ ...spawn(run(), edit()), background: true }]]);
  const notified = (lines) => {
    const last = lines.at(-1);
    const { timestamp, ordinal } = last.record;
    const record = { timestamp, ordinal: ordinal + 1, ...notice(callsOf(story)[0].child.id) };
    return cuttingChild(story)([...lines, { ...last, record }]);
  };
  expect((await askOf(codex, story, cuttingChild(story)))["tool-calls"].answer.count).toBe(2);
  const asked = await askOf(codex, story, notified);
  expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 2 } });
});

test.each([claudeCode, codex, dsh, mapped])(
  "a subagent shows that its parent's $id log was cut before its call",
  async (writer) => {
    const story = tell([[run(), edit(), spawn(run())]]);
    const { time } = callsOf(story)[0].result;
    const asked = await askOf(writer, story, (lines) =>
      lines.filter((line) => inChild(story, line) || line.entry.time <= time),
    );
    expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 2 } });
  },
);

test("a subagent's span with no parent is no turn of its parent", async () => {
  const story = tell([[read(), spawn(read())]]);
  const asked = await askOf(
    otlp,
    story,
    replacing(/"parentSpanId":"\w+",(?="name":"invoke_agent")/, ""),
  );
  expect(asked["repeated-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 0 } });
});

test("a call counts once where only its tool span names the trace", async () => {
  const untraced = replacing(/"traceId":"\w+",(?=[^{]*"name":"(?:chat|invoke_agent))/g, "");
  const asked = await askOf(otlp, tell([[read()]]), untraced);
  expect(asked["tool-calls"]).toMatchObject({ ...UNKNOWN, atLeast: { count: 1 } });
});

describe("in a mapped log", () => {
  test("a record with no type may have been any event", async () => {
    const asked = await askOf(
      mapped,
      tell([[read(), compaction]]),
      replacing(/"kind":"squeeze",/, ""),
    );
    expect(asked.compactions).toMatchObject(UNKNOWN);
  });

  test("a shutdown that more work follows is not the last word", async () => {
    const story = tell([[(told, session) => told.add("exit", session), failing(read())]]);
    expect((await askOf(mapped, story))["clean-shutdown"]).toMatchObject(UNKNOWN);
  });

  test("results whose exit codes are missing may differ in them", async () => {
    const asked = await askOf(mapped, tell([[run(0), run(1)]]), replacing(/"exit":\d,/, ""));
    expect(asked["repeat-results"]).toMatchObject(UNKNOWN);
  });

  test("a denied command lacks no exit code", async () => {
    const asked = await askOf(mapped, tell([[denied(run()), run(2)]]));
    expect(asked["command-exits"].answer).toMatchObject({ count: 1, nonZero: 1 });
  });

  test("a subagent that only its parent names is its child", async () => {
    const asked = await askOf(mapped, tell([[spawn(read())]]), replacing(/"parent":"[\w-]+",/, ""));
    expect(asked.subagents.answer.count).toBe(1);
  });
});

test.each([
  [
    "totals that began after the first line do not cover a kill in lost lines",
    "claude-code:5:323748743:770915526:split:cutHead:cutHead",
  ],
  [
    "an exit among lines that are out of order may not be the last",
    "claude-code:9:512705959:709481283:reorder",
  ],
  ["lines that are sent again after an exit leave it standing", "claude-code:1:1:1:resend"],
  [
    "a result that was cut inside a mask proves no change",
    "mapped:8:299555284:154896102:redact:shorten:blank",
  ],
  [
    "a side call with no purpose may be a compaction of a lost transcript",
    "claude-code:3:61840893:245981914:drop:loseFile",
  ],
  [
    "a request that was moved to the end is not pending",
    "claude-code:3:111312874:588310399:reorder",
  ],
  ["requests that are out of order hide no retry", "claude-code:6:3642766:882711723:reorder"],
  ["a subagent with a blank id is not counted again as absent", "dsh:4:148454445:285287061:blank"],
  ["nor is one with no id and a child of its own", "dsh:5:134:134:drop"],
  ["an event with no type gives a turn no length", "dsh:7:404829895:654087525:blank"],
  [
    "a subagent that completed later does not explain an earlier result",
    "dsh:8:249131797:797393096:withhold:cutTail:kill",
  ],
  [
    "a side call in another file does not show that a parent's log goes on",
    "claude-code:4:374599764:988391889:drop:cutTail",
  ],
  ["totals of a process that left no line cover nothing", "claude-code:2:997279637:262528988:lose"],
  [
    "a subagent whose clock is behind still misses its call",
    "claude-code:2:799933842:845264403:skew:lose",
  ],
  ["a reused call id moves no subagent from its parent", "claude-code:8:38:38:cutTail:reuseIds"],
  [
    "a call with no name may hold a cut subagent's result",
    "dsh:9:648071464:887014343:drop:cutTail",
  ],
  ["an open call starts no subagent in the background", "codex-code-mode:6:99:99:cutTail:loseFile"],
  [
    "a stray subagent may be that of a cut one",
    "claude-code:6:502939721:90970091:loseFile:cutTail",
  ],
  [
    "another session's call with its id starts no subagent",
    "claude-code:7:85943583:978155731:reuseIds:cutTail",
  ],
  ["a shutdown in an open turn hides no lost call", "claude-code:2:771632640:261983064:lose:lose"],
  ["an open call with no name may have started a subagent", "mapped:3:9:9:blank:cutTail"],
  [
    "a subagent whose result is lost may have finished",
    "mapped:1:273929636:960631438:reorder:cutHead",
  ],
  ["an open call with no name hides no cut", "codex:4:434254654:670970654:blank:cutTail"],
  [
    "of two requests with one id, a span takes that of its tool",
    "otlp:5:50801333:298582143:redact:cutTail:reuseIds",
  ],
  ["totals in a file of their own show a loss", "claude-code:9:260022033:396217623:split:lose"],
  ["a stray subagent's result may be in any log", "claude-code:6:647192362:22776586:drop:lose"],
  ["a fork shows that its source is cut", "claude-code:4:940334687:200040210:cutTail:cutTail"],
])("%s", async (_, trial) => {
  expect(await runTrial(trialNamed(trial))).toEqual([]);
});
