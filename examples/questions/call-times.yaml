id: call-times
ask: How long do tool calls take?
needs:
  sequence: [timestamps]
  identity: [call-result-link]
answer:
  median: { from: toolCalls, percentile: [seconds, 50] }
  p95: { from: toolCalls, percentile: [seconds, 95] }
  p95ByTool: { from: toolCalls, percentile: [seconds, 95], by: tool, optional: true }
says: "median {median|s}, 95% within {p95|s}[ ({p95ByTool|s})]"
saysNone: no tool was called
examples:
  - name: a call that never ended may have been the slowest
    log: [call: {}, call: { unfinished: true }]
    verdict: unknown
