import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { loadCatalog } from "../../src/catalog/catalog.ts";
import { planFromLog } from "../../src/plan/log-plan.ts";
import { plan } from "../../src/plan/plan.ts";
import { auditOf } from "../schema/support.ts";
import { folderWith } from "../support/files.ts";
import { everyNth } from "../support/size.ts";

const ajv = new Ajv2020();
const idsOf = (evidence) => evidence.map(({ id }) => id);
const ANSWERABLE = idsOf(await loadCatalog()).filter((id) => id !== "retries-before-capture");

test.each([...everyNth(4, ANSWERABLE).map((id) => [[id]]), [["core"]], [ANSWERABLE]])(
  "the starter schema for %j passes its own audit",
  async (only) => {
    const { schema, unanswerable } = await plan({ only });
    expect(unanswerable).toEqual([]);
    expect(ajv.validateSchema(schema)).toBe(true);
    expect((await auditOf(schema, { only })).audit.verdicts.unknown).toBe(0);
  },
);

test("a plan has just the evidence that its questions need", async () => {
  const { evidence, optional } = await plan({ only: ["tool-failures"] });
  expect(idsOf(evidence)).toEqual(["tool-status", "call-result-link"]);
  expect(idsOf(optional)).toEqual(["exit-code"]);
});

test("of alternatives, it takes the one that adds least", async () => {
  expect(idsOf((await plan({ only: ["cost"] })).evidence)).toEqual(["side-call-tokens", "cost"]);
  const beside = await plan({ only: ["cost", "token-usage", "cache-hit-rate", "model-calls"] });
  expect(idsOf(beside.evidence)).not.toContain("cost");
});

test("evidence that only some runs need is planned if a run could need it", async () => {
  expect(idsOf((await plan({ only: ["files-changed"] })).evidence)).toContain("command-effects");
});

test("a question that no scheme can answer is set apart", async () => {
  expect(await plan({ only: ["retries-before-capture"] })).toMatchObject({
    questions: [],
    evidence: [],
    unanswerable: ["retries-before-capture"],
  });
});

describe("from a log", () => {
  const mapping =
    "version: 1\nevents:\n  toolCall: { tool: tool, arguments: args, status: status, result: out }\n";
  const record = { tool: "ls", args: "a".repeat(100), out: "x", debug: "d".repeat(400) };
  const planned = (only, records = [record]) => {
    const folder = folderWith({ "log.jsonl": records, "mapping.yaml": mapping });
    return planFromLog(`${folder}/log.jsonl`, { from: `${folder}/mapping.yaml`, only });
  };

  test("missing fields are ranked by what they earn, in the log's own words", async () => {
    const { fixes } = await planned([
      "tool-failures",
      "repeated-failures",
      "clean-shutdown",
      "tool-calls",
    ]);
    expect(fixes.map(({ evidence, earns, fields }) => [evidence, earns, fields])).toEqual([
      [["tool-status"], ["tool-failures", "repeated-failures"], ["status"]],
      [["shutdown-marker"], ["clean-shutdown"], []],
    ]);
  });

  test("the bytes that no question needs follow the choice of questions", async () => {
    const sizeOf = (key) => JSON.stringify({ [key]: record[key] }).length - 2;
    const { volume } = await planned(["repeat-results"]);
    expect(volume).toEqual({
      bytes: JSON.stringify(record).length,
      unneeded: sizeOf("debug"),
      largest: [{ path: "debug", bytes: sizeOf("debug") }],
    });
    expect((await planned(["tool-calls"])).volume.largest.map(({ path }) => path)).toEqual([
      "debug",
      "args",
      "out",
    ]);
  });

  test("a key that may be content is not named", async () => {
    const { volume } = await planned(
      ["repeat-results"],
      [{ ...record, debug: undefined, "/home/me/secret plan.txt": 1 }],
    );
    expect(volume.largest.map(({ path }) => path)).toEqual(["*"]);
  });
});

test("a plan reads a log with the user's own module, as an audit does", async () => {
  const from = "examples/formats/helpdesk.mjs";
  const { log } = await planFromLog("examples/formats/helpdesk.jsonl", { from });
  expect(log.schemes).toMatchObject([{ id: "helpdesk" }]);
});
