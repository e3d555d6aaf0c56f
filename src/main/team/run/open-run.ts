import { commandsInEffect } from '../../../shared/commands';
import { failedWith, KumikiError } from '../../../shared/errors';
import { fileKey, USER } from '../../../shared/names';
import type { SandboxGrants } from '../../../shared/sandbox';
import { misspeltSettings } from '../../../shared/settings';
import type { Mode, TeamConfig } from '../../../shared/team';
import { QUIT } from '../../engines/engine';
import { grantsInEffect } from '../../project/in-effect';
import { LiveSources, readSources } from '../../project/live-sources';
import { requireAllowedMode } from '../../project/claude/restrictions';
import { requireRole } from '../../project/context/roles';
import { readRoles, type Project } from '../../project/settings';
import { openTeamSandbox } from '../../exec/team-sandbox';
import { identityFor } from '../../git/commit/commit-all';
import { openAndRecover } from '../../git/open';
import type { Repository } from '../../git/repository';
import type { TeamStore } from '../../store/team-store';
import { userMailReader, Inbox } from '../member/inbox';
import { askForDomain } from '../member/gate';
import { recover } from './recovery';
import { unreadMailReturner } from '../member/retire';
import { teammatesOf } from '../roster';
import { Run, type Host } from './run';

export interface OpenRun {
  run: Run;
  warnings: string[];
  /** Ends what the run started, and gives up the lease. `last` runs in between. */
  close: (last?: () => Promise<void>) => Promise<void>;
}

/**
 * Running without a repository's check or hooks would land work that they should have judged, so
 * that needs the user's word. Without its allow rules and servers, agents only ask or manage.
 */
function judgeTrust(
  { trust }: Project,
  { options, repo }: Pick<TeamConfig, 'options' | 'repo'>,
): string[] {
  if (trust.trusted) return [];
  const overridden = (kind: string): boolean =>
    (kind === 'check' || kind === 'setup') && options[kind] !== undefined;
  const items = trust.items.filter(({ kind }) => !overridden(kind));
  if (items.length === 0) return [];
  const list = items.map(({ kind, text }) => `${kind} ${JSON.stringify(text)}`).join(', ');
  if (
    options.ignoreUntrusted ||
    items.every(({ kind }) => !['setup', 'check', 'hook'].includes(kind))
  ) {
    return [`Left out until you trust this repository (--trust): ${list}.`];
  }
  throw new KumikiError(
    'untrusted',
    `${repo} has settings that you have not trusted (${list}): trust them (--trust), or run without them (--ignore-untrusted).`,
  );
}

/**
 * Takes the team's lease, mends what a crash left, and starts to follow the team's files. The run
 * sees the config as `change` would leave it.
 */
export async function openRun(
  host: Host,
  store: TeamStore,
  change: (config: TeamConfig) => TeamConfig = (same) => same,
): Promise<OpenRun> {
  const startedAt = Date.now();
  const disposers = [await store.lease.acquire(host.label)];
  const dispose = async (): Promise<void> => {
    for (const stop of disposers.splice(0).reverse()) await stop().catch(() => undefined);
  };
  try {
    const { home, claudeHome, env } = host;
    const config = change(await store.config.read());
    const repo = await openRepositoryOf(config);
    const where = { home, claudeHome, repo: repo.root, folder: config.folder };
    const [atStart, identity, found] = await Promise.all([
      readSources(where),
      identityFor(repo.root),
      readRoles(where),
    ]);
    const { roles, problems } = found;
    for (const { role } of teammatesOf(config)) requireRole(found, role);
    const { settings, project } = atStart;
    const modes = [config.options, ...config.members].map(({ mode }) => mode);
    for (const mode of modes) requireAllowedMode(mode, project.restrictions);
    const sources = new LiveSources(where, atStart);
    const warnings = [
      ...judgeTrust(project, config),
      ...project.problems,
      ...problems,
      ...misspeltSettings(settings),
    ];

    const { sandboxLimitedBy } = project.restrictions;
    if (sandboxLimitedBy && modes.includes('bypassPermissions')) {
      warnings.push(
        `In bypassPermissions, Kumiki does not honour the sandbox settings in ${sandboxLimitedBy}.`,
      );
    }

    let onProblem = (text: string): void => void warnings.push(text);
    let grants = (): SandboxGrants => grantsInEffect(atStart, config.options);
    let mode = (): Mode => config.options.mode;
    const common = {
      ...where,
      env,
      project,
      team: config.name,
      grants: () => grants(),
      onProblem: (text: string) => onProblem(text),
    };
    const sandbox = await openTeamSandbox({
      ...common,
      settings,
      stateDir: store.dir,
      mode: () => mode(),
      askDomain: (domain, question) => askForDomain(run.requests, domain, question, run.signal),
    });
    disposers.push(() => sandbox.close());
    const engine = await host.startEngine(
      {
        ...common,
        sandbox,
        hasReplied: (): boolean => run.account.answered || run.spending.hasCalls,
        trial: {
          commit: config.baseCommit,
          mode: config.options.mode,
          setup: commandsInEffect(project, config.options).setup,
          teardown: project.teardown,
        },
      },
      config,
    );
    disposers.push(() => engine.close());

    const run: Run = new Run(
      {
        host,
        store,
        repo,
        settings,
        project,
        sources,
        sandbox,
        engine,
        identity,
        roles,
        startedAt,
      },
      config,
    );
    onProblem = (text) => run.notice({ level: 'warning', text });
    grants = () => run.grants;
    mode = () => run.config.options.mode;
    disposers.push(...(await follow(run)), () => run.abort(QUIT));
    run.config = change(await store.config.read());
    await recover(run);
    return {
      run,
      warnings,
      close: async (last) => {
        try {
          await run.abort(QUIT);
          await last?.();
          await run.drain();
        } finally {
          await dispose();
        }
      },
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}

async function openRepositoryOf({ repo, branch }: TeamConfig): Promise<Repository> {
  try {
    return await openAndRecover(repo);
  } catch (cause) {
    if (!failedWith(cause, 'not_found')) throw cause;
    throw new KumikiError(
      'not_found',
      `There is no folder ${repo}. If you moved the repository, move it back to go on, or merge ${branch} where it is now.`,
      { cause },
    );
  }
}

async function follow(run: Run): Promise<(() => Promise<void>)[]> {
  const { store } = run;
  const readUserMail = userMailReader(
    new Inbox(USER, store, run.board, run.activity),
    run.activity,
  );
  const returnUnreadMail = unreadMailReturner(store.mail, run.liveConfig, run.activity);
  const toUser = (): void => run.background.track(readUserMail());
  const returnUnread = (): void => run.background.track(returnUnreadMail());
  const stops = await Promise.all([
    store.config.watch((config) => {
      run.config = config;
      returnUnread();
      run.grantOffers.withdrawCoveredBy(run.inEffect.grants);
      run.landing.queue.review();
      run.dispatcher.review();
      run.poke();
    }),
    store.tasks.watch(() => {
      run.board.invalidate();
      run.poke();
    }),
    store.mail.watch((key) => {
      if (key === USER) toUser();
      if (run.config.formerMembers.some(({ name }) => fileKey(name) === key)) returnUnread();
      for (const member of run.members.values())
        if (fileKey(member.name) === key) member.mailCame();
    }),
    run.context.sources.watch(
      () => {
        run.grantOffers.withdrawCoveredBy(run.inEffect.grants);
        run.landing.queue.review();
        run.changed();
      },
      (text) => run.notice({ level: 'warning', text }),
    ),
    run.dispatcher.watch(),
    run.landing.landedWork.watch(() => run.background.track(run.landing.landedWork.verify())),
  ]);
  toUser();
  returnUnread();
  return stops;
}
