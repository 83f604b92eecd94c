import type { CatalogOptions } from "../catalog/catalog.ts";
import type { Question } from "../catalog/question.ts";
import { EVIDENCE } from "../model/evidence.ts";
import { renderJson } from "../report/json.ts";
import {
  CATALOG_FLAGS,
  type CommandSpec,
  flag,
  resolveFlags,
  type SharedFlags,
} from "./options.ts";
import { deliver, terminalFor } from "./output.ts";

interface QuestionsFlags extends SharedFlags {
  test?: boolean;
  evidence?: boolean;
}

async function test(
  questions: readonly Question[],
  options: CatalogOptions,
  flags: QuestionsFlags,
) {
  const { runExamples } = await import("../audit/examples.ts");
  const results = await runExamples(questions, options);
  const failures = results.filter(({ failure }) => failure !== undefined);
  const lines = [
    ...failures.map(({ question, name, failure }) => `✗ ${question}: ${name}\n    ${failure}\n`),
    ...questions
      .filter(({ examples }) => examples.length === 0)
      .map(({ id }) => `${id} has no example\n`),
    `${results.length - failures.length} passed, ${failures.length} failed\n`,
  ];
  if (failures.length > 0) process.exitCode = 1;
  return flags.format === "json" ? renderJson(results) : lines.join("");
}

async function run(id: string | undefined, flags: QuestionsFlags): Promise<void> {
  const { options } = await resolveFlags(flags);
  const { loadCatalog } = await import("../catalog/catalog.ts");
  const { renderCatalog, renderEvidence, renderQuestion } = await import(
    "../report/text/questions.ts"
  );
  const questions = await loadCatalog(id === undefined ? options : { ...options, only: [id] });
  const named = questions.find((question) => question.id === id);
  const terminal = terminalFor(flags.output);
  const describe = () => {
    if (flags.format === "json")
      return renderJson(flags.evidence ? EVIDENCE : (named ?? questions));
    if (flags.evidence) return renderEvidence(terminal);
    return named ? renderQuestion(named, terminal) : renderCatalog(questions, terminal);
  };
  await deliver(flags.test ? await test(questions, options, flags) : describe(), flags.output);
}

export const questionsCommand: CommandSpec = {
  name: "questions",
  description: "list the catalog, or explain one question",
  argument: ["[id]", "a question or a group"],
  flags: [
    ...CATALOG_FLAGS,
    flag("--evidence", "list the evidence that questions can need"),
    flag("--test", "run the questions' examples; exits 1 if one fails"),
  ],
  formats: ["text", "json"],
  examples: ["questions repeat-results", "questions --questions ./my-questions --test"],
  run,
};
