import { NO_GIT_PROMPTS } from '../../git/settings/no-prompts';
import { absoluteSearchPaths, withoutKey } from '../../lib/environment';
import { quote } from '../../lib/quote';

export type Environment = Record<string, string>;

const CREDENTIAL = /^(ANTHROPIC_.*(KEY|TOKEN|HEADERS)|CLAUDE_CODE_OAUTH_TOKEN)$/;

/** What would aim git at another repository, or change how bash starts. */
const WITHHELD =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|BASH_ENV|SHELLOPTS|CDPATH|ELECTRON_RUN_AS_NODE)$/;

/** Where and how Kumiki itself was started: by `npx` or a package's script, in a shell with direnv. */
const OF_THE_START =
  /^((OLD)?PWD|_|INIT_CWD|PROJECT_CWD|BERRY_BIN_FOLDER|PNPM_(SCRIPT_SRC_DIR|PACKAGE_NAME)|npm_(package_.*|lifecycle_.*|command|(node_)?execpath)|npm_config_(local_prefix|user_agent|call|package|workspaces?)|DIRENV_(DIR|FILE|DIFF|WATCHES)|__MISE_.*|_OLD_VIRTUAL_.*|GPG_TTY|SUDO_ASKPASS)$/;

/** A command has no terminal and no input, but these would open a window, or wait all the same. */
const NO_PROMPTS = {
  ...NO_GIT_PROMPTS,
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GH_PROMPT_DISABLED: '1',
  PIP_NO_INPUT: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
};
/** Signing asks for a passphrase or a touch. */
const UNSIGNED = `'commit.gpgSign=false' 'tag.gpgSign=false'`;

/** Anything shorter is a placeholder for a local server, and would match by chance. */
const MIN_SECRET_LENGTH = 8;

export function apiKeysIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .filter(([name]) => CREDENTIAL.test(name))
    .map(([, value = '']) => value.trim())
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH);
}

/** The user's environment without any trace of the key, for commands that nobody watches. */
export function commandEnvironment(env: NodeJS.ProcessEnv): Environment {
  const keys = apiKeysIn(env);
  const isWithheld = (name: string, value: string): boolean =>
    WITHHELD.test(name) || OF_THE_START.test(name) || keys.some((key) => value.includes(key));
  return {
    ...withoutKey(env, isWithheld),
    ...absoluteSearchPaths(env),
    ...NO_PROMPTS,
    GIT_CONFIG_PARAMETERS: `${env.GIT_CONFIG_PARAMETERS ?? ''} ${UNSIGNED}`.trim(),
  };
}

/** A line of bash that gives these settings to every git after it. */
export function withGitConfig(...settings: string[]): string {
  const added = quote(settings.map(quote).join(' '));
  return `export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"${added}`;
}
