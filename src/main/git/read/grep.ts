import { KumikiError } from '../../../shared/errors';
import { git } from '../run';

const MAX_BYTES = 2_000_000;
/** With `--column`, only a matching line has a third field. `--` parts one hunk from the next. */
const LINE = /(?:--\n)?([^\0]+)\0(\d+)\0(\d+\0)?([^\n]*)\n/gy;

export interface Search {
  /** A Perl-compatible regular expression. */
  pattern: string;
  /** Glob patterns, relative to the folder. */
  paths: string[];
  except: string[];
  ignoreCase: boolean;
  /** Lines before and after each match. */
  context: number;
  /** Gives only the names of the files. */
  namesOnly: boolean;
  skipIgnored: boolean;
  skipBinary: boolean;
  signal: AbortSignal;
}

export interface GrepMatch {
  path: string;
  line?: { number: number; text: string; isMatch: boolean };
}

/** Searches the files in a folder, which need not be a repository. It follows no link. */
export async function grepFiles(
  folder: string,
  search: Search,
): Promise<{ found: GrepMatch[]; isCut: boolean }> {
  const { exitCode, stdout, stderr, bytes } = await git(
    folder,
    [
      ...['grep', '--no-index', '--no-color', '--no-full-name', '--perl-regexp', '-z'],
      ...(search.namesOnly ? ['-l'] : ['-n', '--column', `--context=${search.context}`]),
      ...(search.ignoreCase ? ['-i'] : []),
      ...(search.skipIgnored ? ['--exclude-standard'] : []),
      search.skipBinary ? '-I' : '--text',
      // From the input, where no text can be taken for an option.
      ...['-f', '-', '--', ...search.paths.map((path) => `:(glob)${path}`)],
      ...search.except.map((path) => `:(glob,exclude)${path}`),
    ],
    { input: search.pattern, ok: [1, 128], limit: MAX_BYTES, signal: search.signal },
  );
  if (exitCode === 128) {
    const cause = stderr.replace(/^fatal: (In '-' at \d+, )?/, '').trim();
    throw new KumikiError('invalid', `The search failed: ${cause}`);
  }
  const names = (): GrepMatch[] =>
    stdout
      .split('\0')
      .slice(0, -1)
      .map((path) => ({ path }));
  const lines = (): GrepMatch[] =>
    [...stdout.matchAll(LINE)].map(([, path = '', number, column, text = '']) => ({
      path,
      line: { number: Number(number), text, isMatch: column !== undefined },
    }));
  return { found: search.namesOnly ? names() : lines(), isCut: bytes.length >= MAX_BYTES };
}
