import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn } from '../../src/main/exec/environment/secret-variables';

const INHERITED =
  /^(ANTHROPIC_|CLAUDE|KUMIKI_(?!BUILD$)|GIT_|XDG_|SSH_|GH_|NPM_|NO_COLOR$|(HTTPS?|ALL)_PROXY$)/i;

/** An environment that knows nothing of the person running the tests. All of it lives in `root`. */
export function isolatedEnv(root, baseUrl = 'http://127.0.0.1:9'): Record<string, string> {
  const home = join(root, 'home');
  mkdirSync(home, { recursive: true });
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n',
  );
  const secrets = secretsIn(process.env);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !INHERITED.test(name) && !secrets.has(name),
  );
  return {
    ...Object.fromEntries(inherited),
    HOME: home,
    KUMIKI_HOME: join(root, 'kumiki'),
    CLAUDE_CONFIG_DIR: join(root, 'claude'),
    KUMIKI_MANAGED_DIR: join(root, 'managed'),
    // No coding agent of whoever runs the tests is found. A test puts its own in this folder.
    KUMIKI_ENGINE_PATH: join(root, 'engines'),
    GIT_CONFIG_NOSYSTEM: '1',
    // No run asks the system of whoever runs the tests to stay awake.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(root, 'no-bus')}`,
    ANTHROPIC_API_KEY: 'sk-ant-made-up-for-tests',
    ANTHROPIC_BASE_URL: baseUrl,
  };
}
