import { unhonouredIn, readClaudeFiles } from '../project/claude/files';
import { projectFolder } from '../project/folder';
import { readRoles } from '../project/context/roles';
import { checkRules, readProject } from '../project/settings';
import { readSkills } from '../project/context/skills';
import { openAndRecover, requireRecentGit } from '../git/open';
import type { Home } from '../store/home';
import { mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { KumikiError, messageOf } from '../../shared/errors';
import { plural } from '../../shared/format';
import { firstModel } from '../../shared/agent/models';
import {
  BUILTIN,
  engineTitle,
  type FoundEngine,
  likeliestEngine,
} from '../../shared/agent/engines';
import { listEngines } from '../engines/registry';
import { misspeltSettings, type Settings } from '../../shared/project/settings';
import { ModelClient } from '../engines/builtin/model/client';
import { credentialsFrom, requireUrl } from '../engines/builtin/model/credentials';
import { isModelError } from '../engines/builtin/model/errors';
import { hasPrice } from '../engines/builtin/model/prices';
import type { SandboxStatus } from '../exec/sandbox/sandbox';
import { gitText } from '../git/run';
import { DamagedFile, explainWrite } from '../store/errors';
import type { EnteredKey } from '../../shared/contract/runtime';
import type { UserEnvironment } from '../repo/user-environment';

type Finding = OutputOf<'app.doctor'>[number];

const PING_TIMEOUT_MS = 20_000;

const SANDBOX_FIX =
  'Install bubblewrap, socat and ripgrep (sudo apt install bubblewrap socat ripgrep), allow unprivileged user namespaces, and leave "sandbox" on in Settings.';

export async function examine(
  user: UserEnvironment,
  key: EnteredKey | undefined,
  sandbox: Promise<SandboxStatus>,
  repo?: string,
): Promise<Finding[]> {
  const settings = await user.home.readSettings().catch(() => undefined);
  const engines = settings ? await listEngines(settings, user.env) : [];
  const findings = await Promise.all([
    finding('git', checkGit),
    checkAccount(user.env, settings, engines, key),
    sandbox.then(describeSandbox),
    finding('store', () => checkStore(user.home)),
  ]);
  const found = [...findings, ...engines.map((engine) => describeEngine(engine, settings))].flat();
  // Kumiki's own settings are read for a project too, and their damage is the store's finding.
  const hasStore = found.some(({ name, ok }) => name === 'store' && ok);
  return hasStore ? [...found, ...(await checkProject(user, repo))] : found;
}

/** Nothing, unless there is something to say. A hook that does not run keeps no team from working. */
async function checkProject(user: UserEnvironment, repo: string | undefined): Promise<Finding[]> {
  try {
    const warnings = await settingsWarnings(user, repo);
    return warnings.length > 0 ? [{ name: 'settings', ok: true, detail: warnings.join(' ') }] : [];
  } catch (error) {
    return [failure('settings', error)];
  }
}

function failure(name: string, error: unknown): Finding {
  if (error instanceof KumikiError && error.problem && error.fix) {
    const fix = `${error.fix.charAt(0).toUpperCase()}${error.fix.slice(1)}.`;
    return { name, ok: false, detail: `${error.problem}.`, fix };
  }
  return { name, ok: false, detail: messageOf(error), fix: 'Mend this, and run the doctor again.' };
}

function finding(name: string, check: () => Promise<string>): Promise<Finding> {
  return check().then(
    (detail) => ({ name, ok: true, detail }),
    (error: unknown) => failure(name, error),
  );
}

async function checkGit(): Promise<string> {
  await requireRecentGit(tmpdir());
  return gitText(tmpdir(), ['--version']);
}

/** The key and the model. The list of models is free; a model that it lacks gets a tiny request. */
async function checkAccount(
  env: NodeJS.ProcessEnv,
  settings: Settings | undefined,
  engines: FoundEngine[],
  key?: EnteredKey,
): Promise<Finding[]> {
  // Damaged settings are the store's finding. The key may be for a gateway that they name.
  if (!settings) {
    const detail = 'It was not tried, as the settings cannot be read.';
    return ['key', 'model'].map((name) => ({
      name,
      ok: false,
      detail,
      fix: 'Fix the store first.',
    }));
  }
  const credentials = credentialsFrom(env, settings, key);
  const { engine = likeliestEngine(engines)?.name ?? BUILTIN, teammateEngine = engine } = settings;
  const hasKey = (credentials.apiKey ?? credentials.authToken) !== undefined;
  if (!hasKey && ![engine, teammateEngine].includes(BUILTIN)) {
    const detail = `There is none. Only the built-in engine needs one, and teams run on ${engineTitle(engine)}.`;
    return [{ name: 'key', ok: true, absent: true, detail }];
  }
  const client = new ModelClient(() => Promise.resolve(credentials));
  const models = [
    ...new Set([firstModel(settings.model), firstModel(settings.teammateModel, settings.model)]),
  ];
  const accepted = (): Finding => ({
    name: 'key',
    ok: true,
    detail: `${requireUrl(credentials)} accepts it.`,
  });

  try {
    const listed = await client.list().catch((error: unknown) => {
      if (isModelError(error, 'rejected')) return [];
      throw error;
    });
    for (const model of models) {
      if (!listed.some(({ id }) => id === model)) await ping(client, model);
    }
  } catch (error) {
    if (isModelError(error, 'unknown_model') || isModelError(error, 'rejected')) {
      return [accepted(), failure('model', error)];
    }
    const detail = `${models.join(' and ')} could not be tried.`;
    return [failure('key', error), { name: 'model', ok: false, detail, fix: 'Fix the key first.' }];
  }

  const described = models.map((model) =>
    hasPrice(model, settings.prices)
      ? `${model} is available.`
      : `${model} is available; its price is unknown until you set it in Settings.`,
  );
  return [accepted(), { name: 'model', ok: true, detail: described.join(' ') }];
}

async function ping(client: ModelClient, model: string): Promise<void> {
  const signal = AbortSignal.timeout(PING_TIMEOUT_MS);
  const messages = [{ role: 'user' as const, content: 'Hello' }];
  try {
    await client.send({ purpose: 'turn', signal, params: { model, max_tokens: 1, messages } });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    const fix = 'check the network and the base URL';
    throw new KumikiError('model', { problem: 'The API did not answer in time', fix }, { cause });
  }
}

/** One that is missing is a problem only if the user's settings choose it. */
function describeEngine(engine: FoundEngine, settings: Settings | undefined): Finding {
  const { name, command, path, install, signIn } = engine;
  if (path) {
    return { name, ok: true, detail: `${path}.${signIn ? ` To sign in: ${signIn}` : ''}` };
  }
  const fix = install ? `To install it: ${install}` : `There is no program ${command}.`;
  return [settings?.engine, settings?.teammateEngine].includes(name)
    ? { name, ok: false, detail: 'Your settings choose it, and it is not installed.', fix }
    : { name, ok: true, absent: true, detail: `Not installed. ${fix}` };
}

function describeSandbox({ available, reason = '' }: SandboxStatus): Finding {
  return available
    ? { name: 'sandbox', ok: true, detail: 'A command ran in it.' }
    : { name: 'sandbox', ok: false, detail: `${reason} Commands ask instead.`, fix: SANDBOX_FIX };
}

async function checkStore(home: Home): Promise<string> {
  await home.makeRoot();
  await mkdtemp(join(home.root, '.doctor-')).then(rmdir, (error: unknown) => {
    throw explainWrite(error, home.root);
  });
  const settings = await home.readSettings();
  checkRules(settings.permissions, home.settingsFile);
  const names = await home.teamNames();
  for (const name of names) {
    const { tasks } = await home.openTeam(name);
    await tasks.list();
    const [damage] = tasks.damaged;
    if (damage) throw new DamagedFile(damage);
  }
  const holds = `${home.root} holds ${plural(names.length, 'team')}.`;
  return [holds, ...misspeltSettings(settings)].join(' ');
}

/**
 * What a run would be warned of in the settings that count at `path`. Outside a repository, those
 * are the user's and the organisation's.
 */
async function settingsWarnings(
  { home, claudeHome }: UserEnvironment,
  path: string | undefined,
): Promise<string[]> {
  const repo = path === undefined ? undefined : await openAndRecover(path).catch(() => undefined);
  if (path === undefined || !repo) {
    const problems: string[] = [];
    const files = await readClaudeFiles({ claudeHome }, problems);
    return [...problems, ...(await unhonouredIn(files))];
  }
  const where = { home, claudeHome, repo: repo.root, folder: await projectFolder(repo.root, path) };
  const read = await Promise.all([readProject(where), readRoles(where), readSkills(where)]);
  return read.flatMap(({ problems }) => problems);
}
