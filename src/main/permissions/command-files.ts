import { readdir } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { followLinks, holdsPath } from '../lib/paths';
import { pathMatcher } from '../project/rules/paths';
import type { Policy } from './policy';
import { matchesWildcard } from '../project/rules/rules';
import type { Script } from '../exec/script/script';
import type { Word } from '../exec/script/words';

const MAX_FOLDERS = 16;
const MAX_MATCHES = 2000;

/** The files that the words of one command line may name. */
export class CommandFiles {
  private constructor(
    private readonly policy: Policy,
    /** Every folder that it may be in. A `cd` may fail, so those before it count too. */
    private readonly folders: string[],
    /** It may also be in a folder that its text does not show. */
    private readonly lost: boolean,
  ) {}

  static of(script: Script, policy: Policy): CommandFiles {
    let folders = [policy.cwd];
    let lost = false;
    for (const { words } of script.parts) {
      const args = destinationOf(words);
      if (!args) continue;
      const [target, ...more] = args;
      const isPlain =
        target?.kind === 'literal' && !/^[-+]/.test(target.value) && more.length === 0;
      if (!isPlain || folders.length > MAX_FOLDERS) lost = true;
      else {
        const path = withHome(target, policy);
        folders = [...new Set(folders.flatMap((folder) => [folder, resolve(folder, path)]))];
      }
    }
    return new CommandFiles(policy, folders, lost);
  }

  get staysAtRoot(): boolean {
    return !this.lost && this.folders.every((folder) => folder === this.policy.roots.worktree);
  }

  /** Each path that `word` may stand for, as written and with links followed. */
  async pathsOf(word: Word): Promise<{ paths: string[]; certain: boolean }> {
    if (word.kind === 'dynamic') return { paths: [], certain: false };
    const path = withHome(word, this.policy);
    // Not `resolve`: it would fold `link/..` by its text, where the system follows the link first.
    let written = isAbsolute(path) ? [path] : this.folders.map((folder) => `${folder}/${path}`);
    let certain = !this.lost;
    if (word.kind === 'glob') {
      written = (await Promise.all(written.map(expand))).flat();
      certain &&= !/[*?]/.test(dirname(path)) && written.length <= MAX_MATCHES;
      written = written.slice(0, MAX_MATCHES);
    }
    const real = await Promise.all(written.map(followLinks));
    return { paths: [...written.map((file) => resolve(file)), ...real], certain };
  }

  /** The first rule of this kind that covers one of the files. */
  async ruleFor(
    words: Word[],
    kind: 'deny' | 'ask',
    tool: 'read' | 'edit',
  ): Promise<string | undefined> {
    if (this.policy.rules[kind].length === 0) return undefined;
    const match = pathMatcher(this.policy.rules, kind, tool, this.policy.roots);
    for (const word of words) {
      const rule = (await this.pathsOf(word)).paths.map(match).find(Boolean);
      if (rule) return rule;
    }
    return undefined;
  }

  /** Whether the command stays in folders that the member may read, and names no file beyond. */
  async areReadable(words: Word[]): Promise<boolean> {
    const open = [this.policy.roots.worktree, ...this.policy.readable];
    const isOpen = (path: string): boolean => open.some((folder) => holdsPath(folder, path));
    for (const word of [{ text: '.', value: '.', kind: 'literal' } as const, ...words]) {
      const { paths, certain } = await this.pathsOf(word);
      if (!certain || !paths.every(isOpen)) return false;
    }
    return true;
  }
}

/** The arguments with which a command changes folder, if it does. */
function destinationOf([program, ...args]: Word[]): Word[] | undefined {
  if (program?.value === 'git') return args[0]?.value === '-C' ? args.slice(1, 2) : undefined;
  return ['cd', 'pushd', 'popd'].includes(program?.value ?? '') ? args : undefined;
}

function withHome({ text, value }: Word, { roots }: Policy): string {
  return /^~(\/|$)/.test(text) ? roots.userHome + value.slice(1) : value;
}

/** Errs on the side of more matches: `?` counts as `*`, and hidden files match too. */
async function expand(pattern: string): Promise<string[]> {
  const folder = dirname(pattern);
  const wildcard = basename(pattern).replaceAll('?', '*');
  const names = await readdir(folder).catch((): string[] => []);
  if (wildcard.startsWith('.')) names.push('..');
  const real = await followLinks(folder);
  const matches = names.filter((name) => matchesWildcard(wildcard, name));
  return [pattern, ...matches.map((name) => join(real, name))];
}
