import { delimiter, isAbsolute } from 'node:path';

const SEARCH_PATH = /^(PATH|(DY)?LD_(FALLBACK_)?LIBRARY_PATH)$/;

/** An environment for another program: without the key, what goes with it, and what is `withheld`. */
export function withoutKey(
  env: NodeJS.ProcessEnv,
  withheld: (name: string, value: string) => boolean,
): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const isKey = /^(ANTHROPIC_|CLAUDE_CODE_OAUTH_TOKEN$)/i.test(name);
    if (value !== undefined && !isKey && !withheld(name, value)) kept[name] = value;
  }
  return kept;
}

/**
 * For a program that starts in a worktree. Through a relative or an empty entry, it or one of its
 * libraries could be a file that an agent wrote.
 */
export function absoluteSearchPaths(env: NodeJS.ProcessEnv): Record<string, string> {
  const paths: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries({ ...env, PATH: env.PATH ?? '/usr/bin:/bin' })) {
    if (!SEARCH_PATH.test(name)) continue;
    paths[name] = value.split(delimiter).filter(isAbsolute).join(delimiter);
  }
  return paths;
}
