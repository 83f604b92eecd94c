import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { audit } from "../../src/index.ts";
import { folderWith } from "../support/files.ts";

const LOG = readFileSync("examples/rich.jsonl");

async function callsBeside(name: string, content: Buffer | string) {
  const { questions } = await audit(folderWith({ "a.jsonl": LOG, [name]: content }));
  return questions.find(({ id }) => id === "tool-calls");
}

test.each([
  ["b.jsonl.xz", Buffer.from("fd377a585a000004e6d6", "hex")],
  ["b.jsonl", Buffer.from(`${LOG}`, "utf16le")],
  ["b.json", '{\n  "steps": ['],
])("totals beside %s, which may hold runs, are lower bounds", async (name, content) => {
  expect(await callsBeside(name, content)).toMatchObject({
    verdict: "unknown",
    atLeast: { count: 9 },
    runs: { answered: 1 },
    missing: [{ citations: [{ file: expect.stringContaining(name) }] }],
  });
});

test.each([
  ["notes.md", "# Notes\n"],
  ["settings.json", '{\n  // A comment\n  "theme": "dark"\n}\n'],
])("%s, which is no log, spoils nothing", async (name, content) => {
  expect(await callsBeside(name, content)).toMatchObject({ answer: { count: 9 } });
});
