/** Refs that keep a team's commits once they are merged in another form, and on no branch any more. */
import { fileKey } from '../../shared/names';
import { branchRef, resolveCommit, setRef } from './refs';
import { git, gitLines } from './run';

export const MERGED_REFS = 'refs/kumiki/merged';

const folderOf = (team: string): string => `${MERGED_REFS}/${fileKey(team)}`;
const removedRef = (team: string, branch: string): string => `${folderOf(team)}/removed/${branch}`;

/** The team branch went `from` its own commits `to` one that holds the commit `base` of the user's. */
export interface BaseMove {
  from: string;
  to: string;
  base: string;
}

const moveRefOf = (team: string, { to, base }: BaseMove): string =>
  `${folderOf(team)}/moved/${to}/${base}`;

/** All of them or none. False if a ref was not where a line expects it. */
async function updateRefs(cwd: string, lines: string[], reason: string): Promise<boolean> {
  if (lines.length === 0) return true;
  const input = lines.map((line) => `${line}\n`).join('');
  const args = ['update-ref', '-m', `kumiki: ${reason}`, '--stdin'];
  return (await git(cwd, args, { input, ok: [128] })).exitCode === 0;
}

async function refsIn(cwd: string, folder: string): Promise<{ name: string; commit: string }[]> {
  const lines = await gitLines(cwd, [
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    `${folder}/`,
  ]);
  return lines.map((line) => {
    const [commit = '', ref = ''] = line.split(' ');
    return { name: ref.slice(folder.length + 1), commit };
  });
}

interface Team {
  repo: string;
  name: string;
  branch: string;
}

export function moveToBase({ repo, name, branch }: Team, move: BaseMove): Promise<boolean> {
  const lines = [
    `update ${moveRefOf(name, move)} ${move.from}`,
    `update ${branchRef(branch)} ${move.to} ${move.from}`,
  ];
  return updateRefs(repo, lines, 'go on from the base');
}

/** The move that led to `tip`, if one did. */
export async function moveTo({ repo, name }: Team, tip: string): Promise<BaseMove | undefined> {
  const [ref] = await refsIn(repo, `${folderOf(name)}/moved/${tip}`);
  return ref && { from: ref.commit, to: tip, base: ref.name };
}

export function moveBack({ repo, name, branch }: Team, move: BaseMove): Promise<boolean> {
  const lines = [
    `update ${branchRef(branch)} ${move.from} ${move.to}`,
    `delete ${moveRefOf(name, move)}`,
  ];
  return updateRefs(repo, lines, 'the merge was undone');
}

export function removeBranches(
  { repo, name }: Team,
  branches: { name: string; commit: string }[],
): Promise<boolean> {
  const lines = branches.flatMap((one) => [
    `update ${removedRef(name, one.name)} ${one.commit}`,
    `delete ${branchRef(one.name)} ${one.commit}`,
  ]);
  return updateRefs(repo, lines, 'clean up');
}

/** Brings back those that were removed, or `only` that one. One that was made again stays as it is. */
export async function restoreBranches({ repo, name }: Team, only?: string): Promise<string[]> {
  const restored: string[] = [];
  for (const one of await refsIn(repo, `${folderOf(name)}/removed`)) {
    if (one.name !== (only ?? one.name)) continue;
    const lines = [
      `create ${branchRef(one.name)} ${one.commit}`,
      `delete ${removedRef(name, one.name)}`,
    ];
    if (await updateRefs(repo, lines, 'restore')) restored.push(one.name);
  }
  return restored;
}

/** Where the team branch is, or was when clean-up took it. */
export async function teamTip({ repo, name, branch }: Team): Promise<string | undefined> {
  return (
    (await resolveCommit(repo, branchRef(branch))) ?? resolveCommit(repo, removedRef(name, branch))
  );
}

/** Keeps a commit from `git gc` for as long as the team exists. */
export function keepMerged({ repo, name }: Team, commit: string): Promise<void> {
  return setRef(repo, `${folderOf(name)}/kept/${commit}`, commit);
}

export async function forgetMerged({ repo, name }: Team): Promise<void> {
  const refs = await refsIn(repo, folderOf(name));
  await updateRefs(
    repo,
    refs.map((one) => `delete ${folderOf(name)}/${one.name}`),
    'delete',
  );
}
