import { describe, expect, test } from "vitest";
import { ask, auditFiles } from "../../support/audit.ts";
import { early, modelUsage, session, usage } from "./builders.ts";

const thought = { type: "thinking", thinking: "Hmm." };
const tokens = async (log) => (await ask(log.lines))["token-usage"];

describe("tokens", () => {
  test("a response of several lines counts once, with its cache in its input", async () => {
    const log = session().respond(thought, { output: 50 });
    log.say("Done.", { id: log.response, output: 50 });
    expect((await tokens(log)).answer).toMatchObject({ input: 1110, output: 50, cacheRead: 1000 });
  });

  test("output counts of 9, 9 and 159 make 159", async () => {
    const log = session().respond(thought, { stop: null, output: 9 });
    log.say("One.", { id: log.response, stop: null, output: 9 });
    log.say("Two.", { id: log.response, output: 159 });
    expect((await tokens(log)).answer.output).toBe(159);
  });

  test("a count without a stop reason is a lower bound", async () => {
    const usage = await tokens(session().read("a").say("Done.", { stop: null, output: 3 }));
    expect(usage).toMatchObject({ verdict: "unknown", atLeast: { input: 2220, output: 23 } });
  });

  test("an early release leaves out its side calls", async () => {
    const usage = await tokens(early().say());
    expect(usage.atLeast.output).toBe(20);
    expect(usage.missing).toMatchObject([{ evidence: "side-call-tokens" }]);
  });

  test.each([1, 7])("a stream that broke off at %i has no true count or total", async (output) => {
    const log = session().say("Half", { output });
    log.user("Your response above was cut off mid-stream.", { isMeta: true }).say();
    const asked = await ask(log.exit(modelUsage(2, 29)).lines);
    expect(asked["token-usage"].verdict).toBe("unknown");
    expect(asked["token-usage"].atLeast.output).toBeLessThanOrEqual(20 + output);
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
  });
});

describe("compactions", () => {
  const compacted = () => session().say().compact().user("Go on.").say();

  test("without the usage of its call, the total is a lower bound", async () => {
    const asked = await ask(compacted().lines);
    expect(asked.compactions.answer.count).toBe(1);
    expect(asked["turn-endings"].answer.count).toBe(2);
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { output: 40 } });
  });

  test("the record of side calls meters it, and is no subagent", async () => {
    const record = session({ agentId: "model-calls" });
    const came = { stop_reason: "end_turn", usage: usage(300) };
    record.line("attachment", { attachment: { source: "compact", sent: { model: "model-a" } } });
    record.line("attachment", { attachment: { source: "compact", came } });
    const { asked } = await auditFiles({
      "root.jsonl": compacted().lines,
      "root/subagents/model-calls/calls.jsonl.record": record.lines,
    });
    expect(asked["token-usage"].answer.output).toBe(340);
    expect(asked["model-calls"].answer).toMatchObject({ count: 2, sideCalls: { compaction: 1 } });
    expect(asked.subagents.answer.count).toBe(0);
  });

  test("a call whose result it dropped is not known to be unfinished", async () => {
    const asked = await ask(early().call("Read", {}).compact("never-written").say().lines);
    expect(asked["tool-calls"].answer.count).toBe(1);
    expect(asked["unfinished-calls"].verdict).toBe("unknown");
  });
});

describe("the totals that are saved on exit", () => {
  test.each([
    ["may leave out a killed process", 1, undefined],
    ["hold if one process ran throughout", 3_600_000, 0.75],
  ])("after lost lines, %s", async (_, totalDuration, usd) => {
    const log = session().say().user("Lost.").say("Lost.").user("More.").say();
    const startTime = Date.parse(log.lines[0].timestamp);
    log.aside("cost-state", { modelUsage: modelUsage(3, 60, 0.75), startTime, totalDuration });
    const kept = log.lines.filter((line) => !JSON.stringify(line).includes("Lost."));
    expect((await ask(kept)).cost.answer?.usd).toBe(usd);
  });

  test("run on across a resume, so the last ones count", async () => {
    const log = session()
      .say()
      .exit(modelUsage(1, 20, 0.25));
    const asked = await ask(
      log
        .user("More.")
        .say()
        .exit(modelUsage(2, 40, 0.75)).lines,
    );
    expect(asked.cost.answer.usd).toBe(0.75);
    expect(asked["clean-shutdown"].verdict).toBe("answered");
  });

  test("say nothing once the session has gone on", async () => {
    const asked = await ask(session().say().exit(modelUsage(2, 40)).user("More.").say().lines);
    expect(asked.cost.verdict).toBe("unknown");
    expect(asked["clean-shutdown"].verdict).toBe("unknown");
  });

  test("cover a title that the log does not meter", async () => {
    const log = session().aside("ai-title").say();
    expect((await tokens(log)).verdict).toBe("unknown");
    expect((await tokens(log.exit(modelUsage(2, 31)))).answer.output).toBe(31);
  });

  test("are not taken from a fork, which inherits them", async () => {
    const origin = session().say().exit(modelUsage(1, 20));
    const fork = origin.fork("fork").user("More.").say().exit(modelUsage(2, 40));
    const { asked } = await auditFiles({ "a.jsonl": origin.lines, "b.jsonl": fork.lines });
    expect(asked["token-usage"].answer.output).toBe(40);
  });
});

describe("failed requests", () => {
  const madeUp = { model: "<synthetic>", content: [{ type: "text", text: "API Error: 400 No" }] };

  test("a request and the error that follows it are one attempt", async () => {
    const log = session()
      .request()
      .system("api_error", { error: { status: 529 } });
    const asked = await ask(log.say().lines);
    expect(asked["model-retries"].answer).toMatchObject({ count: 1, byError: { "HTTP 529": 1 } });
    expect(asked["token-usage"].answer.output).toBe(20);
  });

  test("a request that nothing answered failed, and a made-up reply is no response", async () => {
    const log = session().request().request().request();
    log.line("assistant", { message: { ...madeUp, usage: usage(0, 0) }, isApiErrorMessage: true });
    const asked = await ask(log.lines);
    expect(asked["model-retries"].answer.count).toBe(2);
    expect(asked["failed-attempts"].answer.count).toBe(3);
    expect(asked["model-calls"].answer.count).toBe(0);
    expect(asked["turn-endings"].answer.byEnding).toEqual({ error: 1 });
  });

  test("a request that is still under way has not been retried", async () => {
    const retries = (await ask(session().read("a").request().lines))["model-retries"];
    expect(retries).toMatchObject({ soFar: true, answer: { count: 0 } });
  });

  test("requests are not failures because their responses stopped naming them", async () => {
    const lines = session()
      .read("a")
      .say()
      .lines.map((line) => ({ ...line, requestRef: undefined }));
    const retries = (await ask(lines))["model-retries"];
    expect(retries).toMatchObject({ verdict: "unknown", atLeast: { count: 0 } });
  });

  test.each([
    ["2.1.30", "answered"],
    ["1.0.100", "unknown"],
  ])("in release %s, retries are %s", async (version, verdict) => {
    expect((await ask(session({ version }).say().lines))["model-retries"].verdict).toBe(verdict);
  });
});
