import { rename } from 'node:fs/promises';
import { version } from '../../../../package.json';
import type { Handlers } from '../../../shared/contract';
import type { appContract } from '../../../shared/contract/app';
import { failedWith } from '../../../shared/errors';
import { isSandboxOn } from '../../../shared/project/sandbox';
import { checkRules } from '../../project/settings';
import { probeSandbox } from '../../exec/sandbox/probe';
import type { SandboxStatus } from '../../exec/sandbox/sandbox';
import { writing } from '../../store/errors';
import type { Home } from '../../store/home';
import { inspectProject, openProject, trustProject } from '../../repo/project';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Account } from '../account';
import type { OnClose } from '../lazy';
import type { Runs } from '../runs';

/** The SDK and the price list are large, so the handlers that need them load them. */
export function appHandlers(
  user: UserEnvironment,
  account: Account,
  runs: Runs,
  onClose: OnClose,
): Handlers<typeof appContract> {
  const { home, env } = user;

  const probes = new Map<boolean, Promise<SandboxStatus>>();
  onClose(async () => {
    await Promise.allSettled(probes.values());
  });
  const sandbox = async (): Promise<SandboxStatus> => {
    // The window must open to say that settings are damaged.
    const isWanted = isSandboxOn((await home.readSettings().catch(() => undefined))?.sandbox);
    const probe = probes.get(isWanted) ?? probeSandbox(isWanted, env);
    probes.set(isWanted, probe);
    return probe;
  };

  return {
    'app.info': async () => ({
      version,
      home: home.root,
      platform: process.platform,
      logFile: home.logFile,
      key: account.keySource,
      sandbox: await sandbox(),
    }),

    'app.doctor': async ({ repo }) => {
      // The user may have just installed what was missing.
      probes.clear();
      const { examine } = await import('../../views/doctor');
      return examine(user, account.enteredKey, sandbox(), repo);
    },

    'engine.list': async () =>
      (await import('../../engines/registry')).listEngines(await home.readSettings(), env),

    'settings.read': () => home.readSettings(),

    'settings.write': async ({ settings }) => {
      checkRules(settings.permissions, 'Settings');
      await setAsideIfDamaged(home);
      await home.writeSettings(settings);
      runs.retryAccount();
      return settings;
    },

    'models.list': async () => {
      const { ModelClient } = await import('../../engines/builtin/model/client');
      const { hasPrice } = await import('../../engines/builtin/model/prices');
      const { prices } = await home.readSettings();
      const models = await new ModelClient(account.credentials).list();
      return models.map((model) => ({
        ...model,
        priced: hasPrice(model.id, prices),
      }));
    },

    'repo.inspect': ({ repo }) => inspectProject(user, repo),
    'repo.sandboxOff': async ({ repo }) => !(await openProject(user, repo)).project.sandbox.enabled,
    'repo.trust': ({ repo, digest }) => trustProject(user, repo, digest),
  };
}

/** Settings that cannot be read are never written over. A link is moved, and its target stays. */
async function setAsideIfDamaged(home: Home): Promise<void> {
  try {
    await home.readSettings();
  } catch (problem) {
    if (!failedWith(problem, 'damaged')) throw problem;
    const file = home.settingsFile;
    await writing(file, rename(file, `${file}.damaged-${Date.now()}`));
  }
}
