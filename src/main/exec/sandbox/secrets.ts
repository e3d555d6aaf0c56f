import { isAbsolute, join, resolve } from 'node:path';
import type { Settings } from '../../../shared/project/settings';
import { expandHome } from '../../lib/paths';
import { specificRules } from '../../project/rules/rules';
import type { Environment } from '../environment/environment';
import { secretsIn } from '../environment/secret-variables';

/** Under the user's home. Shell start-up files and histories are where API keys get exported. */
const IN_HOME = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.password-store',
  '.vault-token',
  '.mozilla',
  '.netrc',
  '.git-credentials',
  '.pypirc',
  '.pgpass',
  '.gem/credentials',
  '.claude.json',
  '.codex',
  '.gemini',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.terraform.d/credentials.tfrc.json',
  'Library/Keychains',
  'Library/Cookies',
  'Library/Application Support/Kumiki',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/Firefox',
  '.bashrc',
  '.bash_profile',
  '.profile',
  '.zshrc',
  '.zshenv',
  '.zprofile',
  '.bash_history',
  '.zsh_history',
];
const IN_CONFIG = [
  'gcloud',
  'gh',
  'glab-cli',
  'op',
  'git/credentials',
  'anthropic',
  'opencode',
  'Kumiki',
  'google-chrome',
  'chromium',
  'fish',
];
const IN_DATA = [
  'keyrings',
  'kwalletd',
  'fish',
  'opencode/auth.json',
  'opencode/mcp-auth.json',
  'opencode/opencode.db',
  'opencode/opencode.db-wal',
];
const IN_CLAUDE_HOME = [
  '.credentials.json',
  '.claude.json',
  'settings.json',
  'projects',
  'shell-snapshots',
];

/** Where the user's own engines keep their logins, and Kumiki's settings if a key is written there. */
export function engineSecrets(
  { engines }: Settings,
  { userHome, settingsPath }: { userHome: string; settingsPath: string },
): string[] {
  return Object.values(engines).flatMap(({ env = {}, sandbox }) => [
    ...(secretsIn(env).size > 0 ? [settingsPath] : []),
    ...(sandbox?.write ?? []).map((folder) => resolve(expandHome(folder, userHome))),
  ]);
}

/** What no sandboxed command may read: credentials, and what deny rules name by a full path. */
export function secretPaths(
  { userHome, claudeHome, env }: { userHome: string; claudeHome: string; env: Environment },
  denyRules: string[],
): string[] {
  const under = (folder: string | undefined, names: string[]): string[] =>
    folder && isAbsolute(folder) ? names.map((name) => join(folder, name)) : [];
  const paths = [
    ...under(userHome, IN_HOME),
    ...under(join(userHome, '.config'), IN_CONFIG),
    ...under(env.XDG_CONFIG_HOME, IN_CONFIG),
    ...under(join(userHome, '.local/share'), IN_DATA),
    ...under(env.XDG_DATA_HOME, IN_DATA),
    ...under(env.CODEX_HOME, ['.']),
    ...under(env.GEMINI_CLI_HOME, ['.gemini']),
    ...under(resolve(claudeHome), IN_CLAUDE_HOME),
  ];
  for (const { specifier } of specificRules(denyRules, 'read')) {
    const path = specifier.replace(/\/\*\*$/, '');
    // To expand `**`, the library would walk everything below it for each sandbox.
    if (path.includes('**')) continue;
    if (path.startsWith('//')) paths.push(path.slice(1));
    else if (path.startsWith('~/')) paths.push(join(userHome, path.slice(2)));
  }
  return [...new Set(paths)];
}
