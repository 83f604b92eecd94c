id: time-spent
groups: [lifecycle]
position: 390
ask: Where did the time go?
means: >-
  `seconds` is the length of the root session's turns. `toolSeconds` and `modelSeconds` add up the
  calls of all sessions, which may overlap.
needs:
  sequence: [timestamps, turn-boundaries]
absence: The time spent is unknown.
answer:
  seconds: { from: turns, where: { root: true }, sum: seconds }
  toolSeconds: { from: toolCalls, sum: seconds, optional: true }
  modelSeconds: { from: modelCalls, where: { purpose: step }, sum: seconds, optional: true }
  byTool: { from: toolCalls, sum: seconds, by: tool, optional: true }
says: "{seconds|s} in turns[; tools {toolSeconds|s}][; the model {modelSeconds|s}]"
saysNone: no turn began
examples:
  - name: the wait between turns does not count
    log: [prompt: {}, call: {}, end: {}, prompt: {}, end: {}]
    verdict: answered
    figures: { seconds: 3, toolSeconds: 0.5 }
  - name: an open turn has no length yet
    log: [prompt: {}, end: {}, prompt: {}]
    verdict: unknown
    figures: { seconds: 1 }
