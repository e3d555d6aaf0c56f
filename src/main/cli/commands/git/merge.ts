import { type Command, Option } from '@commander-js/extra-typings';
import { shortRef, splitMessage } from '../../../../shared/git/commit';
import type { MergePreview } from '../../../../shared/contract/git/merge';
import { failedWith, KumikiError } from '../../../../shared/errors';
import type { CheckResult } from '../../../../shared/task';
import type { Cli } from '../../cli';
import { stoppable } from '../../signals';
import { repoOption } from '../../options';
import {
  conflictMessage,
  hindranceTo,
  nextCommand,
  showPreview,
  showMergeResult,
  type MergeArguments,
} from '../../show/merge';
import { showItems } from '../../show/worktrees';
import { lines, printable } from '../../text';
import { withTrust } from '../../trust';
import { showOutput } from './worktree';

export function mergeCommand(program: Command, cli: Cli): void {
  const ways = ['dryRun', 'continue', 'resolve', 'pr'];
  program
    .command('merge')
    .description('merge a branch into one of yours, keeping your uncommitted work')
    .argument('[branch]', 'the branch to merge')
    .option('--into <base>', 'your branch (default: the one checked out)')
    .addOption(repoOption)
    .option('--squash', 'as one commit, without its history')
    .addOption(
      new Option(
        '--rebase',
        'as its own commits in a line, one a task, with your identity and signing',
      ).conflicts(['squash', 'message', 'pr']),
    )
    .option('-m, --message <text>', "the commit's message (default: drawn from the tasks)")
    .option('--check', 'first run the check on the merged tree, and stop if it fails')
    .option(
      '--trust',
      "trust the repository's commands for --check, and the team's changes to git hooks",
    )
    .option('--dry-run', 'show what would happen, and change nothing')
    .addOption(
      new Option(
        '--resolve',
        'make a scratch worktree, to resolve the conflicts by hand',
      ).conflicts(['dryRun', 'continue']),
    )
    .option('--continue', 'merge what you resolved there')
    .addOption(
      new Option('--pr', 'push the branch and open a pull request instead').conflicts([
        'dryRun',
        'continue',
        'resolve',
      ]),
    )
    .addOption(new Option('--undo', 'undo the last merge').conflicts(ways))
    .action(async (branch, options, command) => {
      if (options.undo) {
        if (branch !== undefined) command.error('error: --undo takes no branch');
        return undo(cli, options.repo, options.into);
      }
      if (branch === undefined) return command.error("error: missing required argument 'branch'");
      const request = { ...options, branch, byHand: options.continue };
      if (options.dryRun) return dryRun(cli, request);
      if (options.resolve) return resolveByHand(cli, request);
      return options.pr ? publish(cli, request) : merge(cli, request);
    });
}

async function merge(cli: Cli, request: MergeArguments): Promise<void> {
  const seen = request.check && (await checkFirst(cli, request));
  const result = await withHookChanges(cli, request, (hookChanges) =>
    cli.call(request.byHand ? 'merge.finish' : 'merge.apply', {
      ...request,
      ...(seen && { tip: seen.tip, tree: seen.tree }),
      hookChanges,
    }),
  );
  for (const warning of result.warnings) cli.warn(warning);
  cli.print(result, (shown) => printable(showMergeResult(request, shown)));
  if (result.commit === null) cli.fail(conflictMessage(request, result));
}

/** Shows what the team changed in the git hooks, and goes on with `--trust` or the user's yes. */
async function withHookChanges<Result>(
  cli: Cli,
  request: MergeArguments,
  act: (hookChanges?: string[]) => Promise<Result>,
): Promise<Result> {
  try {
    return await act();
  } catch (error) {
    if (!failedWith(error, 'untrusted')) throw error;
    const { hookChanges, files } = await cli.call('merge.preview', request);
    for (const { path, patch = '' } of files.filter((file) => hookChanges.includes(file.path))) {
      process.stderr.write(`${printable(`${path}\n${patch}`)}\n`);
    }
    const question = 'Let your git hooks and filters run these changes, outside the sandbox?';
    if (!request.trust && !(await cli.confirm(question))) throw error;
    return act(hookChanges);
  }
}

/** The answer is what was checked. A merge that has conflicts is left to report them. */
async function checkFirst(cli: Cli, request: MergeArguments): Promise<MergePreview> {
  const preview = await cli.call('merge.preview', request);
  const result = await runCheck(cli, request, preview);
  if (result?.passed === false) {
    const what = result.step ? 'Setup failed before the check' : 'The check failed';
    throw new KumikiError('refused', `${what}, so nothing was changed.`);
  }
  return preview;
}

async function runCheck(
  cli: Cli,
  request: MergeArguments,
  { conflicts, upToDate, checkout }: MergePreview,
): Promise<CheckResult | null> {
  if (conflicts.length > 0 || upToDate) return null;
  const job = await showOutput(cli);
  return withTrust(cli, { repo: checkout, trust: request.trust }, async () => {
    const result = await stoppable(cli, () => cli.call('merge.check', { ...request, job }));
    if (result) return result;
    const { untrustedCheck } = await cli.call('merge.preview', request);
    if (untrustedCheck !== undefined) {
      throw new KumikiError(
        'untrusted',
        `The check is not trusted, so nothing was changed: pass --trust to run "${untrustedCheck}".`,
      );
    }
    cli.warn('There is no check to run: neither the team nor .kumiki.json has one.');
    return null;
  });
}

/** It fails where the merge itself would. */
async function dryRun(cli: Cli, request: MergeArguments): Promise<void> {
  const preview = await cli.call('merge.preview', request);
  const { branch, into, byHand } = preview;
  if (request.byHand && !byHand) {
    throw new KumikiError(
      'not_found',
      `No merge of ${branch} into ${into} is being resolved by hand.`,
    );
  }
  const checkResult = request.check ? await runCheck(cli, request, preview) : null;
  cli.print({ commit: null, ...preview, checkResult }, showPreview);
  const hindrance = hindranceTo(request, preview);
  if (hindrance) cli.fail(hindrance);
  else if (checkResult?.passed === false) cli.fail('The check fails on the merged tree.');
}

async function undo(cli: Cli, repo: string, into?: string): Promise<void> {
  const undone = await cli.call('merge.undo', { repo, into });
  cli.print(
    { commit: undone.before, conflicts: [], ...undone },
    ({ branch, into, commit, restored }) =>
      `Undid the merge of ${branch}: ${into} is back at ${shortRef(commit)}.${restored ? ` The work is on ${restored}.` : ''}`,
  );
}

async function resolveByHand(cli: Cli, request: MergeArguments): Promise<void> {
  const resolution = await cli.call('merge.resolve', request);
  for (const problem of resolution.problems) cli.warn(problem);
  cli.print(resolution, ({ path, conflicts }) =>
    lines(
      conflicts.length > 0
        ? `Resolve these in ${path}:\n${showItems(conflicts)}`
        : `No conflict is left in ${path}.`,
      `Then run: ${printable(nextCommand(request, '--continue'))}`,
    ),
  );
}

async function publish(cli: Cli, request: MergeArguments): Promise<void> {
  if (request.squash) {
    cli.warn('--squash does nothing here: choose it when you merge the pull request.');
  }
  const seen = request.check ? await checkFirst(cli, request) : undefined;
  if (seen && seen.conflicts.length > 0) {
    throw new KumikiError(
      'refused',
      `${seen.branch} conflicts with ${seen.into}, so there is no result to check: leave out --check to push it as it is.`,
    );
  }
  const { title, body } = splitMessage(request.message ?? '');
  const text = { title: title || undefined, body: body || undefined };
  const opened = await withHookChanges(cli, request, (hookChanges) =>
    cli.call('merge.publish', { ...request, ...text, tip: seen?.tip, hookChanges }),
  );
  cli.print(opened, ({ url }) => url);
}
