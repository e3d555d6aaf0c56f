import { mkdtemp, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { isSandboxOn, type SandboxGrants } from '../../shared/sandbox';
import type { Settings } from '../../shared/settings';
import type { Home } from '../store/home';
import { type Access, Bench, type BenchOptions, type Fittings } from './bench';
import { sharedSite } from '../engines/builtin/mcp/launch';
import { startServers } from '../engines/builtin/mcp/servers';
import { onTrial, type TrialTerms } from '../engines/builtin/mcp/trial';
import { followLinks } from '../permissions/paths';
import { ruleForDomain } from '../permissions/rules';
import { describeFolder } from '../project/folder';
import { Instructions } from '../project/context/instructions';
import type { Project } from '../project/settings';
import { listSkills, readSkills } from '../project/context/skills';
import { repoKey } from '../project/trust';
import { Registries } from './registries/registries';
import { DeniedFiles } from './sandbox/denied-files';
import { type AskDomain, domainGate } from './sandbox/network/domains';
import { Refusals } from './sandbox/network/refusals';
import { openSandbox, type SandboxStatus } from './sandbox/sandbox';
import { secretPaths } from './sandbox/secrets';
import { apiKeysIn, commandEnvironment } from './environment/environment';
import { Ledger } from './shell/ledger';
import type { Mask } from './environment/mask';
import { describeWithheld, Variables } from './environment/variables';

export type { Bench } from './bench';

/** The sandbox's library takes a path with one of these for a pattern, and cannot escape them. */
const PATTERN_CHARACTERS = /[*?[\]]/;

export interface WorkshopOptions {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
  /** The user's checkout. */
  repo: string;
  team: string;
  /** For the record of running commands, and long output. */
  stateDir: string;
  project: Project;
  settings: Settings;
  /** As they are at this moment. */
  grants: () => SandboxGrants;
  /** Something in the project's context is broken; the rest works. */
  onProblem: (text: string) => void;
  /** A sandboxed command wants a domain that no setting or rule covers. */
  askDomain: AskDomain;
  /** How the project's MCP servers are started to learn their tools. */
  trial?: TrialTerms;
  onBlocked?: Fittings['onBlocked'];
}

/** What one team's members share. */
export interface Workshop {
  sandbox: SandboxStatus;
  /** CLAUDE.md, AGENTS.md and the list of skills, for the system prompt. It may be empty. */
  context: string;
  /** Knows the secrets of the user's environment and registries. */
  mask: Mask;
  bench: (options: BenchOptions) => Bench;
  /** Also closes its benches. */
  close: () => Promise<void>;
}

/** The user has seen these variables with their values, and trusted them to be set for commands. */
function setByRepository({ env, trust }: Project): string[] {
  const shown = trust.trusted ? trust.items.filter(({ kind }) => kind === 'variable') : [];
  return Object.keys(env).filter((name) => shown.some(({ text }) => text.startsWith(`${name}=`)));
}

/** First ends the commands that a dead process left running. */
export async function openWorkshop(options: WorkshopOptions): Promise<Workshop> {
  const { home, claudeHome, team, stateDir, project, settings, onProblem } = options;
  const { grants } = options;
  const { rules, restrictions } = project;
  const repo = await realpath(options.repo);
  const userHome = await followLinks(options.env.HOME ?? homedir());
  // In the checkout, not the worktree, so that an agent cannot edit the scripts of its own hooks.
  const env = {
    ...commandEnvironment({ ...options.env, ...project.env }),
    CLAUDE_PROJECT_DIR: join(repo, project.folder),
  };
  const worktrees = await followLinks(dirname(home.worktreesDir(team)));
  const cache = join(home.root, 'cache', await repoKey(repo));
  const registries = await Registries.read({
    repo,
    folder: project.folder,
    userHome,
    env,
    onProblem,
  });
  const variables = new Variables({
    env,
    registries,
    apiKeys: apiKeysIn(options.env),
    granted: () => [...grants().env, ...setByRepository(project)],
  });
  const secrets = [
    ...(await secretPaths({ userHome, claudeHome, env }, rules.deny)),
    ...registries.files,
  ];

  const roots = { worktree: repo, repo, userHome };
  const { folder } = project;
  const { excludes, managed } = project.instructions;
  const reader = new Instructions({ roots, folder, claudeHome, rules, excludes, onProblem });
  const { sections, pathRules } = await reader.atStart();
  const { skills, problems } = await readSkills({ claudeHome, repo, folder });
  for (const problem of problems) onProblem(problem);

  const benches = new Set<Bench>();
  const ruleFor = (domain: string): string => `WebFetch(domain:${domain})`;
  // Nobody can be asked yet, and only the user's own code runs, as `npx` does to fetch a server.
  let isOnTrial = !restrictions.strictDomains;
  const allowing = (): string[] =>
    restrictions.onlyDomains?.map(ruleFor) ?? [
      ...rules.allow,
      ...[...benches].flatMap((bench) => bench.access().allow),
      ...(isOnTrial ? ['*'] : grants().domains).map(ruleFor),
    ];
  const mayReach = domainGate({
    allowedDomains: [],
    rules: () => ({ ...rules, allow: allowing() }),
    ask: restrictions.strictDomains ? () => Promise.resolve(false) : options.askDomain,
  });

  const refusals = new Refusals();

  const ledger = await Ledger.open(stateDir);
  const { sandboxRequiredBy, sandboxLimitedBy } = restrictions;
  const isWanted = isSandboxOn(settings.sandbox) && project.sandbox.enabled;
  const { sandbox, status } = await openSandbox(isWanted || sandboxRequiredBy !== undefined, {
    env,
    ledger,
    layout: { private: [worktrees], needed: [repo, userHome, claudeHome, home.root] },
    ports: () => grants().ports,
    registries,
    mayReach: async (host, asker, isUsers) => {
      const allowed = await mayReach(host, asker, isUsers && !restrictions.strictDomains);
      const byRule = restrictions.onlyDomains ?? ruleForDomain(rules.deny, host);
      if (!allowed) refusals.add(host, byRule !== undefined);
      return allowed;
    },
  });
  if (!sandbox && sandboxRequiredBy) {
    await ledger.close();
    throw new KumikiError(
      'refused',
      `${sandboxRequiredBy} requires the sandbox. ${status.reason ?? ''} "kumiki doctor" gives the fix.`,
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
  const said = new Set<string>();
  const sayOnce = (text: string): void => {
    if (!said.has(text)) onProblem(text);
    said.add(text);
  };

  const fittings: Fittings = {
    repo,
    folder,
    pathRules,
    excludes,
    claudeHome,
    userHome,
    stateDir,
    variables,
    registries,
    rules,
    grants,
    skills,
    ledger,
    onProblem,
    restrictions,
    box: sandbox && {
      sandbox,
      team,
      denied: new DeniedFiles(rules, { repo, userHome, worktrees }),
      cache,
      secrets,
      limits: restrictions.paths,
      repo,
      userHome,
      env,
      grants,
      bounds,
      refusals,
      onProblem: sayOnce,
    },
    onBlocked: options.onBlocked,
    onClose: (bench) => benches.delete(bench),
  };
  const { trial = { commit: 'HEAD', mode: 'acceptEdits' } } = options;
  const access = (): Access => ({ mode: trial.mode, allow: [] });
  const benchAt = (cwd: string): Bench =>
    new Bench(fittings, { name: 'kumiki', cwd, env: {}, access, readOnly: false });
  let empty: Promise<string> | undefined;
  const servers = await startServers(project.mcpServers, {
    env,
    shared: async () =>
      sharedSite({ cwd: await (empty ??= mkdtemp(join(ledger.temp, 'm'))), env, ledger }),
    onTrial: (use) =>
      onTrial(trial, { checkout: repo, parent: join(worktrees, '.checks'), benchAt }, use),
    onProblem: (text) => onProblem(variables.mask.text(text)),
  });
  isOnTrial = false;

  return {
    sandbox: status,
    context: [
      ...describeFolder(folder),
      ...managed.map((text) => `# Instructions from the organisation\n\n${text}`),
      ...sections,
      ...listSkills(skills),
      ...describeWithheld(variables.withheld()),
    ].join('\n\n'),
    mask: variables.mask,
    bench(benchOptions) {
      const bench = new Bench({ ...fittings, servers }, benchOptions);
      benches.add(bench);
      return bench;
    },
    async close() {
      await Promise.all([...benches].map((bench) => bench.close()));
      await Promise.all([sandbox?.close(), servers.close(), registries.close()]);
      await ledger.close();
    },
  };
}
