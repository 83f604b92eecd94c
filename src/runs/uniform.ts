import type { Outcome, Position, Row } from "../model/facts.ts";
import type { JoinedCall } from "./run.ts";

// Readers give a row just the facts that they have, in any order. V8 compiles code anew for each
// such shape that it meets, so the rows of the large tables are copied into one shape each.

/** Every key, though its value may be `undefined`. */
type Whole<T> = { [K in keyof Required<T>]: T[K] };

const uniformOutcome = (row: Outcome & Position): Whole<Outcome & Position> => ({
  file: row.file,
  line: row.line,
  status: row.status,
  exitCode: row.exitCode,
  result: row.result,
  resultSize: row.resultSize,
  resultText: row.resultText,
  error: row.error,
  endTime: row.endTime,
  spawned: row.spawned,
  madeUp: row.madeUp,
  effectsSeen: row.effectsSeen,
});

export const uniformCall = (
  call: Row<"toolCalls">,
  joined: JoinedCall["joined"],
  outcome: JoinedCall["outcome"],
): Whole<JoinedCall> => ({
  key: call.key,
  file: call.file,
  line: call.line,
  order: call.order,
  time: call.time,
  turn: call.turn,
  origin: call.origin,
  id: call.id,
  tool: call.tool,
  arguments: call.arguments,
  argumentText: call.argumentText,
  effect: call.effect,
  maySpawn: call.maySpawn,
  path: call.path,
  diff: call.diff,
  response: call.response,
  finished: call.finished,
  joined,
  outcome: uniformOutcome(outcome),
});

export const uniformModelCall = (call: Row<"modelCalls">): Whole<Row<"modelCalls">> => ({
  key: call.key,
  file: call.file,
  line: call.line,
  order: call.order,
  time: call.time,
  turn: call.turn,
  origin: call.origin,
  input: call.input,
  output: call.output,
  cacheRead: call.cacheRead,
  cacheWrite: call.cacheWrite,
  cacheWriteHour: call.cacheWriteHour,
  reasoning: call.reasoning,
  cost: call.cost,
  purpose: call.purpose,
  model: call.model,
  provider: call.provider,
  outcome: call.outcome,
  retried: call.retried,
  httpStatus: call.httpStatus,
  refused: call.refused,
  error: call.error,
  endTime: call.endTime,
  contextWindow: call.contextWindow,
  inputKept: call.inputKept,
  outputSize: call.outputSize,
});
