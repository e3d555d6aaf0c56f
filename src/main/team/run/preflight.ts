/** What refuses a run before it starts, and what the user is warned of. */
import { failedWith, KumikiError } from '../../../shared/errors';
import { misspeltSettings, type Settings } from '../../../shared/project/settings';
import type { TeamConfig } from '../../../shared/team';
import { BUILTIN } from '../../../shared/agent/engines';
import { type CostOf, NO_USAGE, UNPRICED_CALLS } from '../../../shared/agent/usage';
import type { TeamSandbox } from '../../exec/team-sandbox';
import { openAndRecover } from '../../git/open';
import type { Repository } from '../../git/repository';
import { requireAllowedMode } from '../../project/claude/restrictions';
import { type readRoles, requireRole } from '../../project/context/roles';
import type { Sources } from '../../project/in-effect';
import type { Project } from '../../project/settings';
import { defaultEngine, engineOf, modelOf, reviewerOf } from '../access';
import { budgetOf } from '../budget/budget';
import { teammatesOf } from '../roster';

export async function openRepositoryOf({ repo, branch }: TeamConfig): Promise<Repository> {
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

/** Throws for settings that the team must not run with, and warns of the rest. */
export function judgeSettings(
  config: TeamConfig,
  { settings, project }: Sources,
  found: Awaited<ReturnType<typeof readRoles>>,
): string[] {
  for (const { role } of teammatesOf(config)) requireRole(found, role);
  const modes = [config.options, ...config.members].map(({ mode }) => mode);
  for (const mode of modes) requireAllowedMode(mode, project.restrictions);
  const warnings = [
    ...judgeTrust(project, config),
    ...project.problems,
    ...found.problems,
    ...misspeltSettings(settings),
  ];

  const { sandboxLimitedBy } = project.restrictions;
  if (sandboxLimitedBy && modes.includes('bypassPermissions')) {
    warnings.push(
      `In bypassPermissions, Kumiki does not honour the sandbox settings in ${sandboxLimitedBy}.`,
    );
  }
  return warnings;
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

export function sandboxWarnings(config: TeamConfig, sandbox: TeamSandbox): string[] {
  if (config.demo) return [];
  if (config.options.mode === 'bypassPermissions') {
    return [
      'In bypassPermissions, teammates run any command as you, with no sandbox and without asking.',
    ];
  }
  const { available, reason = '' } = sandbox.status;
  return available ? [] : [`There is no sandbox, so commands ask first. ${reason}`.trim()];
}

/** Of its members' models, and of the one for any teammate that it may spawn. */
export function unknownPrices(config: TeamConfig, settings: Settings, costOf: CostOf): string[] {
  if (budgetOf(config, settings) === 'none') return [];
  const { options } = config;
  const reviewer = options.reviewer ? [{ name: '', ...reviewerOf(options) }] : [];
  const models = [{ name: '', engine: defaultEngine(options) }, ...reviewer, ...config.members]
    .filter((one) => engineOf(one) === BUILTIN)
    .flatMap((one) => modelOf(config, settings, one) ?? []);
  return [...new Set(models)]
    .filter((model) => costOf(model, NO_USAGE, settings.prices) === null)
    .map(
      (model) =>
        `The price of ${model} is unknown, so the budget cannot count its calls, and the team asks after ${UNPRICED_CALLS.toLocaleString('en-US')} of them. Enter the price in Settings › Models ("prices" in settings.json).`,
    );
}
