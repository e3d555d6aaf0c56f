import { z } from 'zod';

const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  /** Of one call: what it wrote to the cache stays for an hour, and costs twice the input's price. */
  cachesForAnHour: z.boolean().optional(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** `cost` is in US dollars, and null if any price is unknown. */
export const usageSchema = tokensSchema.extend({ cost: z.number().nullable() });
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

export const promptTokens = (usage: Tokens): number =>
  usage.input + usage.cacheRead + usage.cacheWrite;

/** Such as "85% from cache". Empty where nothing was cached, or the engine does not say. */
export function cacheShare(usage: Tokens): string {
  if (usage.cacheRead + usage.cacheWrite === 0) return '';
  return `${Math.floor((100 * usage.cacheRead) / promptTokens(usage))}% from cache`;
}

/** What a team may spend over all of its runs before it asks, in US dollars. */
export const budgetSchema = z.union([z.number().positive(), z.literal('none')], {
  error: 'Give an amount in US dollars above zero, or "none"',
});
export type Budget = z.infer<typeof budgetSchema>;

/** Under a budget, a team also asks after this many model calls whose cost is unknown. */
export const UNPRICED_CALLS = 1000;

export const WHY_UNPRICED = `The model's price is unknown, or the server reports no usage, so the budget cannot count these calls. If you go on, the team asks again after ${UNPRICED_CALLS.toLocaleString('en-US')} more.`;

/** For what a user typed: `5`, `$2.50` or `none`. */
export function budgetIn(text: string): Budget | undefined {
  const word = text.normalize('NFKC').trim().toLowerCase();
  return budgetSchema.safeParse(word === 'none' ? word : Number(word.replace(/^\$/, ''))).data;
}

const purposeSchema = z.enum(['turn', 'compaction', 'hook']);
export type Purpose = z.infer<typeof purposeSchema>;

/** One model call: a line of a team's `usage.jsonl`. */
export const usageRecordSchema = usageSchema.extend({
  at: z.number(),
  member: z.string(),
  taskId: z.string().optional(),
  /** An outside engine, whose `cost` is what it reported, and is never worked out from a price. */
  engine: z.string().optional(),
  model: z.string(),
  purpose: purposeSchema,
  contextWindow: z.number().optional(),
});
export type UsageRecord = z.infer<typeof usageRecordSchema>;

/** US dollars for a million tokens of each kind. */
export const priceSchema = z.object({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative(),
  cacheWrite: z.number().nonnegative(),
});
export type Price = z.infer<typeof priceSchema>;

/** Of a call of the built-in engine, or null if it is not known. `entered` are the user's prices. */
export type CostOf = (
  model: string,
  tokens: Tokens,
  entered: Record<string, Price>,
) => number | null;
