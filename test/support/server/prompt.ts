import { createHash } from 'node:crypto';
import type { RequestBlock, Body } from './body';

/** The prompt from its start to the end of one block. */
export interface Prefix {
  hash: string;
  tokens: number;
  /** Its last block, unless that is a tool or part of the system prompt. */
  block?: RequestBlock;
  breakpoint?: '5m' | '1h';
}

export const EMPTY_PREFIX: Prefix = { hash: '', tokens: 0 };

const CHARACTERS_A_TOKEN = 4;
const MEDIA_TOKENS = 1500;
/** Fields that may come and go without changing the prompt. */
const INCIDENTAL = new Set(['cache_control', 'citations', 'caller']);

const digest = (...parts: string[]): string =>
  createHash('sha256').update(parts.join('\0')).digest('base64');

function tokensOf(item: object): number {
  let media = 0;
  const json = JSON.stringify(item, (_key, value: { type?: unknown } | null) => {
    if (value?.type !== 'base64') return value;
    media += MEDIA_TOKENS;
    return undefined;
  });
  return media + Math.ceil(json.length / CHARACTERS_A_TOKEN);
}

export function extend(prefix: Prefix, place: string, item: object): Prefix {
  const content = Object.entries(item)
    .filter(([key]) => !INCIDENTAL.has(key))
    .sort(([a], [b]) => a.localeCompare(b));
  return {
    hash: digest(prefix.hash, place, JSON.stringify(content)),
    tokens: prefix.tokens + tokensOf(Object.fromEntries(content)),
  };
}

/** Every prefix, in the order in which the model reads: tools, system, messages. */
export function prefixesOf(body: Body): Prefix[] {
  const prefixes: Prefix[] = [];
  const add = (
    place: string,
    item: RequestBlock | Body['tools'][number],
    block?: RequestBlock,
  ): void => {
    const marker = 'cache_control' in item ? item.cache_control : undefined;
    const breakpoint = marker ? (marker.ttl ?? '5m') : undefined;
    prefixes.push({ ...extend(prefixes.at(-1) ?? EMPTY_PREFIX, place, item), block, breakpoint });
  };
  for (const tool of body.tools) add('tools', tool);
  for (const block of body.system) add('system', block);
  for (const { role, content } of body.messages) {
    for (const block of content) add(role, block, block);
  }
  const last = prefixes.at(-1);
  if (last && body.cache_control) last.breakpoint = body.cache_control.ttl ?? '5m';
  return prefixes;
}

/** Binds a thinking block to its text and to everything before it, as the API does. */
export const signatureOf = (before: Prefix, thinking: string): string =>
  digest(before.hash, thinking);
