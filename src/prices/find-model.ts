import type { MatchLogic } from "@pydantic/genai-prices";
import { HOSTS, type Host, type Model } from "./table.baked.ts";

// These are the table's own rules for names. A test holds them to the package that publishes it.

/** `name` is in lower case. */
function matches(rule: MatchLogic | undefined, name: string): boolean {
  if (!rule) return false;
  if ("or" in rule) return rule.or.some((part) => matches(part, name));
  if ("and" in rule) return rule.and.every((part) => matches(part, name));
  if ("equals" in rule) return name === rule.equals.toLowerCase();
  if ("starts_with" in rule) return name.startsWith(rule.starts_with.toLowerCase());
  if ("ends_with" in rule) return name.endsWith(rule.ends_with.toLowerCase());
  if ("contains" in rule) return name.includes(rule.contains.toLowerCase());
  return new RegExp(rule.regex).test(name);
}

const hostNamed = (name: string) =>
  HOSTS.find(({ id }) => id === name) ?? HOSTS.find(({ aliases }) => matches(aliases, name));

const makerOf = (model: string) => HOSTS.find(({ makes }) => matches(makes, model));

const COMPACT_DATE = /-(20\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?=[-:]|$)/g;

function modelAt(host: Host | undefined, name: string): Model | undefined {
  if (!host) return undefined;
  const models = [host, ...(host.resells ?? []).map(hostNamed)].flatMap((one) => one?.models ?? []);
  const named = (spelling: string) => models.find(({ match }) => matches(match, spelling));
  return named(name) ?? named(name.replace(COMPACT_DATE, "-$1-$2-$3"));
}

/** LiteLLM passes a request on to the host that the model's name begins with, or else to the maker. */
function relayed(name: string): Model | undefined {
  const [prefix = "", ...rest] = name.split("/");
  const host = rest.length > 0 && hostNamed(prefix);
  return host ? modelAt(host, rest.join("/")) : modelAt(makerOf(name), name);
}

function lookUp(name: string, provider: string | undefined): Model | undefined {
  if (provider === "litellm") return relayed(name);
  const served = provider && modelAt(hostNamed(provider), name);
  if (served) return served;
  // A host that the table does not know may charge anything, unless it is the maker by another name.
  const maker = makerOf(name);
  return maker && (!provider || provider.includes(maker.id)) ? modelAt(maker, name) : undefined;
}

/** Gateways write the host before the model's name, and Google's API writes `models/`. */
export function findModel(model: string, given: string | undefined): Model | undefined {
  const [name, provider] = [model.toLowerCase().trim(), given?.toLowerCase().trim()];
  const [, prefix, bare] = /^([\w-]+)\/(.+)$/.exec(name) ?? [];
  const whole = lookUp(name, provider);
  if (whole || !bare) return whole;
  return lookUp(bare, provider ?? (prefix === "models" ? undefined : prefix));
}
