import fc from "fast-check";
import { expect, test } from "vitest";
import { measureLengths, noLengths, showsLimit } from "../../src/gate/fields/lengths.ts";
import { countFields, fieldStatsOf } from "../../src/gate/fields/stats.ts";
import { parseMapping } from "../../src/mapping/file/parse.ts";
import { formatOf } from "../../src/mapping/format.ts";
import { answerable } from "../support/cli.ts";
import { folderWith } from "../support/files.ts";
import { changed, FULL, MAPPING, READS, renameTo, session } from "./support.ts";

const format = formatOf(parseMapping(MAPPING, "mapping.yaml"));

const cut = ["a", "b", "c", "d", "e"].map((letter) => ({
  ...READS[0],
  output: `${letter.repeat(300)}...`,
  meta: { [letter]: 1 },
  level: letter === "e" ? 5 : null,
}));
const RECORDS = [...FULL, ...session(cut)];

function countedBy(threads) {
  const counters = [0, 1, 2].map(() => countFields(format));
  for (const [index, record] of RECORDS.entries()) counters[threads[index] ?? 0].add(record);
  const fieldCounts = counters.map(({ counts }) => structuredClone(counts));
  const sortedFiles = [{ formats: new Map([[format.id, { fieldCounts }]]) }];
  const { kinds, lengths } = fieldStatsOf({ sortedFiles, options: { formats: [format] } }).get(
    format,
  );
  const limits = [...lengths].map(([path, own]) => [
    path,
    [own.shortest, own.longest, showsLimit(own)],
  ]);
  return { kinds, limits: new Map(limits) };
}

test("the statistics of fields are the same however threads share the records", () => {
  const whole = countedBy([]);
  expect(whole.limits.get("output")).toEqual([5, 303, true]);
  const shares = fc.array(fc.nat(2), { minLength: RECORDS.length, maxLength: RECORDS.length });
  fc.assert(
    fc.property(shares, (threads) => void expect(countedBy(threads)).toEqual(whole)),
    { seed: 1, numRuns: 30 },
  );
});

test("a check on threads finds what one thread does", () => {
  const logs = (name, change) =>
    Array.from({ length: 40 }, (_, n) => [
      `${name}/${n}.jsonl`,
      change(
        FULL.map((one) => ({
          ...one,
          session: one.session + n,
          parent_id: one.parent_id && one.parent_id + n,
        })),
      ),
    ]);
  const cwd = folderWith({
    "mapping.yaml": MAPPING,
    ...Object.fromEntries(logs("old", (records) => records).slice(0, 1)),
    ...Object.fromEntries(
      logs("new", (records) => changed(records, "is_error", renameTo("broke"))),
    ),
  });
  const check = (...args) => answerable(["check", "--from", "mapping.yaml", ...args], { cwd });
  expect(check("old", "--update").status).toBe(0);
  const [one, several] = ["1", "3"].map((threads) => check("new", "--threads", threads));
  expect(one.stdout).toContain("likely renamed to broke");
  expect(several).toMatchObject({ status: 1, stdout: one.stdout });
});

test.each([
  [200, true],
  [8000, true],
  [9800, false],
])("two texts of %i characters, and none longer, show a limit: %s", (length, shows) => {
  const lengths = noLengths();
  for (const text of ["short", "a".repeat(length), "b".repeat(length)])
    measureLengths(lengths, text);
  expect(showsLimit(lengths)).toBe(shows);
});
