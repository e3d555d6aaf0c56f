import { KumikiError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { readText, writeText } from './files';
import { withLock } from './locks/lock';

const tidy = (text: string): string => text.replaceAll('\r\n', '\n').trim();

/** A short page of Markdown: a team's notes, or those that are kept for a repository's next team. */
export class Notes {
  constructor(readonly path: string) {}

  async read(): Promise<string> {
    return tidy((await readText(this.path, { exact: true })) ?? '');
  }

  update(change: (text: string) => string): Promise<string> {
    return withLock(this.path, async () => {
      const before = await this.read();
      const text = tidy(change(before));
      if (text.length > Math.max(LIMITS.notes, before.length)) {
        throw new KumikiError('invalid', {
          problem: `The notes would have ${text.length} characters, and hold at most ${LIMITS.notes}`,
          fix: 'shorten them, or replace a note that matters less',
        });
      }
      if (text !== before) await writeText(this.path, text && `${text}\n`);
      return text;
    });
  }

  /** Stores an edit of `base`. The lines that members have added since then stay. */
  replace(text: string, base?: string): Promise<string> {
    const known = new Set(`${base ?? ''}\n${tidy(text)}`.split('\n'));
    return this.update((now) => {
      const added = base === undefined ? [] : now.split('\n').filter((line) => !known.has(line));
      return [tidy(text), ...added].join('\n');
    });
  }
}
