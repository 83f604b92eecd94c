import { memo } from "../model/collections.ts";

// What people call things. Names are compared in snake case.

export const snake = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");

/** Spellings, the surest first. Each must be a path's whole last key, or its last few keys. */
const spelled = (...spellings: string[]) => spellings.map((text) => new RegExp(`^(${text})$`));

const tokens = (side: string) =>
  `((n|num|total)_)?(${side})_(tokens?|toks?)(_count)?|(tokens?|toks?|usage(_details)?)_(${side})`;

export const NAMES = {
  session: spelled(
    "(session|sess)(_(id|uuid|key))?|sid",
    "(conversation|conv|thread|chat)(_id)?",
    "((agent_)?run|episode|agent_session)(_id)?|execution_id",
    "(trace|task|job)(_id)?",
  ),
  parent: spelled(
    "parent_?(session|sess|sid|conversation|conv|thread|run|agent|trace|task)(_(run|session))?(_id)?",
    "parent(_id)?|spawned_by",
  ),
  agent: spelled("agent_(run|session)(_id)?", "agent(_id)?"),
  id: spelled("(span_)?id"),
  child: spelled(
    "(child|sub_?agent|spawned|sub)(_agent)?(_(session|run|conversation|thread))?(_id)?",
  ),
  spawnCall: spelled("(parent|spawn|spawning|spawned_by)_(tool_)?(call|use)(_id)?"),
  cwd: spelled("cwd|work(ing)?_?dir(ectory)?"),
  time: spelled(
    "timestamp|time_stamp|ts|time|at|t|when|date_?time",
    "(timestamp|ts|time|t|epoch)_(m?s|us|ns|utc|iso|unix)",
    "(created|started|logged|occurred|emitted|recorded|start|event)(_(at|time|ts))?(_ms)?|date",
  ),
  endTime: spelled("(end|ended|finished|completed)_(at|time|ts)(_ms)?"),
  sequence: spelled("seq(uence)?(_?(no|num|number|id))?|event_(index|no|number)"),
  turn: spelled("turn(_(id|no|number|index|idx))?"),
  tool: spelled("tool_name", "tool", "(function|fn)_name", "function|fn", "action(_name)?"),
  arguments: spelled(
    "(tool_|input_)?(arguments|args|params|parameters|input|inputs)(_(json|hash|sha\\d*|digest|preview))?",
    "action_input|command|cmd",
  ),
  result: spelled(
    "(tool_)?(result|outputs?|observation)(_(json|text|hash|sha\\d*|digest|preview))?",
    "stdout|return_value|returned",
    "content|response|(tool_)?out",
  ),
  request: spelled("(request|input)_(messages|body|payload)|messages|request|prompt|input"),
  resultSize: spelled("(tool_)?(result|output|response)_(bytes|size|length|len|chars)(_bytes)?"),
  stderr: spelled("stderr"),
  level: spelled("level"),
  diff: spelled("(unified_)?diff|patch"),
  effectsSeen: spelled("effects_(seen|listed|recorded)"),
  failure: spelled("(is|has|had)_error|failed|errored", "error|err|exception|error_(message|msg)"),
  status: spelled(
    "(tool_)?(status|outcome)",
    "(is_)?(ok|success|succeeded|successful)",
    "state|result",
  ),
  errorCode: spelled("error_(code|type|class|kind|name)"),
  exitCode: spelled("(exit|return)_?code|exit_status|exit|rc"),
  cut: spelled("(is_|was_|result_|output_)?truncated"),
  duration: spelled("(duration|latency|elapsed|took|dur)(_(ms|millis|s|secs?|seconds))?"),
  callId: spelled("(tool_)?(call|use|invocation)(_id)?|cid", "id"),
  responseId: spelled("(response|completion|message|request|req|generation)_id"),
  model: spelled("((llm|ls)_)?model(_(name|id|(perma)?slug))?|llm|engine"),
  input: spelled("(input|prompt)_tokens", tokens("input|prompt|in|sent")),
  output: spelled(
    "(output|completion)_tokens",
    tokens("output|completion|out|received|candidates|generated|response"),
  ),
  totalTokens: spelled("total_tokens?(_count)?|(tokens|usage(_details)?)_total"),
  cacheRead: spelled(
    "(cache_(reads?|hit)|cached)(_(input|prompt|content))?(_tokens?)?(_count)?",
    "(input_)?tokens_(cached|cache_read)|input_cached_tokens",
  ),
  cacheWrite: spelled(
    "cache_(writes?|creation)(_input)?(_tokens?)?",
    "(input_)?tokens_cache_write",
  ),
  reasoning: spelled(tokens("reasoning|thinking|thoughts")),
  cost: spelled(
    "cost_(in_)?usd|usd(_cost)?|(instance|call)_cost",
    "cost_(in_|usd_)?(cents|(milli|micro|nano)(s|_?usd|_?dollars)?)",
    "cost|cost_total|calculated_total_cost|response_cost|spend",
    "total_cost(_usd)?|total_usd",
  ),
  callCount: spelled(
    "((n|num|total)_)?((llm|api|model)_)?(requests|iterations|steps|turns|rounds)",
    "((n|num|total)_)?(llm|api|model)_calls?(_count)?|request_count",
  ),
  query: spelled("query|question|user_(message|input|query|prompt)"),
  toolCount: spelled(
    "((n|num|total)_)?tool_calls?(_count|_made)?|tools_(called|used|invoked)|(called|used)_tools",
  ),
  trial: spelled("trial|epoch|repetition"),
  tier: spelled("service_tier"),
  contextWindow: spelled("context_window"),
  attempt: spelled("attempt(_(no|number))?"),
  retries: spelled("retries|retry_count|num_retries"),
  retried: spelled("will_retry|retrying|retried"),
  httpStatus: spelled("(http_)?status(_code)?|http_code"),
  text: spelled("text|content|prompt|response|completion|reply", "message|input|query|output|body"),
  decision: spelled("decision|approved|allowed|granted|verdict|outcome"),
  decidedBy: spelled("(decided|approved)_by|by|approver"),
  end: spelled("(end|stop|exit|finish)_(reason|status)|reason|status|outcome"),
  file: spelled("(file_?)?path|file(_?name)?"),
  type: spelled(
    "(event|record|entry|log|msg|message|step|span)_?(type|kind|name)|type|event|evt|ev|kind",
    "role|phase|stage|subtype",
  ),
};

export type Name = keyof typeof NAMES;

const MOST_PATHS_REMEMBERED = 10_000;
/** Drafting holds each path against hundreds of spellings. */
const endingsOf = memo(
  (path) => path.split(".").map((_, from, keys) => snake(keys.slice(from).join("."))),
  MOST_PATHS_REMEMBERED,
);

/** Whether a path's last key, or its last few, are spelled so. */
export const isNamed = (path: string, spelling: RegExp): boolean =>
  endingsOf(path).some((ending) => spelling.test(ending));

const PROSE = [/^(msg|err|error|exception|stderr)$/, ...NAMES.text, ...NAMES.result];

/** Whether a path is named as messages are. No report repeats its values, even single words. */
export const isProse = (path: string): boolean => PROSE.some((name) => isNamed(path, name));

/** The columns that are named for something, the likeliest first. */
export function named<C extends { path: string }>(columns: readonly C[], name: Name): C[] {
  const found = NAMES[name].flatMap((spelling) =>
    columns.filter(({ path }) => isNamed(path, spelling)),
  );
  return [...new Set(found)];
}

/** Matches a name in snake case that has one of some words, given as `a|b`. */
export const word = (words: string): RegExp => new RegExp(`(^|_)(${words})s?(_|$)`);

/** The words that plainly say how a call went. */
export const STATUS_WORDS = {
  ok: /^(ok|success(ful)?|succeeded|completed?|done|passed|true|yes|200)$/,
  error:
    /^(err|error|errored|fail|failed|failure|exception|time_?out|timed_out|denied|rate_limited|false|no|[45]\d\d)$/,
  pending: /^(pending|running|start|started|starting|in_progress)$/,
};

/** What writers put in an error's place when there was none. */
export const NOTHINGS = ["none", "null", "nil", "nan", "n/a", "-", "0"];

/** What a single word says of a call. `true` says nothing, as it may stand under `ok` or `failed`. */
export function plainStatus(value: unknown): "ok" | "error" | undefined {
  const isWord = typeof value === "string" && /^[a-z_-]{2,24}$/i.test(value);
  const name = isWord ? snake(value).replace(/^(tool|call)_/, "") : "";
  if (/^(true|false|yes|no|)$/.test(name)) return undefined;
  if (STATUS_WORDS.ok.test(name) || NOTHINGS.includes(name)) return "ok";
  return STATUS_WORDS.error.test(name) ? "error" : undefined;
}

/** Words in the name of a kind of record. */
const WORDS = {
  tool: word("tool|toolcall|function|action|command|exec|observation"),
  deed: word("shell|bash|terminal|command|grep|search|fetch|browse|read|write|view|edit|mcp"),
  model: word("llm|model|completion|inference|generation|assistant|api|usage|ai"),
  prompt: word("user|human|prompt"),
  session: word("session|run|conversation|task|agent|episode|job"),
  wrapper: word("chain|graph|workflow|trace|span|total|stats|metrics"),
  child: word("sub_?agent|child|spawn|spawned"),
  turn: word("turn"),
  edit: word("file_(edit|edited|change|changed|write|written|modified)"),
  approval: word("approval|permission|approved|denied"),
  compaction: word("compact|compaction|compacted"),
  call: word("call|called|use|invoke|invoked|invocation"),
  start: word("start|started|begin|request|requested|before|pre|init|created|spawn|spawned"),
  end: word(
    "result|response|end|ended|finish|finished|done|completed?|output|return|returned|after|post|observation|stop|summary|success|succeeded|ok|executed",
  ),
  shutdown: word("shutdown|exit|close|closed"),
  failure: word("error|errored|fail|failed|failure|exception|timeout"),
  refusal: word("blocked|denied|refused|rejected"),
  retry: word("retry|retrying|retried"),
  partial: word("delta|chunk|progress|update|change|changed|registered|list|definition|available"),
};

export type LabelWord = keyof typeof WORDS;

export const says = (label: string, ...words: LabelWord[]): boolean =>
  words.some((name) => WORDS[name].test(snake(label)));
