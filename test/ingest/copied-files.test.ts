import { dirname } from "node:path";
import { expect, test } from "vitest";
import { readFiles } from "../../src/ingest/read-files.ts";
import { folderWith, jsonLines } from "../support/files.ts";
import { runsOf, toy, toyLog, toySession } from "./toy-format.ts";

const ids = Array.from({ length: 2000 }, (_, index) => `call-${index}`);
const whole = jsonLines(toySession("one", ids));
const start = whole.slice(0, whole.indexOf("\n", 150_000) + 1);
const placeless = { ...toy, folderSays: () => "" };

async function read(files, format = placeless) {
  const log = toyLog({ formats: [format] });
  await readFiles([folderWith(files)], log);
  return { log, calls: runsOf(log).flatMap(({ sessions }) => sessions[0].calls) };
}

test.each([
  ["shorter", start],
  ["just as long", whole],
  ["cut in a record", start.slice(0, -9)],
])("a copy that is %s counts as a file, and is not read", async (_, copy) => {
  const { log, calls } = await read({ "a/log": whole, "b/log": copy });
  expect([log.copiedFiles, log.records, log.damage.size]).toEqual([1, 4001, 0]);
  expect([...log.files.values()]).toEqual([true, true]);
  expect(calls).toHaveLength(2000);
});

test.each([
  ["near its start", "call-3"],
  ["near its end", /call-\d+(?=[^\n]*\n[^\n]*\n[^\n]*\n$)/],
])("a file that differs %s is read", async (_, id) => {
  const other = start.replace(id, (found) => found.replace("call", "else"));
  const { log } = await read({ "a/log": whole, "b/log": other });
  expect([log.copiedFiles, log.records]).toEqual([0, 4000 + other.split("\n").length]);
});

test.each([
  ["another name", placeless, "a/other"],
  ["a folder that says something else", { ...toy, folderSays: dirname }, "b/log"],
  ["a format that may learn anything from a path", toy, "b/log"],
])("the same bytes are read again under %s", async (_, format, file) => {
  const { log } = await read({ "a/log": whole, [file]: whole }, format);
  expect([log.copiedFiles, log.records]).toEqual([0, 8002]);
});
