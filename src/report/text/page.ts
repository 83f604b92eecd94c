import { paragraph } from "../paragraph.ts";
import { type Paint, paintFor, printable, type Terminal } from "../terminal.ts";

const NAME_WIDTH = 26;

/** Gathers the lines of a report for a terminal. */
export class TextPage {
  readonly paint: Paint;
  readonly #terminal: Terminal;
  readonly #lines: string[] = [];

  constructor(terminal: Terminal) {
    this.paint = paintFor(terminal);
    this.#terminal = terminal;
  }

  get width(): number {
    return this.#terminal.width;
  }

  /** How many lines it has so far. */
  get height(): number {
    return this.#lines.join("\n").split("\n").length;
  }

  /** Adds a line as it is, so whatever it has from a log must be printable already. */
  line(text = ""): void {
    this.#lines.push(text);
  }

  /** Like `line`, but wrapped. */
  painted(text: string, indent = 0): void {
    this.line(paragraph(text, indent, this.#terminal));
  }

  /** Like `painted`, in a column beside a name. */
  labelled(name: string, text: string): void {
    const body = paragraph(text, NAME_WIDTH, this.#terminal);
    const label = `  ${name} `;
    this.line(label.length > NAME_WIDTH ? `  ${name}\n${body}` : label + body.slice(label.length));
  }

  /** One line: a painted mark, a name, and as many words of a text as fit beside them. */
  clipped(mark: string, name: string, text: string): void {
    const label = `${name} `.padEnd(NAME_WIDTH - 2);
    const [first, more] = this.#wrap(text, label.length + 4).split("\n");
    this.line(`${mark} ${label}${first?.trim()}${more === undefined ? "" : " …"}`);
  }

  write(text: string, indent = 0): void {
    this.line(this.#wrap(text, indent));
  }

  aside(text: string, indent: number): void {
    for (const line of this.#wrap(text, indent).split("\n")) this.line(this.paint.dim(line));
  }

  /** Text that hangs from a mark. */
  item(text: string, mark = "-", tint = (plain: string) => plain): void {
    this.line(tint(mark) + this.#wrap(text, mark.length + 1).slice(mark.length));
  }

  heading(text: string): void {
    this.subheading(text.toUpperCase());
  }

  subheading(text: string): void {
    if (this.#lines.length > 0) this.line();
    this.line(this.paint.bold(printable(text)));
  }

  toString(): string {
    return `${this.#lines.join("\n")}\n`;
  }

  #wrap(text: string, indent: number): string {
    return paragraph(printable(text), indent, this.#terminal);
  }
}
