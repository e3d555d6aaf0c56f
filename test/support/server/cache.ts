import type { Body } from './body';
import type { Prefix } from './prompt';

const MINIMUM_TOKENS = 1024;
const LOOK_BACK = 20;
const LIFETIME_MS = { '5m': 300_000, '1h': 3_600_000 };

export interface InputUsage {
  input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

/**
 * The documented rules of prompt caching. Entries are written only at breakpoints, and only from a
 * minimum length. A breakpoint finds an entry at most twenty blocks back. A read renews an entry.
 */
export class PromptCache {
  readonly #entries = new Map<string, { lifetime: number; usedAt: number }>();

  use(body: Body, prefixes: Prefix[]): InputUsage {
    const now = Date.now();
    for (const [key, { lifetime, usedAt }] of this.#entries) {
      if (usedAt + lifetime <= now) this.#entries.delete(key);
    }
    // These two settings are part of the messages' key, but not of the tools' and the system's.
    const settings = JSON.stringify([body.tool_choice, body.thinking]);
    const keyOf = ({ hash, block }: Prefix): string =>
      [body.model, hash, block ? settings : ''].join(' ');

    let read = 0;
    let cached = 0;
    const written: [string, number][] = [];
    for (const [index, prefix] of prefixes.entries()) {
      if (!prefix.breakpoint || prefix.tokens < MINIMUM_TOKENS) continue;
      for (const earlier of prefixes.slice(Math.max(0, index + 1 - LOOK_BACK), index + 1)) {
        const entry = this.#entries.get(keyOf(earlier));
        if (!entry) continue;
        entry.usedAt = now;
        read = Math.max(read, earlier.tokens);
      }
      cached = prefix.tokens;
      written.push([keyOf(prefix), LIFETIME_MS[prefix.breakpoint]]);
    }
    for (const [key, lifetime] of written) this.#entries.set(key, { lifetime, usedAt: now });

    return {
      input_tokens: (prefixes.at(-1)?.tokens ?? 0) - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
    };
  }
}
