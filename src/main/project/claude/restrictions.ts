/** What Claude Code's settings forbid. Like a deny rule, this needs no trust. */
import { KumikiError } from '../../../shared/errors';
import type { Mode } from '../../../shared/team';
import { domainRules } from '../rules/rules';
import type { ClaudeFile } from './files';
import type { PathLimits } from './sandbox';

/** A field that ends in `By` names the file that says so. */
export interface Restrictions {
  bypassDisabledBy?: string;
  /** No agent may ask to run a command outside the sandbox. */
  outsideDisabledBy?: string;
  sandboxRequiredBy?: string;
  /** It restricts the sandbox, and so counts for nothing without one. */
  sandboxLimitedBy?: string;
  /** A domain that nothing allows is refused, and nobody is asked. */
  strictDomains: boolean;
  /** The organisation allows these and no others. */
  onlyDomains?: string[];
  paths: PathLimits;
}

type Test = (settings: ClaudeFile['settings']) => unknown;

export const managedSays = (files: ClaudeFile[], test: Test): boolean =>
  files.some(({ owner, settings }) => owner === 'organisation' && test(settings));

/** `granted` are those of `files` that may also make exceptions. */
export function restrictionsOf(files: ClaudeFile[], granted: ClaudeFile[]): Restrictions {
  const fileWith = (test: Test): string | undefined =>
    files.findLast(({ settings }) => test(settings))?.file;
  const managed = files.filter(({ owner }) => owner === 'organisation');
  const isManagedOnly = managedSays(
    files,
    ({ sandbox }) => sandbox.network.allowManagedDomainsOnly,
  );
  const managedDomains = managed.flatMap(({ convertedSandbox, permissions }) => [
    ...(convertedSandbox.grants.domains ?? []),
    ...domainRules(permissions.allow).map(({ domain }) => domain),
  ]);
  const paths = (kind: keyof PathLimits, from: ClaudeFile[]): string[] =>
    from.flatMap(({ convertedSandbox }) => convertedSandbox.paths[kind]);
  const hidesFiles = managedSays(files, ({ sandbox }) => sandbox.filesystem.denyRead.length);
  return {
    bypassDisabledBy: fileWith((settings) =>
      [settings, settings.permissions].some(
        (one) => one.disableBypassPermissionsMode === 'disable',
      ),
    ),
    outsideDisabledBy: fileWith(({ sandbox }) => sandbox.allowUnsandboxedCommands === false),
    sandboxRequiredBy:
      managed.findLast(({ settings }) => settings.sandbox.enabled)?.file ??
      fileWith(({ sandbox }) => sandbox.enabled && sandbox.failIfUnavailable),
    sandboxLimitedBy: fileWith(
      ({ sandbox: { enabled, filesystem, network } }) =>
        enabled ?? [filesystem.denyRead, filesystem.denyWrite, network.deniedDomains].flat().length,
    ),
    strictDomains:
      isManagedOnly || fileWith(({ sandbox }) => sandbox.network.strictAllowlist) !== undefined,
    onlyDomains: isManagedOnly ? managedDomains : undefined,
    paths: {
      denyRead: paths('denyRead', files),
      denyWrite: paths('denyWrite', files),
      allowRead: paths('allowRead', hidesFiles ? managed : granted),
    },
  };
}

/** The files whose hooks run. A repository cannot turn off the user's, nor the user the organisation's. */
export function withHooksOn(files: ClaudeFile[]): ClaudeFile[] {
  const isManagedOnly = managedSays(files, (settings) => settings.allowManagedHooksOnly);
  const say = { repository: ['user', 'repository'], user: ['user'], organisation: [] };
  return files.filter(({ owner }) => {
    const deciders: string[] = [...say[owner], 'organisation'];
    const last = files.findLast(
      (one) => deciders.includes(one.owner) && one.settings.disableAllHooks !== undefined,
    );
    return !last?.settings.disableAllHooks && (!isManagedOnly || owner === 'organisation');
  });
}

function bypassDisabler({ bypassDisabledBy, sandboxRequiredBy }: Restrictions): string | undefined {
  return bypassDisabledBy ?? sandboxRequiredBy;
}

/** For a mode that got into a team's files by another way than a command. */
export function allowedMode(mode: Mode, restrictions: Restrictions): Mode {
  return mode === 'bypassPermissions' && bypassDisabler(restrictions) ? 'acceptEdits' : mode;
}

export function requireAllowedMode(mode: Mode | undefined, restrictions: Restrictions): void {
  if (mode === undefined || allowedMode(mode, restrictions) === mode) return;
  const why = restrictions.bypassDisabledBy
    ? 'has disableBypassPermissionsMode'
    : 'requires the sandbox';
  throw new KumikiError(
    'refused',
    `The mode bypassPermissions is turned off, as ${bypassDisabler(restrictions)} ${why}: choose another mode.`,
  );
}
