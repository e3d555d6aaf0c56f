import type { Commands } from '../../shared/project/commands';
import type { Remembered } from '../../shared/project/remembered';
import { grantsIn, mergeGrants, type SandboxGrants } from '../../shared/project/sandbox';
import type { Settings } from '../../shared/project/settings';
import type { TeamOptions } from '../../shared/team';
import type { Project } from './settings';

/** Everything outside a team's own options that says what runs, and what the sandbox allows. */
export interface Sources {
  settings: Settings;
  project: Project;
  remembered: Remembered;
}

/** What the repository's settings name, whether or not they are trusted yet. */
export function configuredCommands(project: Project): Commands {
  const of = (kind: keyof Commands): string | undefined =>
    project.trust.items.find((item) => item.kind === kind)?.text ?? project[kind];
  return { setup: of('setup'), check: of('check') };
}

export function grantsInEffect(
  { settings, project, remembered }: Sources,
  options?: Pick<TeamOptions, 'grants'>,
): SandboxGrants {
  return mergeGrants(
    grantsIn(settings.sandbox),
    { domains: settings.allowedDomains },
    project.sandbox.grants,
    remembered.grants,
    options?.grants,
  );
}
