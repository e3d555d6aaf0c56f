import { mkdtemp, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { isSandboxOn, type SandboxGrants } from '../../shared/project/sandbox';
import type { Settings } from '../../shared/project/settings';
import type { Mode } from '../../shared/team';
import { filterAsync } from '../git/paths';
import { commitHoldsWord } from '../git/read/holds-word';
import { followLinks } from '../lib/paths';
import { proxiesOf } from '../lib/network/proxy';
import { allowedMode } from '../project/claude/restrictions';
import { ruleForTool } from '../project/rules/rules';
import type { Project } from '../project/settings';
import { repoKey } from '../project/trust';
import type { Home } from '../store/home';
import { makeSocketsDir, socketsDirIn } from '../store/sockets';
import { CommandRunner, type RunnerOptions } from './command-runner';
import type { CommandContext } from './context';
import { apiKeysIn, commandEnvironment, type Environment } from './environment/environment';
import { divertGitConfig } from './environment/git-shim';
import type { Mask } from './environment/mask';
import { wordLikeSecrets } from './environment/secret-variables';
import { Variables } from './environment/variables';
import { Registries } from './registries/registries';
import { entranceRecord } from './sandbox/network/dev-servers';
import { type AskDomain, DomainAccess } from './sandbox/network/domains';
import { SandboxPolicy } from './sandbox/policy';
import { openSandbox, type SandboxStatus } from './sandbox/sandbox';
import { engineSecrets, secretPaths } from './sandbox/secrets';
import { WorktreeSandbox } from './sandbox/worktree-sandbox';
import { Ledger } from './shell/ledger';
import type { FetchAccess } from './web/fetch-page';

/** The sandbox's library takes a path with one of these for a pattern, and cannot escape them. */
const PATTERN_CHARACTERS = /[*?[\]]/;

export interface TeamSandboxOptions {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
  /** The user's checkout. */
  repo: string;
  /** Absent for a worktree that is no team's. */
  team?: string;
  /** For the record of running commands, and long output. */
  stateDir: string;
  project: Project;
  settings: Settings;
  /** The team's, at this moment. */
  mode: () => Mode;
  /** As they are at this moment. */
  grants: () => SandboxGrants;
  /** A setting cannot be honoured; the rest works. */
  onProblem: (text: string) => void;
  /** A sandboxed command wants a domain that no setting or rule covers. */
  askDomain: AskDomain;
}

/** What all of a team's commands run in. Where the system has no sandbox, `status` says why. */
export interface TeamSandbox {
  status: SandboxStatus;
  /** Knows the secrets of the user's environment and registries. */
  mask: Mask;
  /** With all of its secrets: only for a program of the user's that no agent can change. */
  env: Environment;
  ledger: Ledger;
  /** The names of the secrets that commands do not get. */
  withheld: () => string[];
  /** Whether setup, the check, teardown and hooks are sandboxed at this moment. */
  coversProjectCommands: () => boolean;
  /** For a time in which nobody can be asked yet, and only the user's own code runs. */
  withAnyDomain: <T>(act: () => Promise<T>) => Promise<T>;
  runner: (options: RunnerOptions) => CommandRunner;
  /** What `web_fetch` may reach for a member: what its commands may. */
  fetchAccess: (member: string, runner: CommandRunner) => FetchAccess;
  /** Also closes its runners. */
  close: () => Promise<void>;
}

/** The user has seen these variables with their values, and trusted them to be set for commands. */
function setByRepository({ env, trust }: Project): string[] {
  const shown = trust.trusted ? trust.items.filter(({ kind }) => kind === 'variable') : [];
  return Object.keys(env).filter((name) => shown.some(({ text }) => text.startsWith(`${name}=`)));
}

/** First ends the commands that a dead process left running. */
export async function openTeamSandbox(options: TeamSandboxOptions): Promise<TeamSandbox> {
  const { home, claudeHome, team = 'kumiki', stateDir, project, grants, onProblem } = options;
  const { folder, rules, restrictions } = project;
  const repo = await realpath(options.repo);
  const userHome = await followLinks(options.env.HOME ?? homedir());
  // In the checkout, not the worktree, so that an agent cannot edit the scripts of its own hooks.
  const env = {
    ...commandEnvironment({ ...options.env, ...project.env }),
    CLAUDE_PROJECT_DIR: join(repo, folder),
  };
  const worktrees = await followLinks(dirname(home.worktreesDir(team)));
  const registries = await Registries.read({ repo, folder, userHome, env, onProblem });
  const variables = new Variables({
    env,
    registries,
    apiKeys: apiKeysIn(options.env),
    unmasked: await filterAsync(wordLikeSecrets(env), (word) => commitHoldsWord(repo, word)),
    granted: () => [...grants().env, ...setByRepository(project)],
  });
  // Whoever reaches one acts as the user. A folder that is not there yet could not be hidden.
  const sockets = socketsDirIn(await followLinks(home.root));
  await makeSocketsDir(sockets);
  const secrets = [
    sockets,
    ...secretPaths({ userHome, claudeHome, env }, rules.deny),
    ...engineSecrets(options.settings, { userHome, settingsPath: home.settingsFile }),
    ...registries.files,
  ];

  const runners = new Set<CommandRunner>();
  const domains = new DomainAccess(project, options.askDomain, () => ({
    domains: grants().domains,
    rules: [...runners].flatMap((runner) => runner.access().allow),
  }));

  const ledger = await Ledger.open(stateDir);
  const { sandboxRequiredBy, sandboxLimitedBy } = restrictions;
  const isWanted = isSandboxOn(options.settings.sandbox) && project.sandbox.enabled;
  const { sandbox, status } = await openSandbox(isWanted || sandboxRequiredBy !== undefined, {
    env,
    ledger,
    layout: { private: [worktrees], needed: [repo, userHome, claudeHome, home.root] },
    ports: () => grants().ports,
    registries,
    mayReach: (host, asker, isUsers) => domains.mayReach(host, asker, isUsers),
  });
  if (!sandbox && sandboxRequiredBy) {
    await ledger.close();
    throw new KumikiError(
      'refused',
      `${sandboxRequiredBy} requires the sandbox. ${status.reason ?? ''} The doctor gives the fix (kumiki doctor).`,
    );
  }
  if (!sandbox && sandboxLimitedBy) {
    onProblem(
      `With no sandbox, Kumiki does not honour the sandbox settings in ${sandboxLimitedBy}.`,
    );
  }

  if (sandbox) await registries.open(ledger.temp);
  if (sandbox && PATTERN_CHARACTERS.test(home.root)) {
    onProblem(
      `Commands in the sandbox cannot write to their worktrees under ${home.root}: set KUMIKI_HOME to a path without *, ?, [ or ].`,
    );
  }

  const closed = [
    { path: repo, name: 'your checkout' },
    { path: await followLinks(home.root), name: "Kumiki's home" },
    { path: await followLinks(claudeHome), name: "Claude Code's settings" },
    { path: ledger.temp, name: "Kumiki's temporary files" },
  ];
  const bounds = { userHome, closed, secrets, searchPath: options.env.PATH ?? '' };
  const cache = join(home.root, 'cache', await repoKey(repo));
  const places = { repo, worktrees, cache, bounds };
  const policy = new SandboxPolicy(project, places, env, grants, onProblem);
  // They run code that any teammate wrote, so the team's mode decides, and not one member's.
  const coversProjectCommands = (): boolean =>
    sandbox !== undefined && allowedMode(options.mode(), restrictions) !== 'bypassPermissions';

  async function prepare({ name, port, cwd, env: given }: RunnerOptions): Promise<CommandContext> {
    const worktree = await followLinks(cwd);
    const own = await mkdtemp(join(ledger.temp, 'b'));
    const roots = { worktree, repo, userHome };
    const environment = await variables.inWorktree(roots, own, {
      ...given,
      KUMIKI_AGENT: name,
      ...(options.team && { KUMIKI_TEAM: team }),
      ...(port && { KUMIKI_PORT: String(port) }),
    });
    return {
      roots,
      own,
      ledger,
      environment,
      mask: variables.mask,
      outsideRules: () => grants().outside,
      unsandboxed: async (script) => (await divertGitConfig(worktree, join(own, 'shim'))) + script,
      sandbox:
        sandbox &&
        new WorktreeSandbox(sandbox, policy, domains, {
          team,
          member: name,
          port,
          worktree,
          own,
          entranceRecord: entranceRecord(stateDir, name),
          registries: await registries.view(own),
        }),
    };
  }

  function runner(given: RunnerOptions): CommandRunner {
    const made: CommandRunner = new CommandRunner(given, project, {
      stateDir,
      coversProjectCommands,
      prepare: () => prepare(given),
      onClose: () => runners.delete(made),
    });
    runners.add(made);
    return made;
  }

  return {
    status,
    mask: variables.mask,
    env,
    ledger,
    withheld: () => variables.withheld(),
    coversProjectCommands,
    withAnyDomain: (act) => domains.withAny(act),
    runner,
    fetchAccess: (member, own) => ({
      proxies: proxiesOf(options.env),
      named: () => ({ hosts: domains.allowed, ports: grants().ports }),
      mayReach(host, url, isNamed) {
        const { mode, allow } = own.access();
        const allowsAny =
          mode === 'bypassPermissions' || !!ruleForTool([...rules.allow, ...allow], 'WebFetch');
        return domains.mayReach(
          host,
          { member, command: `web_fetch ${url}` },
          isNamed || allowsAny,
        );
      },
    }),
    async close() {
      await Promise.all([...runners].map((one) => one.close()));
      await Promise.all([sandbox?.close(), registries.close()]);
      await ledger.close();
    },
  };
}
