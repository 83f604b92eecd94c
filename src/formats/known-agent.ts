import type { JsonObject } from "../input/json.ts";

/** A call of one of an agent's own tools. */
export interface CallTemplate {
  tool: string;
  arguments: JsonObject | string;
  /** Where `tool` only runs a script: the tool that the script calls. */
  runs?: string;
  /** What it says in place of a result that it gave before. */
  ifSame?: string;
}

/**
 * How `probe` runs an agent, in an empty home folder and with next to no environment. In any text,
 * `{model}` and `{otlp}` stand for the addresses of the scripted model and of the OTLP receiver,
 * `{key}` for a made-up key, `{home}` and `{workspace}` for those folders, and `{prompt}` for the prompt.
 */
export interface KnownAgent {
  id: string;
  title: string;
  /** The npm package that has its program. */
  package: string;
  /** It should use a model that has a published price, or its costs cannot be judged. */
  command: readonly string[];
  /** With its update checks, and its telemetry to its maker, switched off. */
  env?: Record<string, string>;
  /** By their paths in the home folder. An object is written as JSON. */
  files?: Record<string, string | JsonObject>;
  /** By name: a path in the home folder, `{stdout}` or `{otlp}`. */
  logs: Record<string, string>;
  tools: {
    /** Reads `{path}`. Without it, files are read by a command. */
    read?: CallTemplate;
    /** Runs `{command}` in a shell. */
    command: CallTemplate;
    /** Replaces the line `{old}` of `{path}` with `{new}`. */
    edit: CallTemplate;
    /** Starts a subagent on `{task}`. */
    spawn?: CallTemplate;
    /** Waits for the subagent, where `spawn` does not. */
    wait?: CallTemplate;
    /** The subagent's last call, where a text does not end it. */
    finish?: CallTemplate;
  };
}
