import { calcPrice, type PriceCalculation } from '@pydantic/genai-prices';
import { resolveModel } from '../../../../shared/agent/models';
import type { Price, Tokens } from '../../../../shared/agent/usage';

const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

interface Sizes {
  contextWindow?: number;
  maxOutput?: number;
}

const LARGE: Sizes = { contextWindow: 1_000_000, maxOutput: 128_000 };

/**
 * What Anthropic publishes for the models behind the aliases, where the library lacks it. A cache
 * write is the five-minute kind.
 */
const PUBLISHED = new Map<string, { sizes: Sizes; price?: Price }>([
  [
    'claude-opus-5-6',
    { sizes: LARGE, price: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 } },
  ],
  [
    'claude-sonnet-5-6',
    { sizes: LARGE, price: { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 } },
  ],
  ['claude-haiku-5-5', { sizes: LARGE }],
]);

/** A model's id without what only names a snapshot of it. */
const stemOf = (id: string): string =>
  id
    .toLowerCase()
    .replace(/([-@]\d{8}|-latest)$/, '')
    .replaceAll('.', '-')
    .replace(/-0$/, '');

/** The library matches by prefix, which would give a new model the price of an older namesake. */
function lookUp(model: string, tokens: Tokens): PriceCalculation | undefined {
  const { input, output, cacheRead, cacheWrite } = tokens;
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    ...(tokens.cachesForAnHour && { cache_write_1h_tokens: cacheWrite }),
    output_tokens: output,
  };
  const found = calcPrice(usage, model, { providerId: 'anthropic' });
  return found && stemOf(found.model.id) === stemOf(model) ? found : undefined;
}

/** The cost of one request in US dollars, or null if the model's price is not known. */
export function costOf(name: string, tokens: Tokens, prices: Record<string, Price>): number | null {
  const model = resolveModel(name) ?? name;
  const entered = Object.hasOwn(prices, model)
    ? prices[model]
    : Object.entries(prices).find(([key]) => resolveModel(key) === model)?.[1];
  const price = entered ?? PUBLISHED.get(stemOf(model))?.price;
  if (!price) return lookUp(model, tokens)?.total_price ?? null;
  const kinds = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
  const rates = tokens.cachesForAnHour ? { ...price, cacheWrite: 2 * price.input } : price;
  return kinds.reduce((sum, kind) => sum + tokens[kind] * rates[kind], 0) / 1e6;
}

export const hasPrice = (model: string, prices: Record<string, Price>): boolean =>
  costOf(model, NO_TOKENS, prices) !== null;

/** As far as they are known without asking the API. */
export function knownSizes(model: string): Sizes {
  return (
    PUBLISHED.get(stemOf(model))?.sizes ?? {
      contextWindow: lookUp(model, NO_TOKENS)?.model.context_window,
    }
  );
}
