import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEEPEST_NESTING, LONGEST_RECORD, LONGEST_SEARCH } from "../../src/input/limits.ts";
import { lineOf } from "../../src/input/lines.ts";
import { RecordReader } from "../../src/input/records.ts";
import { JsonStage } from "../../src/input/stream/json-stage.ts";
import { jsonLines } from "../support/files.ts";
import { eventsOf, listener, zstdFrame } from "./support.ts";

const [A, B, C] = [{ a: "é😀" }, { b: [{ c: 2 }] }, { c: null }];
const [a, b, c] = [A, B, C].map((record) => JSON.stringify(record));
const pretty = (value) => JSON.stringify(value, null, 2);
const at = (...pairs) =>
  pairs.flatMap((line, index) => (index % 2 ? [] : [[line, pairs[index + 1]]]));
const DAMAGED = "damaged";

/** Past the first bytes, which the reader gathers before it starts. */
function eventsByteByByte(text) {
  const { events, sink } = listener();
  const stage = new JsonStage(sink, "log");
  for (const byte of Buffer.from(text)) stage.write(Buffer.of(byte));
  stage.stop({ final: true });
  return events;
}

describe("JSON as people save it", () => {
  test.each([
    ["JSON Lines", `${a}\n${b}\n`, at(1, A, 2, B)],
    ["no last newline", `${a}\n${b}`, at(1, A, 2, B)],
    ["CRLF and blank lines", `\r\n${a}\r\n \r\n${b}\r\n`, at(2, A, 4, B)],
    ["a byte-order mark on each of two joined files", `\ufeff${a}\n\ufeff${b}\n`, at(1, A, 2, B)],
    ["two records on a line", `${a}${b}\n${c}`, at(1, A, 1, B, 2, C)],
    ["pretty documents", `${pretty(A)}\n${pretty(B)}${pretty(C)}`, at(1, A, 4, B, 10, C)],
    ["an array on a line", `[${a},${b}]`, at(1, A, 1, B)],
    ["a pretty array", pretty([A, B]), at(2, A, 5, B)],
    ["an array a line", `[${a}]\n[]\n[${b}]\n`, at(1, A, 3, B)],
    ["titles", `Exported 2027-01-02\n[info] "run 1"\n${a}\n`, at(3, A)],
    ["a Markdown fence", `\`\`\`json\n${a}\n\`\`\`\n`, at(2, A)],
    ["Python's NaN and Infinity", '{"a":[NaN,-Infinity]}', at(1, { a: [null, null] })],
    ["nothing", "", []],
  ])("%s", async (_, text, events) => {
    expect(await eventsOf(text)).toEqual(events);
    expect(eventsByteByByte(text)).toEqual(events);
  });

  test("UTF-16 in either byte order", async () => {
    const little = Buffer.from(`\ufeff${a}\r\n${b}\r\n`, "utf16le");
    expect(await eventsOf(little, { piece: 3 })).toEqual(at(1, A, 2, B));
    expect(await eventsOf(little.swap16())).toEqual(at(1, A, 2, B));
  });

  test("integers above 2^53 keep their digits", async () => {
    const text = '{"a":9007199254740993,"b":-9007199254740992,"c":9007199254740991,"d":1e20}';
    const record = { a: "9007199254740993", b: "-9007199254740992", c: 2 ** 53 - 1, d: 1e20 };
    expect(await eventsOf(text)).toEqual(at(1, record));
  });

  test("an object inside a record of many lines knows its line", async () => {
    const lines = [];
    const sink = { ...listener().sink, record: (record) => lines.push(lineOf(record.b[0])) };
    const reader = new RecordReader("log", sink);
    await reader.write(Buffer.from(`${b}\n${pretty(B)}`));
    await reader.end();
    expect(lines).toEqual([undefined, 4]);
  });
});

describe("lines behind a prefix", () => {
  const TIME = "2027-01-02T03:04:05.123456789Z ";

  test.each([
    ["docker compose", "agent-1  | "],
    ["docker compose in colour", "\x1b[36magent_1  |\x1b[0m "],
    ["docker compose with times", `agent-1  | ${TIME}`],
    ["kubectl with times", TIME],
    ["kubectl with pods and times", `[pod/agent-7d/app] ${TIME}`],
  ])("%s", async (_, prefix) => {
    const lines = ["Listening on port 80", a, "", "warning: slow", ...pretty(B).split("\n"), c];
    const text = `Attaching to agent-1\r\n${lines.map((line) => prefix + line).join("\r\n")}`;
    expect(await eventsOf(text)).toEqual(at(3, A, 6, B, 13, C));
  });

  test.each([
    `${TIME}stdout F `,
    "2027-01-02 03:04:05,123 INFO [main] exporter: ",
    "Jan 02 03:04:05 host agent[12]: ",
    "INFO:root:",
  ])("%j", async (prefix) => {
    expect(await eventsOf(`\ufeff${prefix}${a}\n${prefix}${b}\n`)).toEqual(at(1, A, 2, B));
  });

  test("a line may be longer than what is read at once, and Docker repeats its time in it", async () => {
    const record = { text: "é".repeat(10 ** 5) };
    const parts = JSON.stringify(record).match(/.{1,8192}/g);
    const text = `${TIME}${parts.join(TIME)}\n${TIME}${a}\n`;
    expect(await eventsOf(text, { piece: 999 })).toEqual(at(1, record, 2, A));
  });

  test("a broken record is still damage", async () => {
    const text = `app | ${a}\napp | {"x":"y\napp | ${b}\napp | {"x`;
    expect(await eventsOf(text)).toEqual([...at(1, A, DAMAGED, 2, 3, B), "torn"]);
  });

  test("they are kept from a decoder of tables, but a table with bars or times is not", async () => {
    const read = async (_, sink) => sink.record({ table: true }, 1);
    const decoders = [{ claims: () => true, read }];
    expect(await eventsOf(`app | ${a}\n`, { decoders })).toEqual(at(1, A));
    for (const table of [`tool | args | ok\nls | ${a} | 1\n`, `time,n\n${TIME},1\n${TIME},2\n`]) {
      expect(await eventsOf(table, { decoders })).toEqual(at(1, { table: true }));
    }
  });
});

describe("Docker's json-file logs", () => {
  const entry = (log, stream = "stdout") => ({ log, stream, time: "2027-01-02T03:04:05.1Z" });

  test("give the records in them, also one that came in parts", async () => {
    const text = jsonLines([
      entry("Listening\n"),
      entry(a.slice(0, 4)),
      entry("slow\n", "stderr"),
      entry(`${a.slice(4)}\r\n`),
      entry(`INFO:root:${b}\n`),
      entry(c),
    ]);
    expect(await eventsOf(text, { piece: 7 })).toEqual(at(4, A, 5, B, 7, C));
  });

  test("show a broken entry as damage", async () => {
    const whole = jsonLines([entry(`${a}\n`)]);
    expect(await eventsOf(`${whole}{"log":"{\n${whole}`)).toEqual(at(1, A, DAMAGED, 2, 3, A));
  });
});

describe("damage", () => {
  test.each([
    ["a line cut in a string", `${a}\n{"x":"y\n${b}\n`, at(1, A, DAMAGED, 2, 3, B)],
    ["a line cut before a value", `{"x":\n${a}\n${b}\n`, at(DAMAGED, 1, 2, A, 3, B)],
    ["the same, next to last", `{"x":[\n${a}\n`, at(DAMAGED, 1, 2, A)],
    ["a cut last line that was ended", `${a}\n{"x":1\n`, at(1, A, DAMAGED, 2)],
    ["a cut head", `ext":"y"}\n${a}\n`, at(DAMAGED, 1, 2, A)],
    ["a brace too many", `{"x":{}},"y":1}\n${a}\n`, at(DAMAGED, 1, 2, A)],
    ["text and scalars", `${a}\nwarning\n7\n${b}`, at(1, A, DAMAGED, 2, DAMAGED, 3, 4, B)],
    ["zeros left by a crash", `${a}\n\0\0\0`, at(1, A, DAMAGED, 2)],
    ["an item that is no record", `[${a},null,${b}]`, at(1, A, DAMAGED, 1, 1, B)],
    [
      "a pretty document, whose inner objects are no records",
      `${pretty(B).replace('"b"', "b")}\n${pretty(A)}`,
      at(DAMAGED, 1, 8, A),
    ],
    ["an item of a pretty array", pretty([B, A]).replace('"b"', "b"), at(DAMAGED, 2, 9, A)],
    ["a cut last line", `${a}\n{"x":tr`, [[1, A], "torn"]],
    ["a cut document", `${a}\n${pretty(B).slice(0, -2)}\n`, [[1, A], "torn"]],
    ["an array that is never closed", `[${a},\n`, [[1, A], "torn"]],
  ])("%s", async (_, text, events) => {
    expect(await eventsOf(text)).toEqual(events);
    expect(eventsByteByByte(text)).toEqual(events);
  });

  test("a log cut anywhere gives its whole records, and is torn unless cut between two", async () => {
    const bytes = Buffer.from(`${a}\n{"n":-1.5e+3,"t":[true,false,null],"s":"\\u00e9\\""}`);
    const second = bytes.indexOf("\n") + 1;
    for (let length = second + 1; length < bytes.length; length++) {
      expect(await eventsOf(bytes.subarray(0, length))).toEqual([[1, A], "torn"]);
    }
  });

  test("garbling a line costs no other line", async () => {
    const junk = fc.string({ unit: fc.constantFrom(...'{}[]":,\\ 1a\0é'), maxLength: 4 });
    const garbled = fc.tuple(fc.nat(b.length), fc.nat(4), junk);
    const property = fc.asyncProperty(garbled, async ([start, lost, added]) => {
      const line = b.slice(0, start) + added + b.slice(start + lost);
      const events = await eventsOf(`${a}\n${line}\n${c}\n${a}\n`);
      expect(events).toEqual(expect.arrayContaining(at(1, A, 3, C, 4, A)));
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  test("any bytes are read or refused", async () => {
    const start = fc.constantFrom("", "7b22", "5b7b", "1f8b0800", "28b52ffd0058", "fffe");
    const property = fc.asyncProperty(
      start,
      fc.uint8Array({ maxLength: 60 }),
      async (hex, rest) => {
        await eventsOf(Buffer.concat([Buffer.from(hex, "hex"), rest])).then(
          (events) => expect(events.length).toBeLessThan(62),
          (error) => expect(error.message).toContain("its compressed data is corrupt"),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe.each([
  ["gzip", gzipSync],
  ["zstd", zstdFrame],
])("%s", (_, compress) => {
  const joined = (...parts) => Buffer.concat(parts.map((part) => compress(part)));

  test.each([1, 7, 2 ** 16])("reads every member, in pieces of %i bytes", async (piece) => {
    const bytes = joined(`${a}\n`, b.slice(0, 4), `${b.slice(4)}\n${c}`);
    expect(await eventsOf(bytes, { piece })).toEqual(at(1, A, 2, B, 3, C));
  });

  test("reads more than its buffers hold", async () => {
    const records = Array.from({ length: 20_000 }, (_, n) => ({ n, text: "x".repeat(n % 200) }));
    const events = await eventsOf(compress(jsonLines(records)), { piece: 2 ** 20 });
    expect(events.map(([, record]) => record)).toEqual(records);
  });

  test("a last member that is cut anywhere is torn", async () => {
    const bytes = joined(`${a}\n`, `${b}\n`);
    for (let length = compress(`${a}\n`).length + 1; length < bytes.length; length++) {
      const events = await eventsOf(bytes.subarray(0, length));
      expect([events[0], events.at(-1)]).toEqual([[1, A], "torn"]);
    }
  });

  test.each([
    ["a corrupt one", compress(`${b}\n`).fill(0xff, 4)],
    ["a hole of zeros", Buffer.alloc(4)],
  ])("a member before %s is kept", async (_, junk) => {
    const bytes = Buffer.concat([compress(`${a}\n`), junk, compress(`${b}\n`)]);
    expect(await eventsOf(bytes)).toEqual(at(1, A, DAMAGED, 2));
  });

  describe("a wrong checksum", () => {
    const withWrongChecksum = (text) =>
      compress === gzipSync
        ? Buffer.concat([gzipSync(text).subarray(0, -8), Buffer.alloc(8, 1)])
        : Buffer.concat([zstdFrame(text), Buffer.alloc(4)]).fill(0b100, 4, 5);

    test("loses a short member's records, which may be garbled", async () => {
      const bytes = Buffer.concat([compress(`${a}\n`), withWrongChecksum(`${b}\n`)]);
      expect(await eventsOf(bytes)).toEqual(at(1, A, DAMAGED, 2));
    });

    test("is refused once the member's records have been read", async () => {
      const records = Array.from({ length: 200_000 }, (_, n) => ({ n }));
      await expect(eventsOf(withWrongChecksum(jsonLines(records)))).rejects.toThrow(
        "log: its compressed data is corrupt",
      );
    });
  });

  test("a growing file gives each record once", async () => {
    const { events, sink } = listener();
    const reader = new RecordReader("log", sink);
    const second = compress(`${b}\n`);
    for (const bytes of [compress(`${a}\n`), second.subarray(0, 15), second.subarray(15)]) {
      await reader.write(bytes);
      await reader.pause();
    }
    expect(events).toEqual([[1, A], "torn", [2, B]]);
  });
});

describe("zstd", () => {
  test("the Collector's frames, each behind its length, are a line each", async () => {
    const framed = [a, b].flatMap((json) => {
      const frame = zstdFrame(json);
      return [Buffer.of(0, 0, 0, frame.length), frame];
    });
    for (const piece of [1, 1000]) {
      expect(await eventsOf(Buffer.concat(framed), { piece })).toEqual(at(1, A, 2, B));
    }
  });

  test("a skippable frame is passed over", async () => {
    const skippable = Buffer.from("502a4d1803000000616263", "hex");
    const bytes = Buffer.concat([skippable, zstdFrame(`${a}\n`), skippable, zstdFrame(b)]);
    expect(await eventsOf(bytes, { piece: 5 })).toEqual(at(1, A, 2, B));
  });

  test("a window over the limit is refused", async () => {
    await expect(eventsOf(zstdFrame(a).fill(20 << 3, 5, 6))).rejects.toThrow("--long=31");
  });
});

test("a pause holds back a half-written line, and a later one takes the tear back", async () => {
  const { events, sink } = listener();
  const reader = new RecordReader("log", { ...sink, mended: () => events.push("mended") });
  for (const text of [`${a}\n${b.slice(0, 5)}`, b.slice(5)]) {
    await reader.write(Buffer.from(text));
    await reader.pause();
  }
  expect(events).toEqual([[1, A], "torn", [2, B], "mended"]);
});

describe("a decoder", () => {
  const claims = (head) => Buffer.from(head).toString().startsWith("size");

  test("is given the decompressed bytes of a file that it claims", async () => {
    const read = async (chunks, sink) => {
      let size = 0;
      for await (const chunk of chunks) size += chunk.length;
      sink.record({ size }, 1);
    };
    const decoders = [{ claims, read }];
    expect(await eventsOf(gzipSync("size".repeat(1e6)), { decoders })).toEqual(
      at(1, { size: 4e6 }),
    );
    expect(await eventsOf(a, { decoders })).toEqual(at(1, A));
  });

  test("may stop early, or fail", async () => {
    const text = "size".repeat(1e5);
    expect(await eventsOf(text, { decoders: [{ claims, read: async () => {} }] })).toEqual([]);
    const read = async (chunks) => {
      for await (const _ of chunks) throw new Error("bad header");
    };
    await expect(eventsOf(text, { decoders: [{ claims, read }] })).rejects.toThrow("bad header");
  });
});

describe("limits", () => {
  const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

  test("nesting", async () => {
    expect(await eventsOf(nested(DEEPEST_NESTING))).toHaveLength(1);
    await expect(eventsOf(`${a}\n${nested(DEEPEST_NESTING + 1)}`)).rejects.toThrow(
      "log:2: a record is nested deeper than the limit of 1000 levels",
    );
  });

  test("the length of a record", async () => {
    const reader = new RecordReader("log", listener().sink);
    const megabyte = Buffer.alloc(2 ** 20, "x");
    const write = async () => {
      await reader.write(Buffer.from(`${a}\n{"text":"`));
      for (let size = 0; size < LONGEST_RECORD; size += 2 ** 20) await reader.write(megabyte);
    };
    await expect(write()).rejects.toThrow("log:2: a record is longer than the limit of 256 MiB");
  });

  test.each(["some prose\n", "x", "\0\x01"])("an endless file of %j is given up", async (unit) => {
    const reader = new RecordReader("log", listener().sink);
    const megabyte = Buffer.alloc(2 ** 20, unit);
    for (let size = 0; size < 3 * LONGEST_SEARCH; size += 2 ** 20) await reader.write(megabyte);
    expect(reader.givenUp).toBe(true);
  });
});
