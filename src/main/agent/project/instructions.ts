import { realpath, stat } from 'node:fs/promises';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { holdsPath, pathMatcher, type Roots } from '../permissions/paths';
import type { Rules } from '../permissions/rules';
import { readProjectFile } from './files';

/** Claude Code's limit. */
const MAX_IMPORT_DEPTH = 5;
const FILE_NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md', 'CLAUDE.local.md'];

interface InstructionsOptions {
  /** They are read from its `worktree`, which has no links in its path. */
  roots: Roots;
  claudeHome: string;
  rules: Rules;
  onProblem: (text: string) => void;
}

/** Reads CLAUDE.md and its kin with their `@` imports, each file once. */
export class Instructions {
  readonly #root: string;
  readonly #seen = new Set<string>();
  readonly #reported = new Set<string>();

  constructor(private readonly options: InstructionsOptions) {
    this.#root = options.roots.worktree;
  }

  /** What every member starts with, from the most general to the most particular. */
  async atStart(): Promise<string[]> {
    const user = await this.#load(join(this.options.claudeHome, 'CLAUDE.md'), 'user', 0);
    return [...user, ...(await this.#inFolder(this.#root))];
  }

  /** Those of the subfolders on the way to `file` that were not given before. */
  async above(file: string): Promise<string[]> {
    const root = this.#root;
    const sections: string[] = [];
    let folder = root;
    for (const name of relative(root, file).split(sep).slice(0, -1)) {
      if (name === '..' || name === 'node_modules' || name === '.claude') break;
      folder = join(folder, name);
      sections.push(...(await this.#inFolder(folder)));
    }
    return sections;
  }

  /** All of them will be given again. */
  forget(): void {
    this.#seen.clear();
  }

  async #inFolder(folder: string): Promise<string[]> {
    const sections: string[] = [];
    for (const name of FILE_NAMES) {
      sections.push(...(await this.#load(join(folder, name), 'repository', 0)));
    }
    return sections;
  }

  async #load(path: string, owner: 'user' | 'repository', depth: number): Promise<string[]> {
    // Most `@words` are not imports, but handles and package scopes.
    const real = await existingFile(path);
    if (real === undefined || this.#seen.has(real)) return [];
    if (owner === 'repository' && !(await this.#isOpenToRepository(real))) {
      this.#report(
        `${path} was left out: a repository's instructions may bring in only its own files that no rule denies, and Markdown from ${this.options.claudeHome}.`,
      );
      return [];
    }
    this.#seen.add(real);
    const text = await readProjectFile(real).catch((error: unknown) =>
      this.#report(messageOf(error)),
    );
    if (!text?.trim()) return [];

    const { worktree: root, userHome } = this.options.roots;
    const label = holdsPath(root, path) ? relative(root, path) : `the user's ${path}`;
    const sections = [`# Instructions from ${label}\n\n${text.trim()}`];
    for (const name of depth < MAX_IMPORT_DEPTH ? importsOf(text) : []) {
      const target = name.startsWith('~/')
        ? join(userHome, name.slice(2))
        : resolve(dirname(path), name);
      sections.push(...(await this.#load(target, owner, depth + 1)));
    }
    return sections;
  }

  /** Once, though a file that is left out is met again with each read beside it. */
  #report(problem: string): undefined {
    if (!this.#reported.has(problem)) this.options.onProblem(problem);
    this.#reported.add(problem);
  }

  async #isOpenToRepository(real: string): Promise<boolean> {
    const root = this.#root;
    const { roots, claudeHome, rules } = this.options;
    if (pathMatcher(rules, 'deny', 'read', roots)(real)) return false;
    if (holdsPath(root, real)) return !relative(root, real).split(sep).includes('.git');
    return extname(real) === '.md' && holdsPath(await realpath(claudeHome).catch(() => root), real);
  }
}

async function existingFile(path: string): Promise<string | undefined> {
  const info = await stat(path).catch(() => undefined);
  return info?.isFile() ? realpath(path) : undefined;
}

/** The `@path` words outside code, without the punctuation that ends a sentence. */
function importsOf(markdown: string): string[] {
  const prose = markdown.replace(/^[ \t]*(```|~~~).*?^[ \t]*\1/gms, '').replace(/`[^`\n]*`/g, '');
  const paths = Array.from(
    prose.matchAll(/(?<=^|[\s(（、。])@((?:\\ |[^\s、。）])+)/g),
    ([, path = '']) => path.replace(/[.,;:!?)]{1,8}$/, '').replaceAll('\\ ', ' '),
  );
  return [...new Set(paths)];
}
