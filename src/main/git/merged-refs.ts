/** Refs that keep a team's commits once they are merged in another form, and on no branch any more. */
import { fileKey } from '../../shared/names';
import { branchRef, readRefs, resolveCommit, setRef, updateRefs } from './refs';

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
const tryUpdate = (cwd: string, lines: string[], reason: string): Promise<boolean> =>
  updateRefs(cwd, lines, { reason, ok: [128] });

async function refsIn(cwd: string, folder: string): Promise<{ name: string; commit: string }[]> {
  const refs = await readRefs(cwd, [`${folder}/`]);
  return refs.map(({ ref, id }) => ({ name: ref.slice(folder.length + 1), commit: id }));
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
  return tryUpdate(repo, lines, 'go on from the base');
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
  return tryUpdate(repo, lines, 'the merge was undone');
}

export function removeBranches(
  { repo, name }: Team,
  branches: { name: string; commit: string }[],
): Promise<boolean> {
  const lines = branches.flatMap((one) => [
    `update ${removedRef(name, one.name)} ${one.commit}`,
    `delete ${branchRef(one.name)} ${one.commit}`,
  ]);
  return tryUpdate(repo, lines, 'clean up');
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
    if (await tryUpdate(repo, lines, 'restore')) restored.push(one.name);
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
  const lines = (await readRefs(repo, [`${folderOf(name)}/`])).map(({ ref }) => `delete ${ref}`);
  await tryUpdate(repo, lines, 'delete');
}
