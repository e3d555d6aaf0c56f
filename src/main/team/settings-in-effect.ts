import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Commands, commandsInEffect } from '../../shared/project/commands';
import type { Remembered } from '../../shared/project/remembered';
import type { SandboxGrants } from '../../shared/project/sandbox';
import type { Settings } from '../../shared/project/settings';
import { pathMatcher } from '../project/rules/paths';
import type { Rules } from '../project/rules/rules';
import { grantsInEffect, type Sources } from '../project/in-effect';
import { LiveSources, type readSources } from '../project/live-sources';
import { updateRemembered } from '../project/remembered';
import type { Project } from '../project/settings';
import type { LiveConfig } from './live-config';

/** The user's, the repository's and the team's settings, as they count for one run. */
export class SettingsInEffect extends LiveSources {
  /** As the run found them. Only `current` and what the getters give follow the files. */
  readonly settings: Settings;
  readonly project: Project;

  constructor(
    private readonly place: Parameters<typeof readSources>[0],
    sources: Sources,
    private readonly config: LiveConfig,
  ) {
    super(place, sources);
    this.settings = sources.settings;
    this.project = sources.project;
  }

  /** For every team of this repository, and for this one at once. */
  async remember(change: (kept: Remembered) => Remembered): Promise<void> {
    await updateRemembered(this.place.home, this.place.repo, change);
    await this.refresh();
  }

  get commands(): Commands {
    return commandsInEffect(this.current.project, this.config.current.options);
  }

  /** Changes with all that setup and the check depend on, but the code. */
  get commandsKey(): string {
    // A domain is granted while a command waits for it, and that command goes on.
    return JSON.stringify([this.commands, { ...this.grants, domains: undefined }, this.copied]);
  }

  get grants(): SandboxGrants {
    return grantsInEffect(this.current, this.config.current.options);
  }

  /** The checkout's ignored files that its worktrees get, beside those of `.worktreeinclude`. */
  get copied(): string[] {
    return copiedInEffect(this.current, this.place.repo, this.config.current);
  }
}

/** The checkout's ignored files that the user chose to copy into a team's worktrees. */
export function copiedInEffect(
  { project, remembered }: Pick<Sources, 'project' | 'remembered'>,
  checkout: string,
  team?: { copied?: string[] },
): string[] {
  const chosen = new Set([...(remembered.copied ?? []), ...(team?.copied ?? [])]);
  return readableAmong([...chosen], project.rules, checkout);
}

/**
 * Those that no Read rule denies. The check runs a teammate's code and its output goes to a model,
 * so a denied file is kept from the check as well.
 */
export function readableAmong(files: string[], rules: Rules, checkout: string): string[] {
  const roots = { worktree: checkout, repo: checkout, userHome: homedir() };
  const ruleFor = pathMatcher(rules, 'deny', 'read', roots);
  return files.filter((path) => ruleFor(join(checkout, path)) === undefined);
}
