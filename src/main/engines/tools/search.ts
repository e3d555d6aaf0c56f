import { stat } from 'node:fs/promises';
import { isAbsolute, join, posix, relative } from 'node:path';
import { betaGlobTool, resolvePath } from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { type GrepMatch, grepFiles } from '../../git/read/grep';
import { isIgnored } from '../../git/read/ignored';
import { TimeLimit } from '../../lib/awake-time';
import { unlessMissing } from '../../store/errors';
import { followLinks, holdsPath } from '../../lib/paths';
import { pathMatcher } from '../../project/rules/paths';
import { hidesFiles, type Policy } from '../../permissions/policy';
import { defineTool, effectFrom, type Tool } from './tool';

const NO_MATCHES = 'no matches';
const TIMEOUT_MS = 60_000;
const MAX_LINES = 1000;
const MAX_LINE_LENGTH = 500;
const MAX_ALTERNATIVES = 100;
/** A search for a setting's name should not turn up its secret value by the way. */
const ENV_FILES = ['**/.env', '**/.env.*'];

/** Relative to the worktree, unless it lies outside. */
export const shownPath = (worktree: string, path: string): string =>
  holdsPath(worktree, path) ? relative(worktree, path) || '.' : path;

const effectOf = effectFrom(({ path = '.' }) => ({ kind: 'read', path }));

export function searchTools(policy: () => Promise<Policy>): Tool[] {
  const glob = defineTool({
    name: 'glob',
    description: 'List the files that match a pattern such as src/**/*.ts: the newest 200.',
    readOnly: true,
    effectOf,
    input: z.object({
      pattern: z.string(),
      path: z.string().optional().describe('The folder to look in; by default your worktree'),
    }),
    async run(input) {
      const now = await policy();
      const { worktree } = now.roots;
      const listing = await betaGlobTool({ workdir: worktree, allowedRoots: now.readable }).run(
        input,
      );
      const paths = z.string().parse(listing).split('\n').filter(isAbsolute);
      const found = await visible(
        paths.map((path) => ({ path })),
        now,
      );
      return found.map(({ path }) => path).join('\n') || NO_MATCHES;
    },
  });

  const grep = defineTool({
    name: 'grep',
    description:
      'Search files for a Perl-style regular expression, line by line. A match is shown as path:line:text, and a line of context as path-line-text. What git ignores and .env files are left out, unless path names them.',
    readOnly: true,
    effectOf,
    input: z.object({
      pattern: z
        .string()
        .min(1)
        .refine((text) => !text.includes('\n'), 'a pattern matches within one line'),
      path: z.string().optional().describe('A file or folder; by default your worktree'),
      glob: z.string().optional().describe('Only such files, as in *.{ts,tsx} or src/**/*.py'),
      ignore_case: z.boolean().optional(),
      context: z.number().int().min(0).max(100).optional().describe('Lines around each match'),
      files_only: z.boolean().optional().describe('List the matching files, without their lines'),
    }),
    async run(input, { signal }) {
      const now = await policy();
      const { worktree } = now.roots;
      const confines = { workdir: worktree, allowedRoots: now.readable };
      const target = await resolvePath(confines, input.path || '.');
      const stats = await unlessMissing(stat(target));
      if (!stats) throw new KumikiError('not_found', `There is no ${shownPath(worktree, target)}.`);
      const roots = await Promise.all([worktree, ...now.readable].map(followLinks));
      const root = roots.find((folder) => holdsPath(folder, target)) ?? worktree;
      const isFolder = stats.isDirectory();

      const limit = new TimeLimit(TIMEOUT_MS).start();
      const { found, isCut } = await grepFiles(root, {
        pattern: input.pattern,
        paths: pathsFor(relative(root, target), isFolder ? input.glob || '**' : undefined),
        except: isFolder && !input.glob ? ENV_FILES : [],
        ignoreCase: input.ignore_case ?? false,
        context: input.context ?? 0,
        namesOnly: input.files_only ?? false,
        skipIgnored:
          root === worktree && isFolder && (target === root || !(await isIgnored(root, target))),
        skipBinary: isFolder,
        signal: AbortSignal.any([signal, limit.signal]),
      })
        .catch((error: unknown) => {
          if (!limit.signal.aborted) throw error;
          throw new KumikiError('refused', 'The search took over a minute: narrow it.');
        })
        .finally(() => limit.stop());
      const inRoot = found.map((one) => ({ ...one, path: join(root, one.path) }));
      const kept = await visible(inRoot, now);
      const lines = kept.slice(0, MAX_LINES).map(lineOf);
      if (isCut || kept.length > MAX_LINES) lines.push('[There is more: narrow the search.]');
      return lines.join('\n') || NO_MATCHES;
    },
  });
  return [glob, grep];
}

function lineOf({ path, line }: GrepMatch): string {
  if (!line) return path;
  const text = line.text.replace(/^\uFEFF|\r$/g, '');
  // A cut inside a word could show the start of a secret, which is masked only when whole.
  const cut = (): string => `${text.slice(0, MAX_LINE_LENGTH).replace(/[\w+/=-]{1,200}$/, '')} […]`;
  return [path, line.number, text.length > MAX_LINE_LENGTH ? cut() : text].join(
    line.isMatch ? ':' : '-',
  );
}

/** As in `.gitignore`, a glob with no slash matches at any depth. Git knows no braces. */
function pathsFor(target: string, glob: string | undefined): string[] {
  const base = target.replace(/[\\*?[]/g, '\\$&');
  if (glob === undefined) return [base];
  const globs = new Set([glob]);
  for (const one of globs) {
    if (globs.size > MAX_ALTERNATIVES || one.startsWith('!') || one.split('/').includes('..')) {
      throw new KumikiError(
        'invalid',
        `glob takes no leading !, no .. and at most ${MAX_ALTERNATIVES} alternatives.`,
      );
    }
    const [braces, choices] = /\{([^{}]*)\}/.exec(one) ?? [];
    if (braces === undefined || choices === undefined) continue;
    globs.delete(one);
    for (const choice of choices.split(',')) globs.add(one.replace(braces, () => choice));
  }
  return [...globs].map((one) => posix.join(base || '.', one.includes('/') ? '' : '**', one));
}

/**
 * Drops what is about files that a Read rule denies or asks for, without a word: even a count would
 * tell what they hold. The rest get the paths that the model is shown.
 */
async function visible(found: GrepMatch[], { rules, roots }: Policy): Promise<GrepMatch[]> {
  const hidden = new Set<string>();
  if (hidesFiles(rules)) {
    const matchers = [
      pathMatcher(rules, 'deny', 'read', roots),
      pathMatcher(rules, 'ask', 'read', roots),
    ];
    for (const path of new Set(found.map((one) => one.path))) {
      const spellings = [path, await followLinks(path)];
      if (matchers.some((match) => spellings.some(match))) hidden.add(path);
    }
  }
  return found
    .filter(({ path }) => !hidden.has(path))
    .map((one) => ({ ...one, path: shownPath(roots.worktree, one.path) }));
}
