import { join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { holdsPath } from '../../lib/paths';
import { type Rules, ruleForTool, specificRules } from './rules';

export interface Roots {
  /** The member's worktree. */
  worktree: string;
  /** The user's checkout. */
  repo: string;
  userHome: string;
}

/** Finds the rule that covers an absolute path. */
export type PathMatcher = (path: string) => string | undefined;

/**
 * `Read(...)` or `Edit(...)` rules of one kind, as gitignore patterns. What may not be read may not
 * be changed either.
 */
export function pathMatcher(
  rules: Rules,
  kind: keyof Rules,
  tool: 'read' | 'edit',
  roots: Roots,
): PathMatcher {
  const { worktree, repo } = roots;
  const everywhere = ruleForTool(rules[kind], tool);
  const tools = kind === 'deny' ? new Set([tool, 'read']) : [tool];
  const specific = [...tools].flatMap((name) => specificRules(rules[kind], name));
  const patterns = specific.map(({ text, specifier }) => {
    const [base, pattern] = anchor(kind === 'allow' ? specifier : atAnyDepth(specifier), roots);
    // A file system may ignore case, so a rule that restricts does too.
    return {
      text,
      base,
      matcher: ignore({ ignorecase: kind !== 'allow' }).add(pattern.normalize()),
    };
  });
  return (path) => {
    // A rule that names a file of the checkout means the same file in a worktree, and the reverse.
    const twins = [path];
    if (holdsPath(worktree, path)) twins.push(join(repo, relative(worktree, path)));
    else if (holdsPath(repo, path) && kind !== 'allow') {
      twins.push(join(worktree, relative(repo, path)));
    }
    const rule = patterns.find(({ base, matcher }) =>
      twins.some(
        (twin) =>
          twin !== base &&
          holdsPath(base, twin) &&
          matcher.ignores(relative(base, twin).normalize()),
      ),
    );
    return everywhere ?? rule?.text;
  };
}

/** In a .gitignore, a slash in the middle would tie the pattern to the top. */
function atAnyDepth(specifier: string): string {
  return /^[.~]?\/|^\*\*\//.test(specifier) || !/\/./.test(specifier)
    ? specifier
    : `**/${specifier}`;
}

function anchor(specifier: string, { worktree, userHome }: Roots): [base: string, pattern: string] {
  if (specifier.startsWith('//')) return ['/', specifier.slice(1)];
  if (specifier.startsWith('~/')) return [userHome, specifier.slice(1)];
  return [worktree, specifier.replace(/^\.\//, '/')];
}

/** The rule that allows editing this one file. */
export function editRule(worktree: string, path: string): string {
  return `Edit(/${relative(worktree, path).replace(/[\\*?[\] ]/g, '\\$&')})`;
}

/** Git's own files decide which programs it runs, outside any sandbox. */
export function isGitFile(worktree: string, path: string): boolean {
  return relative(worktree, path)
    .split(sep)
    .some((name) => name.replace(/\p{Cf}/gu, '').toLowerCase() === '.git');
}
