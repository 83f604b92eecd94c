import { afterAll, expect, test } from "vitest";
import { RECORDABLE } from "../../../src/model/evidence.ts";
import { renderHtmlComparison } from "../../../src/report/html/comparison.ts";
import { auditWithDetails } from "../../../src/report/html/details.ts";
import { remainingFixes, whatIf } from "../../../src/report/html/what-if.ts";
import { whatIfLog } from "../../../src/report/html/what-if-log.ts";
import { bestFixes, gainOf, headline } from "../../../src/report/words/audit.ts";
import { browserTest, closeBrowser, openPage } from "../../support/browser.ts";
import { auditEvents } from "../../support/example.ts";
import { everyNth } from "../../support/size.ts";
import { BUSY_RUN, manyRuns, PRICED_RUN, THIN_RUN } from "../example-runs.ts";
import { pageOf } from "./pages.ts";

afterAll(closeBrowser);

async function open(records) {
  const audit = await auditEvents(records);
  return { audit, ...(await openPage(pageOf(audit))) };
}

const chip = (page, id) => page.locator(`[data-evidence="${id}"]`);

/** The verdicts and scores that the page shows. */
const shown = (page) =>
  page.evaluate(() => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
    const verdicts = [...document.querySelectorAll("article")].map((article) => [
      article.dataset.question,
      article
        .querySelector(".verdict")
        .textContent.replace("for a person to judge", "requires-interpretation"),
    ]);
    return {
      verdicts: Object.fromEntries(verdicts),
      headline: texts("h1")[0],
      unknown: [...document.querySelectorAll("#unknowns li")].filter((item) =>
        item.checkVisibility(),
      ).length,
      scores: texts("[data-score] span"),
    };
  });

const expected = ({ questions, dimensions, ...audit }) => ({
  verdicts: Object.fromEntries(questions.map(({ id, verdict }) => [id, verdict])),
  headline: headline({ ...audit, questions }),
  unknown: questions.filter(
    ({ verdict, groups }) => verdict === "unknown" && !groups.includes("core"),
  ).length,
  scores: Object.values(dimensions).map(({ score }) => String(score ?? "no score")),
});

/** Taps a chip until it is off. One that is missing is off to begin with. */
const turnOff = (page, id) =>
  chip(page, id).evaluate((button) => {
    const taps = button.dataset.taps.split(" ").indexOf("off") + 1;
    for (let tap = 0; tap < taps; tap++) button.click();
  });

const reset = (page) => page.locator("#switched button").dispatchEvent("click");

test.each(
  everyNth(3, [
    ["a rich log", BUSY_RUN],
    ["a thin log", THIN_RUN],
    ["a log priced from its tokens", PRICED_RUN],
    ["many runs", manyRuns(6)],
  ]),
)("switching any evidence off agrees with --without, for %s", async (_, records) => {
  const { audit, details } = auditWithDetails((await auditEvents(records)).auditor);
  const log = whatIfLog(audit, details);
  const outcomes = (results) => results.map(({ verdict, runs }) => [verdict, runs]);
  const gains = (fixes) => Object.fromEntries(fixes.map((fix) => [fix.evidence, fix.verdicts]));
  const answers = ({ questions }) => questions.reduce((sum, { runs }) => sum + runs.answered, 0);
  for (const id of RECORDABLE) {
    const { results, dimensions } = whatIf(log, { off: new Set([id]), on: new Set() });
    const without = await auditEvents(records, { without: [id] });
    expect(outcomes(results), id).toEqual(outcomes(without.questions));
    expect(dimensions, id).toEqual(without.dimensions);
    expect(gains(remainingFixes(results)), id).toEqual(gains(without.fixes));
    // What it says that the evidence would earn is what switching it off took.
    const lost = answers(audit) - answers(without);
    if (lost > 0) expect(gains(without.fixes)[id], id).toBeGreaterThanOrEqual(lost);
  }
});

browserTest.each([
  ["a thin log", THIN_RUN],
  ["many runs", manyRuns(6)],
])("the page shows what --without gives, for %s", async (_, records) => {
  const { audit, page, problems } = await open(records);
  for (const id of ["tool-name", "tool-status", "input-tokens", "child-sessions"]) {
    await turnOff(page, id);
    expect(await shown(page), id).toEqual(expected(await auditEvents(records, { without: [id] })));
    await reset(page);
  }
  expect(await shown(page)).toEqual(expected(audit));
  expect(problems).toEqual([]);
});

browserTest("two chips take an answer that neither takes alone", async () => {
  const records = [{ response: { model: "gpt-4o", cacheRead: 500 } }];
  const { page } = await open(records);
  await turnOff(page, "cost");
  expect((await shown(page)).verdicts.cost).toBe("answered");
  await turnOff(page, "cache-tokens");
  const without = await auditEvents(records, { without: ["cost", "cache-tokens"] });
  expect(without.asked.cost.verdict).toBe("unknown");
  expect(await shown(page)).toEqual(expected(without));
});

browserTest("a chip works by keyboard, and takes the answer's figures with it", async () => {
  const { page } = await open(BUSY_RUN);
  const question = page.locator("#q-tool-failures");
  await chip(page, "tool-status").press("Space");
  expect(await chip(page, "tool-status").getAttribute("aria-pressed")).toBe("false");
  expect(await question.innerText()).toContain("Would be unknown, for lack of tool-status.");
  expect(await question.innerText()).not.toContain("1 failed call");
  expect(await page.getByRole("status").innerText()).toMatch(/Loses \d+: tool-failures/);

  await page.locator(".chips").getByRole("button", { name: "Reset" }).press("Enter");
  expect(await question.innerText()).toContain("1 failed call");
  expect(await page.evaluate("document.activeElement.dataset.evidence")).toBe("tool-status");
});

browserTest("a chip takes optional figures and ranks the fixes anew, until Escape", async () => {
  const { page } = await open(BUSY_RUN);
  const captured = await page.locator("main").innerText();
  await turnOff(page, "tool-name");
  const without = await auditEvents(BUSY_RUN, { without: ["tool-name"] });
  expect(without.asked["tool-failures"].answer.byTool).toBeNull();
  expect(await page.locator("#q-tool-failures").innerText()).toMatch(
    /Still answered: 1 failed call$/,
  );
  expect(await page.locator(".gain").allInnerTexts()).toEqual(
    bestFixes(without).map((fix) => `+${gainOf(fix, without)}`),
  );
  expect(await page.locator(".fixes li").first().innerText()).toContain("With tool-name");
  expect(
    await page.evaluate("document.documentElement.style.getPropertyValue('--switches')"),
  ).toContain("without tool-name");

  await page.keyboard.press("Escape");
  expect(await page.locator("main").innerText()).toBe(captured);
  expect(await page.getByRole("status").count()).toBe(0);
});

browserTest("a missing chip shows what it would earn, with no figure", async () => {
  const { page } = await open(BUSY_RUN);
  await chip(page, "command-effects").click();
  expect(await page.getByRole("status").innerText()).toContain("Earns 1: files-changed");
  expect((await shown(page)).scores.at(-1)).toBe("100");
  const text = await page.locator("#q-files-changed").innerText();
  expect(text).toContain("Would be answered.");
  expect(text).not.toMatch(/\d/);
});

browserTest("a chip that some runs lack goes off, and then on for every record", async () => {
  const { page } = await open(manyRuns(15));
  await chip(page, "tool-status").click();
  await chip(page, "tool-status").click();
  expect(await page.getByRole("status").innerText()).toMatch(/Earns \d+: tool-failures/);
  expect((await shown(page)).verdicts["tool-failures"]).toBe("answered");
});

browserTest("in a comparison a chip bears on every log", async () => {
  const logs = [BUSY_RUN, PRICED_RUN];
  const audits = await Promise.all(logs.map((records) => auditEvents(records)));
  const { page } = await openPage(
    renderHtmlComparison(
      audits.map((audit) => ({ name: "log", ...auditWithDetails(audit.auditor) })),
    ),
  );
  await chip(page, "timestamps").click();
  const without = await Promise.all(
    logs.map((log) => auditEvents(log, { without: ["timestamps"] })),
  );
  expect(await page.locator('[data-count="answered"]').allTextContents()).toEqual(
    without.map(({ verdicts }) => String(verdicts.answered)),
  );
});
