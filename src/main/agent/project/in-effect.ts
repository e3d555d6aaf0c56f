import type { Remembered } from '../../../shared/remembered';
import { grantsIn, mergeGrants, type SandboxGrants } from '../../../shared/sandbox';
import type { Settings } from '../../../shared/settings';
import type { TeamOptions } from '../../../shared/team';
import type { Project } from './settings';

/** Everything outside a team's own options that says what runs, and what the sandbox allows. */
export interface Sources {
  settings: Settings;
  project: Project;
  remembered: Remembered;
}

export interface Commands {
  setup?: string;
  check?: string;
}

/** The team's own win over the repository's, and an empty one means none. */
export function commandsInEffect(project: Commands, options: Commands = {}): Commands {
  const of = (kind: keyof Commands): string | undefined =>
    (options[kind] ?? project[kind])?.trim() || undefined;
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
