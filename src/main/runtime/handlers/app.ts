import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { version } from '../../../../package.json';
import type { Handlers, OutputOf } from '../../../shared/contract';
import type { appCommands } from '../../../shared/contract/app';
import { failedWith, KumikiError } from '../../../shared/errors';
import { keptCommands } from '../../../shared/remembered';
import { isSandboxOn } from '../../../shared/sandbox';
import { credentialsFrom } from '../../engines/builtin/model/credentials';
import { projectFolder } from '../../project/folder';
import { configuredCommands } from '../../project/in-effect';
import { proposeFor } from '../../project/manifests/proposal';
import { readRemembered } from '../../project/remembered';
import { checkRules, grantTrust, readProject, readRoles } from '../../project/settings';
import { probeSandbox } from '../../exec/sandbox/probe';
import type { SandboxStatus } from '../../exec/sandbox/sandbox';
import { currentBranch, listBranches } from '../../git/refs';
import { openAndRecover } from '../../git/open';
import { git } from '../../git/run';
import { behindUpstream } from '../../git/read/upstream';
import { explainWrite } from '../../store/errors';
import type { Home } from '../../store/home';
import type { ApiContext } from '../context';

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

    'repo.inspect': ({ repo }) => inspect(context, repo),

    'repo.trust': async ({ repo, digest }) => {
      const { root } = await openAndRecover(repo);
      const folder = await projectFolder(root, repo);
      const { trust } = await readProject({
        home,
        claudeHome: context.claudeHome,
        repo: root,
        folder,
      });
      if (trust.digest !== digest) {
        const message = `The commands of ${root} changed after you saw them: look at them again.`;
        throw new KumikiError('untrusted', message);
      }
      await grantTrust(home, join(root, folder ?? ''), digest);
    },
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

async function inspect(
  { home, claudeHome, env }: ApiContext,
  path: string,
): Promise<OutputOf<'repo.inspect'>> {
  // A path that is typed into the window has been through no shell.
  const start = path.replace(/^~(?=\/|$)/, () => env.HOME ?? '~');
  const { root } = await openAndRecover(start);
  const folder = await projectFolder(root, start);
  const [branch, branches, status, project, proposed, { roles }] = await Promise.all([
    currentBranch(root),
    listBranches(root),
    git(root, ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames']),
    readProject({ home, claudeHome, repo: root, folder }),
    proposeFor(root, folder),
    readRoles({ claudeHome, repo: root, folder }),
  ]);
  const configured = configuredCommands(project);
  return {
    root,
    path: join(root, folder ?? ''),
    branch,
    branches: branches.map(({ name }) => name),
    behind: await behindUpstream(root),
    uncommitted: status.stdout.split('\0').length - 1,
    configured,
    remembered: keptCommands(await readRemembered(home, root), folder, configured),
    proposed,
    roles: roles.map(({ name, description }) => ({ name, description })),
    trust: project.trust,
    ignored: project.ignored,
  };
}
