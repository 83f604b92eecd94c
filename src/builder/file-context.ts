import type { JsonObject } from "../input/json.ts";
import type { Outcome, ToolCallFacts } from "../model/facts.ts";
import { describeResult, type ToolOutput } from "./results.ts";
import type { FactSink } from "./sink.ts";
import { describeCall, type ReadOptions, type ToolTable } from "./tools.ts";
import { typeLabel } from "./unread.ts";

/** What the builders of all the sessions in one file share. */
export class FileContext {
  readonly sink: FactSink;
  /** Other files share them, so a reader that sets `findMark` does so on a copy. */
  options: ReadOptions;
  /** The record being read, with the fields that its format does not declare. */
  wholeRecord: () => JsonObject | undefined = () => undefined;
  /** The agent's own tools. A reader may replace them once it knows the producer. */
  tools: ToolTable | undefined;

  constructor(sink: FactSink, options: ReadOptions, tools?: ToolTable) {
    this.sink = sink;
    this.options = options;
    this.tools = tools;
  }

  /** A call without its content, for a reader that keeps it in a note. */
  describeCall(tool: string | undefined, input: unknown, isCut = false): ToolCallFacts {
    return describeCall(tool, input, this.tools?.get(tool ?? ""), this.options, isCut);
  }

  /** The same for a result. Also for a call whose record holds its outcome. */
  describeResult(tool: string | undefined, output: ToolOutput): Outcome {
    return describeResult(tool, output, this.tools?.get(tool ?? ""), this.options);
  }

  /** Counts and names a kind of record that belongs to no session. Returns the name. */
  unknownType(type: unknown, within = ""): string {
    const label = within + typeLabel(type);
    this.sink.unknownType(label);
    return label;
  }
}
