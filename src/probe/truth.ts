import type { ServedTokens } from "./model/api.ts";
import type { Exchange } from "./model/server.ts";
import type { PlayedCall, PlayedConversation, Player } from "./player.ts";
import { isMeantToFail, isSpawn, MARKER } from "./script.ts";

// What happened, from the wire alone: what was served, and what the agent sent back. It holds no content.

/** An `other` request is none of the script's, and may be a side call or a step of some other agent. */
export type Sender = "agent" | "subagent" | "side" | "other";

export interface TrueRequest {
  number: number;
  by: Sender;
  api: string;
  model: string;
  stream: boolean;
  status: number;
  responseId?: string;
  tokens?: ServedTokens;
  retried: boolean;
}

export interface TrueCall {
  by: Sender;
  request: number;
  tool: string;
  repeat: boolean;
  /** Missing where no result came back, or not the one that was expected. */
  outcome?: {
    failed: boolean;
    exitCode?: number;
    edited?: string;
    resultChanged: boolean;
    failedBefore: boolean;
  };
}

export interface ProbeTruth {
  requests: TrueRequest[];
  calls: TrueCall[];
  /** Every conversation that began got its last response. */
  ended: boolean;
}

const sameCall = ({ call: a }: PlayedCall, { call: b }: PlayedCall) =>
  a.tool === b.tool && JSON.stringify(a.arguments) === JSON.stringify(b.arguments);

const hasFailed = ({ call, result }: PlayedCall) => result?.isError || isMeantToFail(call);

const gistOf = ({ result }: PlayedCall) => result?.text.match(MARKER)?.join() ?? result?.text;

function outcomeOf(played: PlayedCall, previous?: PlayedCall): TrueCall["outcome"] {
  const { call, result } = played;
  const isSame = previous && call.ifSame && result?.text.includes(call.ifSame);
  if (!call.isLast && !isSame && !result?.text.includes(call.shows ?? "")) return undefined;
  const failed = hasFailed(played);
  // A command that was meant to pass and did not has an exit code that nobody knows.
  if (failed && call.exitCode === 0) return undefined;
  return {
    failed,
    exitCode: call.exitCode,
    edited: failed ? undefined : call.edits,
    resultChanged: previous !== undefined && !isSame && gistOf(previous) !== gistOf(played),
    failedBefore: previous !== undefined && hasFailed(previous),
  };
}

const callsOf = ({ calls }: PlayedConversation, by: Sender): TrueCall[] =>
  calls.map((played, at) => {
    const previous = calls.slice(0, at).findLast((earlier) => sameCall(earlier, played));
    return {
      by,
      request: played.request,
      tool: played.call.runs ?? played.call.tool,
      repeat: previous !== undefined,
      outcome: outcomeOf(played, previous),
    };
  });

/** A known agent got one prompt, so whatever it asked outside the script is a side call. */
export function truthOf(
  { agent, subagent }: Player,
  exchanges: readonly Exchange[],
  isKnown: boolean,
): ProbeTruth {
  const isSubagentLost =
    subagent.requests.length === 0 && agent.calls.some(({ call }) => isSpawn(call));
  const rest = isKnown && agent.ended && !isSubagentLost ? "side" : "other";
  // If the agent made no call, only its first request was matched to the script, and that may be a
  // side call.
  const isSure = agent.calls.length > 0 || agent.requests.length === exchanges.length;
  function senderOf(number: number): Sender {
    if (subagent.requests.includes(number)) return "subagent";
    return isSure && agent.requests.includes(number) ? "agent" : rest;
  }
  return {
    requests: exchanges.map(({ number, api, request, status, response }) => ({
      number,
      by: senderOf(number),
      api,
      model: request.model,
      stream: request.stream,
      status,
      responseId: response?.id,
      tokens: response?.tokens,
      retried: !response && agent.requests.some((later) => later > number),
    })),
    calls: [...callsOf(agent, "agent"), ...callsOf(subagent, "subagent")].sort(
      (a, b) => a.request - b.request,
    ),
    ended: agent.ended && (subagent.ended || subagent.requests.length === 0),
  };
}
