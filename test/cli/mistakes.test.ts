import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/files.ts";
import { answerable } from "../support/in-process.ts";

const RICH = resolve("examples/rich.jsonl");
const SCHEMA = "examples/schemas/proposed.schema.json";

test.each([
  ["help chek", 'there is no command "chek"; did you mean "check"?'],
  ["audit --fromat json", "unknown option '--fromat'; did you mean --format?"],
  ["audit --zzz", "unknown option '--zzz'; --help lists the options"],
  ["audit --format htm", '--format htm: there is no such format; did you mean "html"?'],
  ["formats pii", 'there is no format or mapping file "pii"; did you mean "pi"?'],
  [`audit --schema ${SCHEMA} --without tool-reslt`, 'did you mean "tool-result"?'],
  ["listen --save a.jsonl -o a.jsonl -- true", "a.jsonl is an input, and would be overwritten"],
  [SCHEMA, `is a schema; give it as --schema ${SCHEMA}`],
  ["plan examples/home-grown/mapping.yaml", "is a mapping; give it as --from"],
])("`answerable %s` says what was likely meant", async (line, says) => {
  const { status, stderr } = await answerable(line.split(" "));
  expect(status).toBe(2);
  expect(stderr).toContain(says);
  expect(stderr.trim().split("\n")).toHaveLength(1);
});

test("a report never takes the place of its log", async () => {
  const log = readFileSync(RICH, "utf8");
  const cwd = folderWith({ "run.jsonl": log });
  expect((await answerable(["run.jsonl", "-o", "./run.jsonl"], { cwd })).status).toBe(2);
  expect(readFileSync(join(cwd, "run.jsonl"), "utf8")).toBe(log);
});

test.each([
  [["audit", RICH, "-o", "a.html"], /^<!doctype html>/i],
  [["audit", RICH, "-o", "a.md"], /^## /],
  [["audit", RICH, "--format", "text", "-o", "a.html"], /^dsh session log/],
  [["plan", "--only", "core", "-o", "a.schema.json"], /json-schema\.org/],
])("the output's name gives the format, unless --format does (%#)", async (args, start) => {
  const cwd = folderWith({});
  await answerable(args, { cwd });
  expect(readFileSync(join(cwd, args.at(-1)), "utf8")).toMatch(start);
});
