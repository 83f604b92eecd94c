import { iso, jsonLines } from "./runs.js";

const MODEL = "gpt-5.1-codex";

const tokensOf = ({ fresh, cached, output }) => ({
  input_tokens: fresh + cached,
  cached_input_tokens: cached,
  output_tokens: output,
  reasoning_output_tokens: 0,
  total_tokens: fresh + cached + output,
});

/** Codex's ids for threads and turns are version 7 UUIDs, which begin with the time of their making. */
function minted(id, time) {
  const digits = time.toString(16).padStart(12, "0");
  return `${digits.slice(0, 8)}-${digits.slice(8)}-7${id.slice(15)}`;
}

const message = (role, type, text) => ({ type: "message", role, content: [{ type, text }] });

/** The call, the harness's report of it, and the output that the model sees. */
function itemsOf({ id, path, content, command = `cat ${path}`, failed, result }) {
  if (content) {
    const added = content.replaceAll("\n", "\n+");
    const input = `*** Begin Patch\n*** Add File: ${path}\n+${added}\n*** End Patch`;
    return [
      { type: "custom_tool_call", call_id: id, name: "apply_patch", input },
      {
        type: "FileChange",
        id,
        changes: { [path]: { type: "add", content } },
        status: "completed",
      },
      { type: "custom_tool_call_output", call_id: id, output: `Success. Updated:\nA ${path}\n` },
    ];
  }
  const code = Number(failed);
  const output = `Wall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${result}`;
  const args = JSON.stringify({ cmd: command, workdir: "/srv/app" });
  return [
    { type: "function_call", call_id: id, name: "exec_command", arguments: args },
    {
      type: "CommandExecution",
      id,
      command: ["/bin/bash", "-lc", command],
      source: "unified_exec_startup",
      status: failed ? "failed" : "completed",
      aggregated_output: result,
      exit_code: code,
    },
    { type: "function_call_output", call_id: id, output },
  ];
}

function encode({ id, start, turns }) {
  const lines = [];
  const add = (type, time, payload) =>
    lines.push({ timestamp: iso(time), ordinal: lines.length, type, payload });
  const cwd = "/srv/app";
  const release = { cli_version: "0.150.0", source: "exec", model_provider: "openai" };
  add("session_meta", start, { id: minted(id, start), timestamp: iso(start), cwd, ...release });
  const total = { fresh: 0, cached: 0, output: 0 };
  for (const { id, time, prompt, steps } of turns) {
    const turn_id = minted(id, time);
    add("event_msg", time, { type: "task_started", turn_id, model_context_window: 258_400 });
    add("turn_context", time, { turn_id, cwd, approval_policy: "never", model: MODEL });
    add("response_item", time, message("user", "input_text", prompt));
    for (const { time, text, usage, call } of steps) {
      add("response_item", time, message("assistant", "output_text", text));
      if (call) {
        const [use, item, output] = itemsOf(call);
        add("response_item", call.start, use);
        add("event_msg", call.end, { type: "item_completed", turn_id, item });
        add("response_item", call.end, output);
      }
      for (const part in total) total[part] += usage[part];
      const info = { total_token_usage: tokensOf(total), last_token_usage: tokensOf(usage) };
      add("event_msg", call?.end ?? time, { type: "token_count", info });
    }
    add("event_msg", steps.at(-1).time, { type: "task_complete", turn_id });
  }
  return jsonLines(lines);
}

export const codex = {
  name: "codex",
  extension: "jsonl",
  encode,
  duckdb: {
    columns: `type: 'VARCHAR', ordinal: 'BIGINT', payload: 'STRUCT(id VARCHAR, call_id VARCHAR,
      name VARCHAR, arguments VARCHAR, input VARCHAR, item STRUCT(id VARCHAR, exit_code BIGINT),
      info STRUCT(last_token_usage STRUCT(output_tokens BIGINT)))'`,
    rows: `SELECT if(type = 'session_meta', payload.id, NULL) AS session, ordinal AS response,
      payload.info.last_token_usage.output_tokens AS output,
      coalesce(payload.call_id, payload.item.id) AS call, payload.name AS tool,
      hash(payload.arguments, payload.input) AS arguments, payload.item.exit_code <> 0 AS failed
      FROM log WHERE coalesce(session, tool, payload.item.id) IS NOT NULL OR output IS NOT NULL`,
    sessionInHeader: true,
  },
};
