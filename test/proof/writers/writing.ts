import { clock } from "../story/story.ts";

export const isoTime = (event) => new Date(clock(event)).toISOString();

/** A call's arguments, in the order of keys that its variant asks for. */
export const inKeyOrder = ({ variant }, args) =>
  variant ? Object.fromEntries(Object.entries(args).reverse()) : args;

/** A call's arguments as Claude Code and dsh name them. */
export function inputOf(call) {
  const { target, variant, background } = call;
  const args = {
    read: { file_path: target, limit: 200 },
    edit: { file_path: target, old_string: "a - b", new_string: "a + b" },
    command: { command: target, description: `Check ${variant}` },
    spawn: { description: "Look", prompt: target, run_in_background: background },
  };
  return inKeyOrder(call, args[call.does]);
}

export const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, reasoning: 0 };

export const addUsage = (total, usage) =>
  Object.fromEntries(Object.entries(total).map(([part, tokens]) => [part, tokens + usage[part]]));

/**
 * Writes a story with one writer for each session, whose methods are named after the kinds of event.
 * The result is a list of entries: a `record`, its `file`, its true `time`, and the events that it
 * `tells` of. In a copy, `original` is the record that another file had first.
 */
export function writeSessions(story, SessionWriter) {
  const entries = [];
  const writers = new Map();
  for (const event of story.events) {
    const { session } = event;
    if (!writers.has(session)) writers.set(session, new SessionWriter(session, entries, writers));
    writers.get(session)[event.kind]?.(event);
  }
  return entries;
}

export class SessionFile {
  /** Its own entries. */
  written = [];

  constructor(session, entries, writers) {
    Object.assign(this, { session, entries, writers });
  }

  put(event, record, { tells = [event], file = this.file, original = record } = {}) {
    const entry = { file, record, time: event.time, tells: tells.filter(Boolean), original };
    this.entries.push(entry);
    if (file === this.file) this.written.push(entry);
  }
}

/** For a record that is written along with an event, and says nothing of it. */
export const SILENT = { tells: [] };
