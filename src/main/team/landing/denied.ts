import { join } from 'node:path';
import { pathMatcher, type Roots } from '../../agent/permissions/paths';
import { type Rules, specificRules } from '../../agent/permissions/rules';

/** The paths that a deny rule keeps agents from changing, each with that rule. */
export function deniedAmong(paths: string[], rules: Rules, roots: Roots): Map<string, string> {
  // A rule with no pattern is about a tool, not about files.
  const deny = ['edit', 'read'].flatMap((tool) => specificRules(rules.deny, tool));
  const match = pathMatcher(
    { ...rules, deny: deny.map(({ text }) => text) },
    'deny',
    'edit',
    roots,
  );
  const denied = new Map<string, string>();
  for (const path of deny.length > 0 ? paths : []) {
    const rule = match(join(roots.worktree, path));
    if (rule) denied.set(path, rule);
  }
  return denied;
}
