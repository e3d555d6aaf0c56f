import { rename } from 'node:fs/promises';
import { version } from '../../../../package.json';
import type { Handlers, OutputOf } from '../../../shared/contract';
import type { appCommands } from '../../../shared/contract/app';
import { failedWith } from '../../../shared/errors';
import { isSandboxOn } from '../../../shared/sandbox';
import { credentialsFrom } from '../../engines/builtin/model/credentials';
import { checkRules } from '../../project/settings';
import { probeSandbox } from '../../exec/sandbox/probe';
import type { SandboxStatus } from '../../exec/sandbox/sandbox';
import { explainWrite } from '../../store/errors';
import type { Home } from '../../store/home';
import type { ApiContext } from '../context';
import { inspectProject, trustProject } from '../../repo/project';

/** The SDK and the price list are large, so the handlers that need them load them. */
export function appHandlers(context: ApiContext): Handlers<typeof appCommands> {
  const { home, env } = context;

  const probes = new Map<boolean, Promise<SandboxStatus>>();
  context.onDispose(async () => {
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
      key: keySource(context),
      sandbox: await sandbox(),
    }),

    'app.doctor': async ({ repo }) => {
      // The user may have just installed what was missing.
      probes.clear();
      const { examine } = await import('../doctor');
      return examine(context, sandbox(), repo);
    },

    'settings.read': () => home.readSettings(),

    'settings.write': async ({ settings }) => {
      checkRules(settings.permissions, 'Settings');
      await setAsideIfDamaged(home);
      await home.writeSettings(settings);
      return settings;
    },

    'models.list': async () => {
      const { ModelClient } = await import('../../engines/builtin/model/client');
      const { hasPrice } = await import('../../engines/builtin/model/prices');
      const { prices } = await home.readSettings();
      const models = await new ModelClient(context.credentials).list();
      return models.map((model) => ({
        ...model,
        priced: hasPrice(model.id, prices),
      }));
    },

    'repo.inspect': ({ repo }) => inspectProject(context, repo),
    'repo.trust': ({ repo, digest }) => trustProject(context, repo, digest),
  };
}

/** Settings that cannot be read are never written over. A link is moved, and its target stays. */
async function setAsideIfDamaged(home: Home): Promise<void> {
  try {
    await home.readSettings();
  } catch (problem) {
    if (!failedWith(problem, 'damaged')) throw problem;
    const file = home.settingsFile;
    await rename(file, `${file}.damaged-${Date.now()}`).catch((error: unknown) => {
      throw explainWrite(error, file);
    });
  }
}

function keySource({ env, storedKey }: ApiContext): OutputOf<'app.info'>['key'] {
  const stored = storedKey?.();
  if (stored && (stored.apiKey ?? stored.authToken)) return stored.source;
  const { apiKey, authToken } = credentialsFrom(env, {});
  return (apiKey ?? authToken) ? 'environment' : 'none';
}
