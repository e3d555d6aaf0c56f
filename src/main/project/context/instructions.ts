import { realpath, stat } from 'node:fs/promises';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { holdsPath } from '../../lib/paths';
import { pathMatcher, type Roots } from '../rules/paths';
import type { Rules } from '../rules/rules';
import { readProjectFile, sortedNames } from '../files';
import { foldersDownTo } from '../folder';
import { managedDir } from '../claude/managed';
import { globMatcher, parseRuleFile } from './rule-file';

/** Claude Code's limit. */
const MAX_IMPORT_DEPTH = 5;
const FILE_NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md', 'CLAUDE.local.md'];
const RULES = '.claude/rules';

/** Whose a file is decides what it may import. A `parent` is a folder above the repository. */
type Owner = 'organisation' | 'user' | 'parent' | 'repository';

/** A file of `.claude/rules` that waits until a member touches one of its `paths`. */
export interface PathRule {
  /** Takes a path that is relative to the repository. */
  covers: (path: string) => boolean;
  sections: string[];
}

interface InstructionsOptions {
  /** They are read from its `worktree`, which has no links in its path. */
  roots: Roots;
  /** The team's sub-folder. */
  folder?: string;
  claudeHome: string;
  rules: Rules;
  /** Claude Code's `claudeMdExcludes`: patterns for the full paths of files to leave out. */
  excludes?: string[];
  /** Those that `atStart` found. */
  pathRules?: PathRule[];
  onProblem: (text: string) => void;
}

/** Reads CLAUDE.md and its kin with their `@` imports, each file once. */
export class Instructions {
  readonly #root: string;
  readonly #isExcluded: (path: string) => boolean;
  readonly #seen = new Set<string>();
  readonly #reported = new Set<string>();
  #waiting: PathRule[];

  constructor(private readonly options: InstructionsOptions) {
    this.#root = options.roots.worktree;
    this.#isExcluded = globMatcher(options.excludes ?? []);
    this.#waiting = [...(options.pathRules ?? [])];
  }

  /** What every member starts with, from the most general to the most particular. */
  async atStart(): Promise<{ sections: string[]; pathRules: PathRule[] }> {
    const { claudeHome, folder = '', roots } = this.options;
    const projects = [this.#root, join(this.#root, folder)];
    const sections = [
      ...(await this.#load(join(managedDir(), 'CLAUDE.md'), 'organisation')),
      ...(await this.#rulesIn(join(managedDir(), RULES), 'organisation', projects)),
      ...(await this.#load(join(claudeHome, 'CLAUDE.md'), 'user')),
      ...(await this.#rulesIn(join(claudeHome, 'rules'), 'user', projects)),
    ];
    for (const parent of parentsOf(this.#root)) {
      // `~/.claude` is no project's: it is the user's own, or one that they have replaced.
      const isHome = parent === roots.userHome;
      for (const name of FILE_NAMES) {
        if (name === 'AGENTS.md' || (isHome && name.startsWith('.claude'))) continue;
        sections.push(...(await this.#load(join(parent, name), 'parent')));
      }
      if (!isHome) sections.push(...(await this.#rulesIn(join(parent, RULES), 'parent', [parent])));
    }
    for (const at of foldersDownTo(folder)) sections.push(...(await this.#inFolder(at)));
    return { sections, pathRules: this.#waiting };
  }

  /** Those of the subfolders on the way to `file`, and the rules for it, if not given before. */
  async above(file: string): Promise<string[]> {
    const path = relative(this.#root, file);
    const given = foldersDownTo(this.options.folder);
    const sections: string[] = [];
    let folder = '';
    for (const name of path.split(sep).slice(0, -1)) {
      if (name === '..' || name === 'node_modules' || name === '.claude') break;
      folder = join(folder, name);
      if (!given.includes(folder)) sections.push(...(await this.#inFolder(folder)));
    }
    const due = holdsPath(this.#root, file)
      ? this.#waiting.filter((rule) => rule.covers(path))
      : [];
    this.#waiting = this.#waiting.filter((rule) => !due.includes(rule));
    return [...sections, ...due.flatMap((rule) => rule.sections)];
  }

  /** All of them will be given again. */
  forget(): void {
    this.#seen.clear();
    this.#waiting = [...(this.options.pathRules ?? [])];
  }

  async #inFolder(at: string): Promise<string[]> {
    const folder = join(this.#root, at);
    const sections: string[] = [];
    for (const name of FILE_NAMES) {
      sections.push(...(await this.#load(join(folder, name), 'repository')));
    }
    return [...sections, ...(await this.#rulesIn(join(folder, RULES), 'repository', [folder]))];
  }

  /** Those without `paths`. The others, whose paths start at one of `bases`, are left to wait. */
  async #rulesIn(folder: string, owner: Owner, bases: string[]): Promise<string[]> {
    const report = (error: unknown): undefined => this.#report(messageOf(error));
    const isThere = (await stat(folder).catch(() => undefined))?.isDirectory();
    const names = isThere ? await sortedNames(folder, { recursive: true }).catch(report) : [];
    const always: string[] = [];
    for (const path of (names ?? []).map((name) => join(folder, name))) {
      const text = extname(path) === '.md' && (await this.#read(path, owner));
      if (!text) continue;
      try {
        const { patterns, body } = parseRuleFile(path, text);
        const scope = patterns.length > 0 ? `, for ${patterns.join(', ')}` : '';
        // A file that waits must not keep its imports from those that are given at once.
        const seen = scope ? new Set(this.#seen) : this.#seen;
        const sections = await this.#sections({ path, text: body, owner, scope }, 0, seen);
        const matches = globMatcher(patterns);
        const covers = (file: string): boolean =>
          bases.some((base) => matches(relative(base, join(this.#root, file))));
        if (scope) this.#waiting.push({ covers, sections });
        else always.push(...sections);
      } catch (error) {
        report(error);
      }
    }
    return always;
  }

  async #load(path: string, owner: Owner, depth = 0, seen = this.#seen): Promise<string[]> {
    const text = await this.#read(path, owner, seen);
    return text ? this.#sections({ path, text, owner }, depth, seen) : [];
  }

  async #read(path: string, owner: Owner, seen = this.#seen): Promise<string | undefined> {
    // Most `@words` are not imports, but handles and package scopes.
    const real = await existingFile(path);
    if (real === undefined || seen.has(real)) return undefined;
    const inCheckout = resolve(this.options.roots.repo, relative(this.#root, path));
    const spelling = owner === 'repository' ? inCheckout : path;
    if (owner !== 'organisation' && this.#isExcluded(spelling.slice(1))) return undefined;
    if (owner === 'repository' && !(await this.#isOpenToRepository(real))) {
      this.#report(
        `${path} was left out: a repository's instructions may bring in only its own files that no rule denies, and Markdown from ${this.options.claudeHome}.`,
      );
      return undefined;
    }
    if (owner === 'parent' && (extname(real) !== '.md' || this.#isDenied(real))) {
      this.#report(
        `${path} was left out: instructions above a repository may bring in only Markdown that no rule denies.`,
      );
      return undefined;
    }
    seen.add(real);
    return readProjectFile(real).catch((error: unknown) => this.#report(messageOf(error)));
  }

  /** A file's text under its heading, and then its imports. */
  async #sections(
    { path, text, owner, scope = '' }: { path: string; text: string; owner: Owner; scope?: string },
    depth: number,
    seen: Set<string>,
  ): Promise<string[]> {
    if (!text.trim()) return [];
    const { worktree: root, userHome } = this.options.roots;
    const whose = owner === 'organisation' ? "the organisation's" : "the user's";
    const label = holdsPath(root, path) ? relative(root, path) : `${whose} ${path}`;
    const sections = [`# Instructions from ${label}${scope}\n\n${text.trim()}`];
    for (const name of depth < MAX_IMPORT_DEPTH ? importsOf(text) : []) {
      const target = name.startsWith('~/')
        ? join(userHome, name.slice(2))
        : resolve(dirname(path), name);
      sections.push(...(await this.#load(target, owner, depth + 1, seen)));
    }
    return sections;
  }

  /** Once, though a file that is left out is met again with each read beside it. */
  #report(problem: string): undefined {
    if (!this.#reported.has(problem)) this.options.onProblem(problem);
    this.#reported.add(problem);
  }

  #isDenied(real: string): boolean {
    const { roots, rules } = this.options;
    return pathMatcher(rules, 'deny', 'read', roots)(real) !== undefined;
  }

  async #isOpenToRepository(real: string): Promise<boolean> {
    const root = this.#root;
    if (this.#isDenied(real)) return false;
    if (holdsPath(root, real)) return !relative(root, real).split(sep).includes('.git');
    const claudeHome = await realpath(this.options.claudeHome).catch(() => root);
    return extname(real) === '.md' && holdsPath(claudeHome, real);
  }
}

/** From the top of the file system down. */
function parentsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [] : [...parentsOf(parent), parent];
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
