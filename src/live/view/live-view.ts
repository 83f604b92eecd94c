import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import type { Auditor } from "../../audit/auditor.ts";
import type { JudgedRun } from "../../audit/judge-runs.ts";
import { jumpIn } from "../../catalog/question.ts";
import { VERDICTS, type Verdict } from "../../catalog/verdict.ts";
import { addTo } from "../../model/collections.ts";
import { UserError } from "../../model/user-error.ts";
import { paragraph } from "../../report/paragraph.ts";
import { markOf, paintFor, printable, type Terminal } from "../../report/terminal.ts";
import { countedAs, keyQuestions, VERDICT_NAMES } from "../../report/words/audit.ts";
import { EventPrinter } from "./event-printer.ts";

/**
 * Every call and request leaves some questions unknown until it ends. That is not shown as a
 * change.
 */
const isPending = ({ verdict, missing }: QuestionResult) =>
  verdict === "unknown" && missing.every(({ cause }) => cause === "pending");

function tally(audit: Audit): string {
  const pending = audit.questions.filter(isPending).length;
  const counts = VERDICTS.map((verdict) => {
    const note = verdict === "unknown" && pending > 0 ? ` (${pending} pending)` : "";
    return `${audit.verdicts[verdict]} ${countedAs(verdict, audit)}${note}`;
  });
  return `= ${counts.join(" · ")}`;
}

/** Prints how each audit's verdicts differ from those before. */
class VerdictChanges {
  readonly #terminal: Terminal;
  #before: Map<string, Verdict> | undefined;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** The first audit has nothing to differ from, so it shows the key questions. */
  linesFor(audit: Audit): string[] {
    const before = this.#before;
    const settled = audit.questions.filter((question) => !isPending(question));
    const shown = before
      ? settled.filter(({ id, verdict }) => before.get(id) !== verdict)
      : keyQuestions(audit);
    this.#before = new Map(before);
    for (const { id, verdict } of [...settled, ...shown]) this.#before.set(id, verdict);
    if (shown.length === 0) return [];
    return [paintFor(this.#terminal).bold(tally(audit)), ...this.#lines(shown, before)];
  }

  /** One gap often bars many questions, which then stand above one line that gives it. */
  #lines(shown: readonly QuestionResult[], before: Map<string, Verdict> | undefined): string[] {
    const paint = paintFor(this.#terminal);
    const byGap = new Map<string | undefined, string[]>();
    for (const { id, verdict, summary, missing } of shown) {
      const earlier = before?.get(id);
      const change = [earlier, verdict].flatMap((name) => (name ? VERDICT_NAMES[name] : []));
      const result = verdict === "unknown" ? "" : ` · ${printable(summary)}`;
      const gap =
        verdict === "unknown"
          ? (missing.find(({ cause }) => cause !== "pending") ?? missing[0])?.message
          : undefined;
      const line = `  ${markOf(verdict, paint)} ${id}  ${change.join(" → ")}${result}`;
      addTo(byGap, gap, line);
    }
    return [...byGap].flatMap(([gap, lines]) =>
      gap ? [...lines, paint.dim(paragraph(printable(gap), 6, this.#terminal))] : lines,
    );
  }
}

export interface Screen {
  terminal: Terminal;
  write(text: string): void;
}

/** For a catalog from which `--only` took the question that has this limit. */
const USUAL_JUMP = 2000;

/** The audit of a log that may not hold a run yet. */
export function auditSoFar(
  auditor: Auditor,
  onRun?: (run: JudgedRun) => void,
  inFiles?: ReadonlySet<string>,
): Audit | undefined {
  let begun = false;
  function* results() {
    for (const run of auditor.runs({ inFiles })) {
      begun = true;
      onRun?.(run);
      yield run.result;
    }
  }
  try {
    return auditor.audit(results());
  } catch (error) {
    if (begun || !(error instanceof UserError)) throw error;
    return undefined;
  }
}

/** Prints what has changed in a growing log since it was last drawn. */
export class LiveView {
  readonly #screen: Screen;
  readonly #verdicts: VerdictChanges;
  readonly #events: EventPrinter | undefined;

  /** With `events`, it prints calls and turns as well as verdicts. */
  constructor(screen: Screen, { questions }: Auditor, { events }: { events: boolean }) {
    this.#screen = screen;
    this.#verdicts = new VerdictChanges(screen.terminal);
    this.#events = events
      ? new EventPrinter(screen.terminal, jumpIn(questions) ?? USUAL_JUMP)
      : undefined;
  }

  /** Draws all runs, or those with records `inFiles`. */
  draw(auditor: Auditor, inFiles?: ReadonlySet<string>): void {
    const tell = (run: JudgedRun) => this.#print(this.#events?.linesFor(run) ?? []);
    const audit = auditSoFar(auditor, tell, inFiles);
    if (audit) this.#print(this.#verdicts.linesFor(audit));
  }

  #print(lines: readonly string[]): void {
    if (lines.length > 0) this.#screen.write(`${lines.join("\n")}\n`);
  }
}
