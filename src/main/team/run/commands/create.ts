import { realpath } from 'node:fs/promises';
import { BUILTIN } from '../../../../shared/agent/engines';
import { KumikiError } from '../../../../shared/errors';
import { behindWarning, plural } from '../../../../shared/format';
import { branchPrefix, LEAD, teamBranch } from '../../../../shared/names';
import { FORMAT_VERSION, type OptionChanges, type TeamConfig } from '../../../../shared/team';
import { projectFolder } from '../../../project/folder';
import { keptNotes } from '../../../project/remembered';
import { uncommitted, unmergedAmong } from '../../../git/worktree/checkout';
import { identityFor } from '../../../git/commit/commit-all';
import { holdsFolder } from '../../../git/read/tree';
import { listLeftovers } from '../../../git/commit/leftover-kinds';
import { findLeftovers } from '../../../git/commit/leftovers';
import { canonical } from '../../../git/paths';
import {
  branchRef,
  currentBranch,
  listBranches,
  moveRef,
  resolveCommit,
  resolveNamed,
} from '../../../git/refs';
import { openAndRecover } from '../../../git/open';
import type { Repository } from '../../../git/repository';
import { snapshotWithout, STARTING_CHANGES } from '../../../git/commit/snapshot';
import { behindUpstream } from '../../../git/read/upstream';
import { isInside, namesIn } from '../../../store/files';
import type { Home } from '../../../store/home';
import type { TeamStore } from '../../../store/team-store';
import { optionsFor } from './options';
import { judgeEngines } from '../../member/engine-choice';
import { newMember } from '../../roster';

export interface TeamSpec {
  name: string;
  repo: string;
  base?: string;
  includeChanges?: boolean;
  options: OptionChanges;
  lead: boolean;
  goal?: string;
  /** Further fields of its config. */
  extra?: Partial<TeamConfig>;
}

/** Makes a team's files and its branch, or neither. */
export async function createTeam(
  place: { home: Home; claudeHome: string },
  { name, goal, extra, ...team }: TeamSpec,
): Promise<{ store: TeamStore; warnings: string[] }> {
  const { home } = place;
  const repo = await openAndRecover(team.repo);
  const taken = await home.findTeam(name);
  if (taken) {
    throw new KumikiError(
      'taken',
      `A team named "${taken}" already exists: choose another name, or resume it.`,
    );
  }
  await requireRoom(repo, name, home.worktreesDir(name));

  const { base, baseCommit, warnings } = await findBase(repo, team);
  const folder = await projectFolder(repo.root, team.repo);
  if (folder && !(await holdsFolder(repo.root, baseCommit, folder))) {
    throw new KumikiError(
      'refused',
      `${base} has no folder ${folder}, so the team would not see it: commit it, include your changes (--include-changes), or start in ${repo.root}.`,
    );
  }
  const settings = await home.readSettings();
  // The demo's model is scripted, whatever the user's usual engine.
  const options = optionsFor(settings, {
    ...team.options,
    ...(extra?.demo && { engine: BUILTIN }),
  });
  judgeEngines({ members: [], options }, settings);
  const branch = teamBranch(name);
  const store = await home.createTeam({
    formatVersion: FORMAT_VERSION,
    name,
    createdAt: Date.now(),
    repo: repo.root,
    folder,
    base,
    baseCommit,
    branch,
    options,
    allow: [],
    formerMembers: [],
    members: team.lead ? [{ ...newMember(home, { name, options }, LEAD), prompt: goal ?? '' }] : [],
    goal,
    ...extra,
  });
  try {
    const notes = await keptNotes(home, repo.root).read();
    if (notes) await store.notes.replace(notes);
    if (!(await moveRef(repo.root, branchRef(branch), baseCommit, null))) {
      throw new KumikiError('taken', `The branch ${branch} already exists: choose another name.`);
    }
  } catch (error) {
    await home.removeTeam(name);
    throw error;
  }
  return { store, warnings };
}

async function requireRoom(repo: Repository, name: string, worktrees: string): Promise<void> {
  if (isInside(await canonical(worktrees), await realpath(repo.root))) {
    throw new KumikiError(
      'refused',
      `Kumiki's home is inside ${repo.root}, so worktrees would be too: set KUMIKI_HOME to a folder outside it.`,
    );
  }
  const prefix = branchPrefix(name).toLowerCase();
  const clash = (await listBranches(repo.root)).find((branch) => {
    const other = `${branch.name.toLowerCase()}/`;
    return other.startsWith(prefix) || prefix.startsWith(other);
  });
  if (clash) {
    const advice = clash.name.includes('/')
      ? "this team's: choose another name, or rename that branch"
      : "every team's: rename that branch";
    throw new KumikiError('taken', `The branch ${clash.name} is in the way of ${advice}.`);
  }
  if ((await namesIn(worktrees)).length > 0) {
    throw new KumikiError(
      'taken',
      `${worktrees} holds the worktrees of an earlier team: choose another name, or remove them.`,
    );
  }
}

async function findBase(
  { root }: Repository,
  team: Pick<TeamSpec, 'base' | 'includeChanges'>,
): Promise<{ base: string; baseCommit: string; warnings: string[] }> {
  const [commit, head, branch, changes] = await Promise.all([
    team.base === undefined ? resolveCommit(root, 'HEAD') : resolveNamed(root, team.base),
    resolveCommit(root, 'HEAD'),
    currentBranch(root),
    uncommitted(root),
  ]);
  if (!commit) {
    throw new KumikiError(
      'not_found',
      `${root} has no branch or commit ${JSON.stringify(team.base)}: check the base.`,
    );
  }
  const base = team.base && team.base !== 'HEAD' ? team.base : (branch ?? commit);
  const behind = (await behindUpstream(root)).find((one) => one.branch === base);
  const warnings = behind ? [behindWarning(behind)] : [];
  if (changes.length === 0) return { base, baseCommit: commit, warnings };
  if (!team.includeChanges) {
    const count = plural(changes.length, 'uncommitted change');
    const warning = `The team will not see ${count} in your checkout. Commit such changes, or have a new team include them (--include-changes).`;
    return { base, baseCommit: commit, warnings: [...warnings, warning] };
  }
  const unmerged = unmergedAmong(changes);
  if (unmerged.length > 0) {
    throw new KumikiError(
      'refused',
      `Your checkout has unresolved conflicts in ${unmerged.join(', ')}, and the team would start from them: resolve and "git add" them, or leave out the changes.`,
    );
  }
  if (commit !== head) {
    throw new KumikiError(
      'refused',
      `Your uncommitted changes are not on ${base}: leave out the base, or the changes.`,
    );
  }
  const leftovers = await findLeftovers(root, ['HEAD']);
  if (leftovers.length > 0) {
    warnings.push(
      `Left out of the changes that the team starts from: ${listLeftovers(leftovers)}. Commit what belongs in the repository; ignore the rest, and name in .worktreeinclude what teammates need.`,
    );
  }
  const baseCommit = await snapshotWithout(
    root,
    leftovers,
    STARTING_CHANGES,
    await identityFor(root),
  );
  return { base, baseCommit, warnings };
}
