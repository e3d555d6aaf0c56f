import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { TeamConfig } from '../../shared/team';
import type { InspectionPolicy } from '../git/inspect/inspect';
import { canonical } from '../git/paths';
import { unlessMissing } from '../store/errors';
import { isInside } from '../store/files';
import type { Home } from '../store/home';
import { mapLimited } from '../lib/concurrency';

/** A team, as far as its worktrees go. Every path is canonical. */
export interface TeamWorktrees {
  name: string;
  /** Absent if it cannot be read. */
  config?: TeamConfig;
  /** Its lease is held. */
  running: boolean;
  /** The user's checkout that it works for. */
  checkout?: string;
  /** Where its worktrees are. */
  folder: string;
  members: { name: string; path: string; live: boolean }[];
}

export const tryItPath = (folder: string): string => join(folder, '.try-it');

export async function readTeamWorktrees(home: Home): Promise<TeamWorktrees[]> {
  return mapLimited(await home.teamNames(), async (name) => {
    const store = home.team(name);
    const running = (await store.lease.holder()) !== undefined;
    const config = await store.config.read().catch(() => undefined);
    const everyone = [...(config?.members ?? []), ...(config?.formerMembers ?? [])];
    const members = everyone.map(async (member) => ({
      name: member.name,
      path: await canonical(member.cwd),
      live: running && config?.members.includes(member) === true,
    }));
    return {
      name,
      config,
      running,
      checkout: config && (await unlessMissing(realpath(config.repo))),
      folder: await canonical(home.worktreesDir(name)),
      members: await Promise.all(members),
    };
  });
}

/** The team that a worktree was made for. */
export function teamAt(teams: TeamWorktrees[], path: string): TeamWorktrees | undefined {
  return teams.find(
    ({ folder, members }) => isInside(path, folder) || members.some((one) => one.path === path),
  );
}

/** Keeps what teams need. It looks again at each objection, as a run may have started meanwhile. */
export function policyOf(home: Home, teams: TeamWorktrees[]): Required<InspectionPolicy> {
  return {
    keepBranch: (name) => teams.some(({ config }) => config?.base === name),
    objection: async (path) => objectionTo(await readTeamWorktrees(home), path),
  };
}

export function objectionTo(teams: TeamWorktrees[], path: string): string | undefined {
  for (const { name, config, running, checkout, folder, members } of teams) {
    if (!running) continue;
    const member = members.find((one) => one.live && one.path === path);
    if (member) {
      return `${member.name} of the team "${name}" is at work in it: shut that teammate down, or stop the team.`;
    }
    if (checkout === path || (!config && isInside(path, folder))) {
      return `The team "${name}" is running in it: stop the team first.`;
    }
  }
  return undefined;
}
