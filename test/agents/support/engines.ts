// The engines that the tests run. Nothing here imports Vitest, so benchmarks use it too.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { agentsFolder } from '../../../scripts/setup/agents';
import { quote } from '../../../src/main/lib/quote';

const MADE_UP_KEY = 'made-up-for-tests-0123456789';

function put(home, path, content) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
}

/**
 * `set` is its folder in test/agents/install. `env` aims it at the model at `url`, and may write
 * its settings in the scratch `home`.
 */
export const ENGINES = [
  { name: 'builtin' },
  {
    name: 'claude-code',
    program: 'claude',
    set: 'main',
    env: () => ({ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
  },
  {
    name: 'opencode',
    program: 'opencode',
    set: 'main',
    env({ home, url }) {
      put(home, '.config/opencode/opencode.json', {
        enabled_providers: ['anthropic'],
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      });
      return { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_PURE: '1', npm_config_registry: url };
    },
  },
  {
    name: 'codex',
    program: 'codex-acp',
    set: 'more',
    env({ home, url }) {
      const provider = `name = "scripted"\nbase_url = "${url}/v1"\nenv_key = "OPENAI_API_KEY"`;
      const config = `model_provider = "scripted"\n[model_providers.scripted]\n${provider}\n`;
      put(home, '.codex/config.toml', config);
      return { OPENAI_API_KEY: MADE_UP_KEY };
    },
  },
  {
    name: 'gemini',
    program: 'gemini',
    set: 'more',
    env({ home, url }) {
      put(home, '.gemini/settings.json', {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        model: { name: 'gemini-2.5-pro' },
      });
      return { GEMINI_API_KEY: MADE_UP_KEY, GOOGLE_GEMINI_BASE_URL: url };
    },
  },
];

/** Those of this run: `ENGINES=codex,gemini`, or else all that `npm test` installs. */
export const TESTED = ENGINES.filter(({ name, set }) =>
  process.env.ENGINES ? process.env.ENGINES.split(',').includes(name) : set !== 'more',
);

/** Has the process id of each agent that was started. */
export const startsFile = (root) => join(root, 'starts');

/** Makes an `isolatedEnv` find the pinned copies of these engines, and aims them at `url`. */
export function installEngines(names, { root, env, url }) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
    throw new Error('An agent runs only with no network: use scripts/without-network.sh.');
  }
  const bin = env.KUMIKI_ENGINE_PATH;
  mkdirSync(bin, { recursive: true });
  env.PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  for (const engine of ENGINES.filter(({ name, program }) => program && names.includes(name))) {
    const program = join(agentsFolder(engine.set), 'node_modules/.bin', engine.program);
    if (!existsSync(program)) throw new Error(`No ${program}: npm run setup -- --tests --engines`);
    // The built-in engine stays on the strict server.
    const script = `[ "$1" = cli ] || echo $$ >>${quote(startsFile(root))}
      ANTHROPIC_BASE_URL=${url} exec ${quote(program)} "$@"`;
    writeFileSync(join(bin, engine.program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    Object.assign(env, engine.env({ root, home: env.HOME, url }));
  }
}
