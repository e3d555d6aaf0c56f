import { execa } from 'execa';
import { KumikiError } from '../../../shared/errors';
import { checkoutsOf } from '../worktree/admin';
import { branchRef, mergeBase, moveRef, resolveCommit } from '../refs';
import { git, gitEnvironment, gitLines, gitText } from '../run';
import type { Repository } from '../repository';
import { commitPassed } from './commit';
import type { MergePlan } from './plan';
import { passPreCommit, type HookWorktree } from './pre-commit';

interface PullRequest {
  title: string;
  body: string;
  /** For a branch whose commits ran no hooks, as a team's do not. */
  hookWorktree?: HookWorktree;
  signal?: AbortSignal;
}

/** Pushes the branch, never by force, and gives the address of its pull request. */
export async function openPullRequest(
  repo: Repository,
  plan: MergePlan,
  { title, body, hookWorktree, signal }: PullRequest,
): Promise<string> {
  const { root } = repo;
  const { branch, into, tip } = plan;
  if ((await resolveCommit(root, branchRef(branch))) !== tip) {
    throw new KumikiError('invalid', `${branch} is not a local branch: make one to push.`);
  }
  const { remote, forkOwner } = await destinationOf(root, branch, into);
  // Asked first, so that nothing is pushed if gh is missing or not signed in.
  const query = ['pr', 'list', `--head=${branch}`, `--base=${into}`, '--json=url', '--jq=.[].url'];
  const open = await gh(root, query, { signal });
  const passed = hookWorktree ? await passHook(repo, plan, hookWorktree, signal) : tip;
  await git(root, ['push', '--', remote, `${passed}:${branchRef(branch)}`], {
    hooks: true,
    signal,
  });

  const head = forkOwner ? `${forkOwner}:${branch}` : branch;
  const create = ['pr', 'create', `--head=${head}`, `--base=${into}`, `--title=${title}`];
  const said = open || (await gh(root, [...create, '--body-file=-'], { input: body, signal }));
  return said.split('\n').at(-1) ?? '';
}

/** Shows `pre-commit` all that the branch brings. What it rewrites becomes a commit on the branch. */
async function passHook(
  repo: Repository,
  { branch, base, tip }: MergePlan,
  hookWorktree: HookWorktree,
  signal?: AbortSignal,
): Promise<string> {
  const cwd = repo.root;
  const [fork = base, own] = await Promise.all([
    mergeBase(cwd, base, tip),
    gitText(cwd, ['rev-parse', `${tip}^{tree}`]),
  ]);
  const tree = await passPreCommit(repo, { cwd, tree: own, base: fork }, hookWorktree);
  if (tree === own) return tip;

  const [holder] = await checkoutsOf(repo, branch);
  if (holder) {
    throw new KumikiError(
      'refused',
      `Your pre-commit hook changes files of ${branch}, which is checked out in ${holder.path}: switch away from it there.`,
    );
  }
  const message = 'Apply the changes of the pre-commit hook';
  const commit = await commitPassed({ cwd, tree, base: tip, message, signal });
  if (await moveRef(cwd, branchRef(branch), commit, tip, 'kumiki: pre-commit')) return commit;
  throw new KumikiError('refused', `${branch} moved just now, so nothing was pushed.`);
}

/** The remote of `into`, unless the user pushes elsewhere: that is then their fork of it. */
async function destinationOf(
  cwd: string,
  branch: string,
  into: string,
): Promise<{ remote: string; forkOwner?: string }> {
  const remotes = await gitLines(cwd, ['remote']);
  const firstSet = async (...keys: string[]): Promise<string | undefined> => {
    const names = keys.map((key) => gitText(cwd, ['config', '--get', key], { ok: [1] }));
    return (await Promise.all(names)).find((name) => remotes.includes(name));
  };
  const usual = remotes.includes('origin') ? 'origin' : remotes[0];
  const upstream = (await firstSet(`branch.${into}.remote`)) ?? usual;
  if (!upstream) {
    throw new KumikiError(
      'refused',
      'This repository has no remote: add one with "git remote add".',
    );
  }
  const remote = await firstSet(
    `branch.${branch}.pushRemote`,
    `branch.${into}.pushRemote`,
    'remote.pushDefault',
  );
  if (!remote || remote === upstream) return { remote: upstream };
  const url = await gitText(cwd, ['remote', 'get-url', '--push', '--', remote]);
  return { remote, forkOwner: url.split(/[/:]/).filter(Boolean).at(-2) };
}

async function gh(
  cwd: string,
  args: string[],
  { input = '', signal }: { input?: string; signal?: AbortSignal },
): Promise<string> {
  const result = await execa('gh', args, {
    cwd,
    env: { ...gitEnvironment(), GH_PROMPT_DISABLED: '1' },
    extendEnv: false,
    input,
    cancelSignal: signal,
    reject: false,
  });
  signal?.throwIfAborted();
  if (result.code === 'ENOENT') {
    throw new KumikiError(
      'refused',
      'A pull request needs the GitHub CLI: install gh, then run "gh auth login".',
    );
  }
  if (result.failed) throw new KumikiError('git', `gh failed: ${result.stderr.trim()}`);
  return result.stdout.trim();
}
