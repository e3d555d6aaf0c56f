import { delimiter, isAbsolute } from 'node:path';

export type Environment = Record<string, string>;

const CREDENTIAL = /^(ANTHROPIC_.*(KEY|TOKEN|HEADERS)|CLAUDE_CODE_OAUTH_TOKEN)$/;

/** Beside the credentials: what would aim git at another repository, or change how bash starts. */
const WITHHELD =
  /^(ANTHROPIC_.*|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|BASH_ENV|SHELLOPTS|CDPATH|ELECTRON_RUN_AS_NODE|npm_(package|lifecycle)_.*|npm_config_local_prefix)$/;

/** Anything shorter is a placeholder for a local server, and would match by chance. */
const MIN_SECRET_LENGTH = 8;

/** The user's environment without any trace of the key, for commands that nobody watches. */
export function commandEnvironment(env: NodeJS.ProcessEnv): Environment {
  const entries = Object.entries(env).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const secrets = entries
    .filter(([name]) => CREDENTIAL.test(name))
    .map(([, value]) => value.trim())
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  const kept = entries.filter(
    ([name, value]) =>
      !CREDENTIAL.test(name) && !WITHHELD.test(name) && !secrets.some((key) => value.includes(key)),
  );
  return {
    ...Object.fromEntries(kept),
    // Through a relative entry, `ls` could be a file of the worktree.
    PATH: (env.PATH ?? '/usr/bin:/bin').split(delimiter).filter(isAbsolute).join(delimiter),
    GIT_TERMINAL_PROMPT: '0',
    GIT_EDITOR: 'true',
    GIT_PAGER: 'cat',
    PAGER: 'cat',
  };
}

export const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** A line of bash that gives these settings to every git after it. */
export function withGitConfig(...settings: string[]): string {
  const added = quote(settings.map(quote).join(' '));
  return `export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"${added}`;
}
