import { escapeRegExp } from '../../lib/text';

/** A secret's value, and the name that is shown in its place. */
export type Secret = [name: string, value: string];

/** The model's client replaces the key in the same way. */
const KEY_MARK = '[API key]';

/** Stock passwords of local servers. They guard nothing, and are words in any project. */
const STOCK =
  /^(?:password|postgres(?:ql)?|changeme|localhost|development|production|rabbitmq|keycloak|minioadmin|disabled|required|-----.*-----)$/i;
const PATH = /^(?:\/[\w.-]+){2,}\.\w+$/;

/** Anything shorter would be found by chance, all over ordinary text. */
const isDistinct = (text: string): boolean =>
  (text.length >= 8 || (text.length >= 6 && /\d/.test(text) && /\D/.test(text))) &&
  !STOCK.test(text) &&
  !PATH.test(text);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Line by line, since tools number lines, and as an address or JSON would spell it. */
function spellingsOf(value: string): string[] {
  return value
    .split('\n')
    .map((line) => line.trim())
    .filter(isDistinct)
    .flatMap((line) => [
      line,
      decoded(line),
      encodeURIComponent(line),
      JSON.stringify(line).slice(1, -1),
    ]);
}

export interface MaskedStream {
  /** What can be shown now. An end that may be the start of a secret waits for the next chunk. */
  add: (chunk: string) => string;
  end: () => string;
}

/** Takes secrets out of what a model or a log gets. */
export class Mask {
  readonly #marks = new Map<string, string>();
  readonly #pattern: RegExp;

  constructor(secrets: Secret[], apiKeys: string[] = []) {
    for (const [name, value] of secrets) {
      for (const text of spellingsOf(value)) this.#marks.set(text, `[masked: ${name}]`);
    }
    for (const key of apiKeys) this.#marks.set(key, KEY_MARK);
    const longestFirst = [...this.#marks.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map(escapeRegExp).join('|') || '(?!)', 'g');
  }

  readonly text = (text: string): string =>
    this.#marks.size === 0
      ? text
      : text.replace(this.#pattern, (found) => this.#marks.get(found) ?? '');

  /** The first mark that the text holds. */
  markIn(text: string): string | undefined {
    return [...this.#marks.values()].find((mark) => mark !== KEY_MARK && text.includes(mark));
  }

  stream(): MaskedStream {
    let held = '';
    return {
      add: (chunk) => {
        const text = held + chunk;
        const safe = this.#safeLength(text);
        held = text.slice(safe);
        return this.text(text.slice(0, safe));
      },
      end: () => {
        const rest = held;
        held = '';
        return this.text(rest);
      },
    };
  }

  /** Up to where no secret can be cut in two, whatever follows. */
  #safeLength(text: string): number {
    let safe = text.length;
    for (const secret of this.#marks.keys()) {
      const first = secret.charAt(0);
      let at = text.indexOf(first, text.length - secret.length + 1);
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0) safe = Math.min(safe, at);
    }
    if (safe === text.length) return safe;
    const across = [...text.matchAll(this.#pattern)].find(
      ({ index, 0: found }) => index < safe && index + found.length > safe,
    );
    return across?.index ?? safe;
  }
}
