import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/audit.ts";
import { renderMarkdownComparison } from "../../src/report/markdown/comparison.ts";
import { COMMENT_BYTES, code, escapeMarkdown } from "../../src/report/markdown/syntax.ts";
import { auditEvents } from "../support/example.ts";
import { BUSY_RUN, manyRuns, THIN_RUN } from "./example-runs.ts";

test("leads with the verdicts, the scores and the best fix", async () => {
  const text = renderMarkdown(
    await auditEvents(BUSY_RUN, { only: ["tool-failures", "files-changed"] }),
  );
  expect(text.split("<details>")[0]).toMatchInlineSnapshot(`
    "## This log answers 1 of 2 questions

    The example · 1 run, 2 sessions · 14 records read, 0 damaged

    ✅ **1** answered · ❓ **1** unknown · ⚖️ **0** for a person to judge

    | content | sequence | identity | usage | topology | effects |
    | --- | --- | --- | --- | --- | --- |
    | 100 | – | 100 | – | – | 67 |

    |  | Key question | Result |
    | --- | --- | --- |
    | ✅ | What failed?<br>\`tool-failures\` | 1 failed call of 5: bash 1 <sub>records:3</sub> |

    ### What would answer more

    | Record | Questions gained | How |
    | --- | --- | --- |
    | \`command-effects\` | **+1**: files-changed | Record the files that each command changed. |

    ### What it cannot answer

    | Question | What is known | Why |
    | --- | --- | --- |
    | Which files changed?<br>\`files-changed\` | unknown: at least 1 file: a.js | 2 of 2 commands lack command-effects: a command ran, and the log cannot see what it changed |

    "
  `);
});

test("holds every question", async () => {
  const audit = await auditEvents(THIN_RUN);
  const text = renderMarkdown(audit);
  expect(audit.questions.filter(({ id }) => !text.includes(`\`${id}\``))).toEqual([]);
});

test.each([
  ["a|b", "a\\|b"],
  ["<img src=x>", "\\<img src=x\\>"],
  [
    "![a](b) *c* _d_ `e` ~f~ $g$ &lt;",
    "!\\[a\\](b) \\*c\\* \\_d\\_ \\`e\\` \\~f\\~ \\$g\\$ \\&lt;",
  ],
  ["a\n# b", "a\\\\u000a\\# b"],
  ["- a", "\\- a"],
  ["1. a", "1\\. a"],
  ["@team #12", "@&#8288;team \\#&#8288;12"],
  ["https://a.test www.a.test :smile:", "https:&#8288;//a.test www&#8288;.a.test :&#8288;smile:"],
  ["12 calls: read 8 (a.jsonl:3, :9)", "12 calls: read 8 (a.jsonl:3, :9)"],
])("%j stays text", (text, escaped) => {
  expect(escapeMarkdown(text)).toBe(escaped);
});

test("an id that could end its span is not put in one", () => {
  expect([code("tool-name"), code("a`|b")]).toEqual(["`tool-name`", "a\\`\\|b"]);
});

test("fits one comment whatever the log, and counts what it leaves out", async () => {
  const audit = await auditEvents(manyRuns(400), { perRun: true });
  const long = "界|".repeat(5000);
  const questions = Array(20)
    .fill(audit.questions.map((result) => ({ ...result, ask: long, summary: long })))
    .flat();
  const text = renderMarkdown({ ...audit, questions, warnings: Array(500).fill(long) });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(text).toMatch(/\| and \d+ more \|/);
  expect(text.match(/<details>/g)).toHaveLength(text.match(/<\/details>/g).length);
});

test("a comparison leads with the questions on which the logs differ", async () => {
  const only = ["tool-calls", "tool-failures"];
  const text = renderMarkdownComparison([
    { name: "old|log", audit: await auditEvents(BUSY_RUN, { only, without: ["tool-status"] }) },
    { name: "new", audit: await auditEvents(BUSY_RUN, { only }) },
  ]);
  const [differing, agreeing] = text.split("<details>");
  expect(differing).toContain("## 2 logs differ on 1 of 2 questions");
  expect(differing).toContain("| Question | old\\|log | new |");
  expect(differing).toContain("`tool-failures` | ❓ lacks tool-status | ✅ 1 failed call of 5");
  expect(agreeing).toContain("`tool-calls`");
});

test("a comparison of very many logs fits one comment too", async () => {
  const audit = await auditEvents(BUSY_RUN);
  const text = renderMarkdownComparison(Array(2000).fill({ name: "a".repeat(900), audit }));
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(text).toContain("There is no room here for");
});
