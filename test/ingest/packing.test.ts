import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Feed } from "../../src/ingest/feed.ts";
import { addParcel, takeParcel } from "../../src/runs/packing/parcel.ts";
import { Shelf } from "../../src/runs/packing/shelf.ts";
import { FactStore } from "../../src/runs/store.ts";
import { folderWith } from "../support/files.ts";
import { runsOf, toy, toyLog, toySession } from "./toy-format.ts";

const FILES = {
  a: toySession("one", ["x", "y", "z"]),
  b: [...toySession("fork", ["x", "y", "w"], 10), ...toySession("two", ["v"])],
  c: toySession("one", ["x", "y", "z"]).slice(0, 4),
  d: [
    { kind: "start", session: "two" },
    { kind: "call", session: "two", id: "u", edition: 1 },
  ],
};

const FAMILY = {
  parent: [{ kind: "call", session: "one", id: "x", spawned: "two" }],
  child: toySession("two", ["y"]),
};

function read(files, packsAfter = () => false, records = FILES) {
  const log = toyLog();
  for (const file of files) {
    const feed = new Feed(log, file);
    for (const [index, record] of records[file].entries()) {
      feed.record(record, index + 1);
      const store = log.storeOf(toy);
      if (packsAfter(log.records)) addParcel(store, takeParcel(store));
    }
  }
  return log;
}

test("a log that is packed after every record has its copies, drafts and editions right", () => {
  const runs = runsOf(read(Object.keys(FILES), () => true));
  const summary = runs.map(({ id, sessions: [{ calls, messages }] }) => [
    id,
    calls.map((call) => `${call.id} ${call.file}:${call.line}`),
    messages[0]?.size,
  ]);
  expect(summary).toEqual([
    ["fork", ["w b:6"], 3],
    ["one", ["x a:2", "y a:4", "z a:6"], 3],
    ["two", ["u d:2"], undefined],
  ]);
});

test("a child that only its parent's call names stays in the run when that call is packed", () => {
  const runs = runsOf(read(["parent", "child"], () => true, FAMILY));
  expect(runs.map(({ sessions }) => sessions.map(({ id }) => id))).toEqual([["one", "two"]]);
});

test("neither the order of files nor the moments of packing change a run", () => {
  const names = Object.keys(FILES);
  const order = fc.shuffledSubarray(names, { minLength: names.length });
  const property = fc.property(order, fc.array(fc.nat(25)), (files, moments) => {
    const log = read(files, (records) => moments.includes(records));
    expect(runsOf(log)).toEqual(runsOf(read(names)));
    expect(runsOf(log)).toEqual(runsOf(read(names)));
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("a shelf that is out of room uses a file that has no name", () => {
  const folder = folderWith({});
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const shelf = new Shelf(4);
  const fetches = ["abc", "defg", "hij"].map((text) => shelf.put(Buffer.from(text)));
  expect(fetches.map((fetch) => Buffer.from(fetch(1, 3)).toString())).toEqual(["bc", "ef", "ij"]);
  expect(readdirSync(folder)).toEqual([]);

  vi.stubEnv("TMPDIR", `${folder}/absent`);
  expect(() => new Shelf(0).put(Buffer.from("a"))).toThrow(/absent: .* set TMPDIR/);
});

test("past the limit on unknown types, the same ones are named in any order", () => {
  const counted = (types) => {
    const store = new FactStore();
    for (const type of types) store.countUnknown(type, 1);
    return store.unknownTypes;
  };
  const types = Array.from({ length: 250 }, (_, index) => `type-${index}`);
  expect(counted(types.toReversed())).toEqual(counted(types));
  expect(counted(types).get("(others)")).toBe(50);
});
