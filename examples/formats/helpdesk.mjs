import { defineFormat, finishOf, OPENAI_USAGE, readId, readTime, readUsage } from "answerable";

const STATUSES = { done: "ok", failed: "error" };

function readReply(session, { model, text, finish, calls = [], usage }) {
  const ending = finishOf(finish);
  session.response({
    model,
    content: [text, ...calls],
    usage: readUsage(usage, OPENAI_USAGE),
    callsTools: ending === "tools",
  });
  for (const { id, tool, input } of calls) session.call({ id: readId(id), tool: readId(tool), input });
  if (ending !== "tools" && calls.length === 0) session.endTurn(ending);
}

export default defineFormat({
  id: "helpdesk",
  title: "Helpdesk log",
  kinds: ["event"],
  tools: { find_order: { does: "read" } },
  evidence: {
    "session-id": ["chat"],
    "event-order": ["n"],
    "capture-boundaries": ["n"],
    timestamps: ["at"],
    prompt: ["text"],
    "turn-boundaries": ["event"],
    "turn-link": ["event"],
    "end-reason": ["finish"],
    "model-name": ["model"],
    "model-output": ["text"],
    "input-tokens": ["usage.prompt_tokens"],
    "output-tokens": ["usage.completion_tokens"],
    "cache-tokens": ["usage.prompt_tokens_details.cached_tokens"],
    "tool-name": ["calls[].tool"],
    "tool-arguments": ["calls[].input"],
    "invocation-link": ["calls"],
    "call-result-link": ["calls[].id", "call"],
    "tool-result": ["output"],
    "tool-status": ["status"],
    "parent-link": { notApplicable: "it has no subagents" },
    "child-sessions": { notApplicable: "it has no subagents" },
    "side-call-tokens": { notApplicable: "it makes no other model calls" },
  },
  recognises: (record) => record.app === "helpdesk",
  open: (out) => (record) => {
    const session = out.session(readId(record.chat) ?? out.file);
    session.at({ sequence: record.n, time: readTime(record.at) });
    if (record.n !== undefined) out.numbering(session.id, 1).add(record.n, session.id);

    if (record.event === "question") session.prompt({ content: record.text });
    else if (record.event === "reply") readReply(session, record);
    else if (record.event === "result") {
      const status = STATUSES[record.status];
      session.result({ callId: readId(record.call), status, content: record.output });
    } else session.unread(record.event);
  },
});
