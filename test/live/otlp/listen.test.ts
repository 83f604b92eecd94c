import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { audit } from "../../../src/audit/auditor.ts";
import { environmentFor } from "../../../src/live/otlp/command.ts";
import { request, specimen, without } from "../../formats/otlp/spans.ts";
import { byId } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import { eventually, postJson, start, startListening } from "../support.ts";

const AGENT = fileURLToPath(new URL("agent-command.js", import.meta.url));

/** A server of the test's own, on a free port. */
async function otherServer(onRequest = undefined) {
  const server = createServer(onRequest).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

describe("listen", () => {
  test("shows a verdict change when a late batch fills a hole", async () => {
    const { url, printed } = await startListening();
    await postJson(`${url}/v1/traces`, request(without(specimen(), "t2")));
    await eventually(() => expect(printed.stderr).toContain("? repeated-calls  unknown"));
    await postJson(`${url}/v1/traces`, request(specimen()));
    await eventually(() => expect(printed.stderr).toContain("repeated-calls  unknown → answered"));
    expect(printed.stdout).toBe("");
  });

  test("has saved all that it acknowledged, even if it is killed", async () => {
    const saved = join(folderWith({}), "new/saved.jsonl");
    const { url, stop } = await startListening("--save", saved);
    await Promise.all(specimen().map((span) => postJson(`${url}/v1/traces`, request([span]))));
    await stop("SIGKILL");
    expect((await audit(saved)).log).toMatchObject({ records: specimen().length, damaged: 0 });
  });

  test("leaves an earlier capture as it is", async () => {
    const saved = join(folderWith({ "saved.jsonl": "earlier" }), "saved.jsonl");
    const { status, stderr } = await start(["listen", "--port", "0", "--save", saved]).ended;
    expect([status, readFileSync(saved, "utf8")]).toEqual([2, "earlier"]);
    expect(stderr).toContain("the file is not empty");
  });

  test("says in one line that a port is in use", async () => {
    const port = await otherServer();
    const args = ["listen", "--port", "0", "--grpc-port", String(port)];
    expect(await start(args).ended).toMatchObject({
      status: 2,
      stderr: `answerable: 127.0.0.1:${port}: address already in use; choose another port with --grpc-port\n`,
    });
  });

  test("does not pass the gate when a batch was refused", async () => {
    const { url, stop } = await startListening("--require", "tool-calls");
    await postJson(`${url}/v1/traces`, request(specimen()));
    await postJson(`${url}/v1/traces`, { resourceSpans: 7 });
    const { status, stdout } = await stop();
    expect(status).toBe(1);
    expect(stdout).toContain("may lack 1 refused request");
  });

  test("has no audit to give when nothing arrived", async () => {
    const { status, stdout, stderr } = await (await startListening()).stop();
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain("no span or log record arrived");
  });
});

describe("listen -- command", () => {
  const posting = (body) =>
    `fetch(process.env.OTEL_EXPORTER_OTLP_ENDPOINT + "/v1/traces", { method: "POST",
      headers: { "content-type": "application/json" }, body: ${JSON.stringify(body)} })`;
  const SENDS = posting(JSON.stringify(request(specimen())));
  const running = (script, ...flags) =>
    start(["listen", ...flags, "--", process.execPath, "-e", script]);

  test.each(["http", "proto", "grpc"])(
    "audits what an SDK sends over %s, whatever endpoint and sampler it would inherit",
    async (protocol) => {
      const elsewhere = vi.fn((_, response) => response.end());
      const endpoint = `http://127.0.0.1:${await otherServer(elsewhere)}`;
      const env = {
        ...process.env,
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint,
        OTEL_TRACES_SAMPLER: "always_off",
      };
      const args = ["listen", "--format", "json", "--", process.execPath, AGENT, protocol];
      const { status, stdout, stderr } = await start(args, { env }).ended;
      expect([status, stderr]).toEqual([0, "the agent speaks\n"]);
      expect(byId(JSON.parse(stdout))["tool-calls"].answer.count).toBe(2);
      expect(elsewhere).not.toHaveBeenCalled();
    },
  );

  test("a command that fails does not pass, and what it sent is still audited", async () => {
    const { status, stdout, stderr } = await running(`${SENDS}.then(() => process.exit(3))`).ended;
    expect(status).toBe(1);
    expect(stderr).toContain("exited with status 3");
    expect(stdout).toContain("What failed?");
  });

  test("a command that had a batch refused does not pass", async () => {
    const { status, stderr } = await running(`${SENDS}; ${posting("{")}`).ended;
    expect(status).toBe(1);
    expect(stderr).toContain("may lack 1 refused request");
  });

  test.each([
    ["sends nothing", [process.execPath, "-e", ""], "no span or log record arrived"],
    ["does not exist", ["./no-such-agent"], "no such file or directory; check the command"],
  ])("a command that %s does not pass", async (_, command, message) => {
    const { status, stderr } = await start(["listen", "--", ...command]).ended;
    expect(status).toBe(2);
    expect(stderr).toContain(message);
  });

  test("a batch that is still on its way when the command ends is audited", async () => {
    const slowSender = `
      const sending = http.request(process.env.OTEL_EXPORTER_OTLP_ENDPOINT + "/v1/traces",
        { method: "POST", headers: { "content-type": "application/json" } });
      const trickle = setInterval(() => sending.write(" "), 20);
      sending.write(" ", () => process.send("begun"));
      process.on("disconnect", () => setTimeout(() => {
        clearInterval(trickle);
        sending.end(${JSON.stringify(JSON.stringify(request(specimen())))});
      }, 700));`;
    const script = `child_process.spawn(process.execPath, ["-e", ${JSON.stringify(slowSender)}],
      { stdio: ["ignore", "ignore", "ignore", "ipc"] }).on("message", () => process.exit())`;
    const { stdout } = await running(script, "--format", "json").ended;
    expect(JSON.parse(stdout).log.records).toBe(specimen().length);
  });

  test.each(["SIGINT", "SIGTERM"])("%s reaches the command, which can flush", async (signal) => {
    const listener = running(
      `process.on("${signal}", () => ${SENDS}.then(() => process.exit()));
      process.stdin.resume();
      console.log("ready");`,
    );
    await eventually(() => expect(listener.printed.stderr).toContain("ready"));
    const { status, stdout, stderr } = await listener.stop(signal);
    expect(status).toBe(1);
    expect(stderr).toContain(`was stopped by ${signal}`);
    expect(stdout).toContain("What failed?");
  });

  describe("as a gate", () => {
    const gating = (script, cwd, ...flags) =>
      start(["listen", ...flags, "--", process.execPath, "-e", script], { cwd }).ended;
    const withoutArguments = SENDS.replaceAll("gen_ai.tool.call.arguments", "renamed");

    test("--require passes and fails as in check", async () => {
      const cwd = folderWith({});
      expect((await gating(SENDS, cwd, "--require", "repeated-calls")).status).toBe(0);
      expect((await gating(withoutArguments, cwd, "--require", "repeated-calls")).status).toBe(1);
    });

    test("a baseline that it took catches a lost field, with the result of check", async () => {
      const cwd = folderWith({});
      expect((await gating(SENDS, cwd, "--update")).status).toBe(0);
      expect((await gating(SENDS, cwd)).status).toBe(0);
      const live = await gating(
        withoutArguments,
        cwd,
        "--save",
        "saved.jsonl",
        "--junit",
        "gate.xml",
      );
      expect(readFileSync(join(cwd, "gate.xml"), "utf8")).toContain("<failure");
      expect(live.stdout).toContain("gen_ai.tool.call.arguments");
      expect(live.stdout).toMatch(/answerable\s+listen\s+--update/);
      const { stdout } = await start(["check", "saved.jsonl"], { cwd }).ended;
      const words = (text) => text.split(/\s+/);
      expect(words(live.stdout.replaceAll("listen", "check"))).toEqual(words(stdout));
      expect(live.status).toBe(1);
    });

    test("a command that fails is a failure in the report, and leaves no baseline", async () => {
      const cwd = folderWith({});
      const failing = `${SENDS}.then(() => process.exit(3))`;
      const { status, stdout } = await gating(failing, cwd, "--update", "--format", "junit");
      expect(status).toBe(1);
      expect(stdout).toMatch(/<failure.*exited with status 3/);
      expect(existsSync(join(cwd, "answerable.baseline.json"))).toBe(false);
    });

    test.each([
      [
        ["--baseline", "no-such.json"],
        "no-such.json: there is no baseline yet; write one with `answerable listen --update`",
      ],
      [["--require", "core", "--format", "html"], "cannot show the gate's result"],
      [["-o", "."], "it is a folder"],
      [["-o", join(AGENT, "audit.json")], "name another file"],
      [["-o", "a.json", "--save", "./a.json"], "would be overwritten"],
    ])("%j is refused before the command runs", async (flags, message) => {
      const { status, stderr } = await gating("console.log('it ran')", folderWith({}), ...flags);
      expect(status).toBe(2);
      expect(stderr).toContain(message);
      expect(stderr).not.toContain("it ran");
    });
  });

  test("the environment keeps the user's choices, but nothing that diverts telemetry", () => {
    const kept = { PATH: "/bin", OTEL_SERVICE_NAME: "a", OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" };
    const diverting = {
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "https://a.example",
      OTEL_EXPORTER_OTLP_HEADERS: "key=secret",
      OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY: "a.pem",
      OTEL_CONFIG_FILE: "otel.yaml",
      OTEL_SDK_DISABLED: "true",
      OTEL_TRACES_SAMPLER: "traceidratio",
      OTEL_TRACES_SAMPLER_ARG: "0.1",
      TRACEPARENT: `00-${"1".repeat(32)}-${"2".repeat(16)}-00`,
      OTEL_EXPORTER_OTLP_COMPRESSION: "snappy",
      OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: "snappy",
    };
    const inherited = { ...kept, ...diverting, OTEL_TRACES_EXPORTER: "zipkin", NO_PROXY: "a" };
    const env = environmentFor("http://127.0.0.1:9", inherited);
    expect(env).toMatchObject({ ...kept, OTEL_TRACES_EXPORTER: "otlp", no_proxy: "a,127.0.0.1" });
    expect(Object.keys(env).filter((name) => name in diverting)).toEqual([]);
  });
});
