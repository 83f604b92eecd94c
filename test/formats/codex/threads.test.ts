import { expect, test } from "vitest";
import { ask, auditFiles } from "../../support/audit.ts";
import {
  answer,
  begin,
  call,
  custom,
  datedMeta,
  end,
  event,
  exited,
  item,
  legacy,
  message,
  meta,
  numbered,
  output,
  patch,
  run,
  session,
  tokenCount,
  tokens,
  usage,
  uuid,
} from "./build.ts";

const askOf = async (files) => (await auditFiles(files)).asked;
const turn = (id, ...records) => [begin(id), records, end(id)];
const spawnedBy = (id) => ({ source: { subagent: { thread_spawn: { parent_thread_id: id } } } });

test.each([
  ["a field of its own", { parent_thread_id: "root" }],
  ["a nested field", spawnedBy("root")],
])("a child that replays a running total, with its parent in %s", async (_, link) => {
  const asked = await askOf({
    "a.jsonl": legacy([meta("child", link), tokenCount(100), turn("t2", answer(130, 30))], 9),
    "b.jsonl": legacy([meta("root"), turn("t1", answer(100))]),
  });
  expect(asked["token-usage"].answer.input).toBe(130);
  expect(asked["subagent-usage"].answer.input).toBe(30);
});

test("unrelated threads with equal totals both count", async () => {
  const thread = (id) => legacy([meta(id), turn("t1", answer(100))]);
  const asked = await ask([...thread("a"), ...thread("b")]);
  expect(asked["token-usage"]).toMatchObject({ answer: { input: 200 }, runs: { total: 2 } });
});

test("a child's records below its starting ordinal are its parent's", async () => {
  const history = [run("c1", "ls", 1), call("s", "spawn_agent", {})];
  const copy = [meta("root"), begin(), history, event("turn_aborted", { turn_id: "t1" })].flat(9);
  const header = { parent_thread_id: "root", subagent_history_start_ordinal: copy.length + 1 };
  const child = numbered([meta("child", header), copy, turn("t2", run("c2", "pwd", 0))], 9);
  const parent = session(history, output("s", '{"agent_id":"child"}'));
  for (const records of [
    [...parent, ...child],
    [...child, ...parent],
  ]) {
    const asked = await ask(records);
    expect(asked["tool-calls"].answer.count).toBe(3);
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 2 });
    expect(asked["spawned-by"].answer.count).toBe(1);
  }
});

test("a fork's copied turns are told by their ids, even without the source", async () => {
  const source = [datedMeta(0), turn(uuid(1), run("c1", "ls", 0), answer(100))];
  const header = datedMeta(60, { forked_from_id: uuid(0) });
  const asked = await ask(legacy([header, source, turn(uuid(61), answer(130, 30))], 60));
  expect(asked["token-usage"].answer.input).toBe(30);
  expect(asked["tool-calls"].answer.count).toBe(0);
  expect(asked.subagents.answer.count).toBe(0);
});

test("with no such ids, forks are matched with their sources, and unknown without them", async () => {
  const first = turn("t1", answer(100));
  const second = turn("t2", answer(130, 30));
  const third = turn("t3", answer(150, 20));
  const fork = legacy([meta("b", { forked_from_id: "a" }), first, second], 9);
  const all = await askOf({
    "a.jsonl": legacy([meta("a"), first]),
    "b.jsonl": fork,
    "c.jsonl": legacy([meta("c", { forked_from_id: "b" }), first, second, third], 19),
  });
  const alone = (await ask(fork))["token-usage"];
  expect(all["token-usage"]).toMatchObject({ answer: { input: 150 }, runs: { total: 3 } });
  expect(alone.verdict).toBe("unknown");
  expect(alone.atLeast?.input ?? 0).toBeLessThanOrEqual(30);
});

test("a fork that copies nothing does not count its source's total", async () => {
  const header = meta("fork", { forked_from_id: "root", history_base: { thread_id: "root" } });
  const records = [header, turn("t2", tokenCount(130, 30), answer(150, 20))];
  const asked = await ask(numbered(records, 9, 40));
  expect(asked["token-usage"].answer.input).toBe(20);
});

test.each([numbered, legacy])("an archived copy and resent records change nothing", async (era) => {
  const records = era([
    meta("root"),
    turn("t1", run("c", "ls", 0), tokenCount(100), answer(130, 30)),
  ]);
  const once = await ask(records);
  const again = await askOf({
    "a.jsonl": records.flatMap((one) => [one, one]),
    "b.jsonl": records,
  });
  for (const id of ["tool-calls", "token-usage", "turn-endings", "model-calls"]) {
    expect(again[id].verdict).toBe("answered");
    expect(again[id].answer).toEqual(once[id].answer);
  }
});

test.each([
  ["a record", (records) => records.toSpliced(4, 2)],
  ["its head", (records) => records.slice(6)],
])("a rollout that lost %s gives lower bounds", async (_, damage) => {
  const asked = await ask(damage(session(run("a", "ls", 0), run("b", "pwd", 0))));
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
});

test("unknown types are named, and an empty prompt is no prompt", async () => {
  const records = session(item({ type: "novelty" }), message("user", ""));
  const result = await auditFiles({ "log.jsonl": records });
  expect(JSON.stringify(result)).toContain("response_item/novelty");
  expect(result.asked["context-composition"].verdict).toBe("unknown");
});

test.each([
  ["its header", 0],
  ["the last count of the copy", 6],
  ["the start of its own turn", 7],
])("a child that lost %s never counts its parent's tokens", async (_, lost) => {
  const history = [datedMeta(0), begin(uuid(1)), answer(100)];
  const own = turn(uuid(61), tokenCount(100), answer(130, 30));
  const child = legacy([datedMeta(60, spawnedBy(uuid(0))), history, own], 60);
  const asked = await askOf({
    "parent.jsonl": legacy([history, end(uuid(1))]),
    [`rollout-${uuid(60)}.jsonl`]: child.toSpliced(lost, 1),
  });
  const { answer: exact, atLeast } = asked["token-usage"];
  // With no header, the child's file is a piece, whose tokens are added to no other run's.
  expect([exact?.input, atLeast?.input]).toEqual(exact ? [130, undefined] : [undefined, 100]);
});

test("a child that begins long after its parent's file stops has no trusted clock", async () => {
  const edit = [custom("e", "apply_patch", patch("a.js")), output("e", exited(0, "Success."))];
  const parent = numbered([
    meta("root"),
    begin(),
    edit,
    call("s", "spawn_agent", { message: "Go" }),
    output("s", JSON.stringify({ agent_id: "child" })),
  ]);
  const startingAt = async (seconds) => {
    const child = numbered(
      [meta("child", spawnedBy("root")), turn("t2", run("c", "ls", 0))],
      seconds,
    );
    return (await askOf({ "a.jsonl": parent, "b.jsonl": child }))["after-last-edit"];
  };
  expect((await startingAt(2)).answer.count).toBe(2);
  expect((await startingAt(3600)).verdict).toBe("unknown");
});

test("a fork may send its source's last prompt again", async () => {
  const first = [message("user", "One"), answer(100)];
  const again = (total) => [message("user", "Two"), answer(total, total - 100)];
  const asked = await askOf({
    "a.jsonl": legacy([meta("a"), first, again(130)]),
    "b.jsonl": legacy([meta("b", { forked_from_id: "a" }), first, again(140)], 9),
  });
  expect(asked["token-usage"].answer.input).toBe(170);
  expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 3 });
});

test("ordinals that were saved as text are read as numbers", async () => {
  const records = session(run("c", "ls", 0)).map((one) => ({ ...one, ordinal: `${one.ordinal}` }));
  expect((await ask(records))["tool-calls"].answer.count).toBe(1);
});

test("a parent's copy of the usage of its judge of approvals counts once, or shows that it is absent", async () => {
  const judged = event("raw_response_completed", {
    ...{ response_id: "g1", guardian: { model: "gpt-5" } },
    token_usage: tokens(100),
  });
  const parent = session(message("assistant", "Done"), usage("r1"), judged);
  const header = meta("judge", {
    parent_thread_id: "root",
    source: { subagent: { other: "guardian" } },
  });
  const judge = numbered([
    header,
    begin("t2"),
    message("assistant", "Yes"),
    usage("g1"),
    end("t2"),
  ]);
  const both = await askOf({ "a.jsonl": parent, "b.jsonl": judge });
  expect([both["token-usage"].answer.input, both.subagents.answer.count]).toEqual([200, 1]);
  const alone = await ask(parent);
  expect([alone["token-usage"].verdict, alone.subagents.verdict]).toEqual(["unknown", "unknown"]);
});
