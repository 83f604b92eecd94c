import { type ConditionalPrice, type MatchLogic, waitForUpdate } from "@pydantic/genai-prices";

/** A company that serves models, with what it charges for each. */
export interface Host {
  id: string;
  /** Its other names. */
  aliases?: MatchLogic;
  /** The models that it is the maker of. */
  makes?: MatchLogic;
  /** Hosts whose prices it charges for the models that it does not list. */
  resells?: string[];
  models: Model[];
}

export interface Model {
  match: MatchLogic;
  /** A list where they depend on the time. */
  prices: ConditionalPrice["prices"] | ConditionalPrice[];
}

/**
 * What pricing needs of the table that genai-prices ships. The build replaces this module with its
 * value, as loading the package would take a fifth of a short command. With no update asked for,
 * `waitForUpdate` gives the table at once and uses no network.
 */
export const HOSTS: readonly Host[] = ((await waitForUpdate()) ?? []).map((provider) => ({
  id: provider.id,
  aliases: provider.provider_match,
  makes: provider.model_match,
  resells: provider.fallback_model_providers,
  models: provider.models.map(({ match, prices }) => ({ match, prices })),
}));
