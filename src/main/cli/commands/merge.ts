import { type Command, Option } from '@commander-js/extra-typings';
import type { MergeResult } from '../../../shared/contract/merge';
import { KumikiError } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import type { Cli } from '../cli';
import { repoOption } from '../options';
import { showPreview } from '../show/merge';
import { showItems } from '../show/worktrees';
import { commandLine, lines, printable } from '../text';
import { showOutput } from './worktree';

interface Request {
  repo: string;
  branch: string;
  into?: string;
}

const WAYS = ['dryRun', 'undo', 'resolve', 'continue', 'pr'];
const way = <Flag extends string>(flag: Flag, description: string): Option<Flag> => {
  const option = new Option(flag, description);
  return option.conflicts(WAYS.filter((name) => name !== option.attributeName()));
};

export function mergeCommand(program: Command, cli: Cli): void {
  program
    .command('merge')
    .description('merge a branch into one of yours, keeping your uncommitted work')
    .argument('[branch]', 'the branch to merge')
    .option('--into <base>', 'your branch (default: the one checked out)')
    .addOption(repoOption)
    .option('--squash', 'as one commit, without its history')
    .option('-m, --message <text>', "the commit's message (default: drawn from the tasks)")
    .option('--check', 'first run the check on the merged tree, and stop if it fails')
    .addOption(way('--dry-run', 'show what would happen, and change nothing'))
    .addOption(way('--undo', 'undo the last merge'))
    .addOption(way('--resolve', 'make a scratch worktree, to resolve the conflicts by hand'))
    .addOption(way('--continue', 'merge what you resolved there'))
    .addOption(way('--pr', 'push the branch and open a pull request instead'))
    .action(async (branch, options, command) => {
      const { repo, into, squash, message, check } = options;
      if (options.undo) {
        if (branch !== undefined) command.error('error: --undo takes no branch');
        return undo(cli, repo, into);
      }
      if (branch === undefined) return command.error("error: missing required argument 'branch'");
      const request = { repo, branch, into };
      if (options.dryRun) return dryRun(cli, request, check);
      if (options.resolve) return resolveByHand(cli, request);
      if (options.continue) return finish(cli, request, { squash, message });

      const preview = check && (await cli.call('merge.preview', request));
      if (preview?.conflicts.length === 0 && (await runCheck(cli, request))?.passed === false) {
        throw new KumikiError('refused', 'The check failed, so nothing was changed.');
      }
      if (options.pr) return publish(cli, request, message);
      const choice = { squash, message, tip: preview?.tip };
      report(cli, request, await cli.call('merge.apply', { ...request, ...choice }));
    });
}

async function finish(
  cli: Cli,
  request: Request,
  choice: { squash?: boolean; message?: string },
): Promise<void> {
  report(cli, request, await cli.call('merge.finish', { ...request, ...choice }));
}

async function runCheck(cli: Cli, request: Request): Promise<{ passed: boolean } | null> {
  const result = await cli.call('merge.check', { ...request, job: await showOutput(cli) });
  if (!result)
    cli.warn('There is no check to run: neither the team nor a trusted .kumiki.json has one.');
  return result;
}

function conflictMessage({ repo, branch }: Request, into: string, conflicts: string[]): string {
  return lines(
    `${branch} conflicts with ${into} in ${plural(conflicts.length, 'file')}, so nothing was changed:`,
    showItems(conflicts),
    `To resolve it by hand: ${commandLine('merge', branch, '--into', into, '--resolve', '--repo', repo)}`,
  );
}

function report(cli: Cli, request: Request, result: MergeResult): void {
  const { repo, branch } = request;
  for (const warning of result.warnings) cli.warn(warning);
  cli.print(result, ({ commit, into, upToDate }) => {
    if (commit === null) return '';
    if (upToDate) return `${into} already has all of ${printable(branch)}.`;
    return printable(
      lines(
        `Merged ${branch} into ${into} as ${commit.slice(0, 8)}.`,
        `To undo: ${commandLine('merge', '--undo', '--repo', repo)}`,
        `To clean up: ${commandLine('worktree', 'list', '--repo', repo)}`,
      ),
    );
  });
  if (result.commit === null) cli.fail(conflictMessage(request, result.into, result.conflicts));
}

/** It fails where the merge itself would. */
async function dryRun(cli: Cli, request: Request, withCheck = false): Promise<void> {
  const preview = await cli.call('merge.preview', request);
  const { into, conflicts, inTheWay, obstacle } = preview;
  const checkResult = withCheck && conflicts.length === 0 ? await runCheck(cli, request) : null;
  cli.print({ commit: null, ...preview, checkResult }, showPreview);
  if (conflicts.length > 0) cli.fail(conflictMessage(request, into, conflicts));
  else if (obstacle) cli.fail(obstacle);
  else if (inTheWay.length > 0) cli.fail(`Your own work is in the way:\n${showItems(inTheWay)}`);
  else if (checkResult?.passed === false) cli.fail('The check fails on the merged tree.');
}

async function undo(cli: Cli, repo: string, into?: string): Promise<void> {
  const merge = await cli.call('merge.undo', { repo, into });
  cli.print(
    { commit: merge.before, conflicts: [], ...merge },
    ({ branch, into, commit }) =>
      `Undid the merge of ${branch}: ${into} is back at ${commit.slice(0, 8)}.`,
  );
}

async function resolveByHand(cli: Cli, request: Request): Promise<void> {
  const { repo, branch, into } = request;
  const next = commandLine(
    'merge',
    branch,
    ...(into ? ['--into', into] : []),
    '--continue',
    '--repo',
    repo,
  );
  cli.print(await cli.call('merge.resolve', request), ({ path, conflicts }) =>
    lines(`Resolve these in ${path}:`, showItems(conflicts), `Then run: ${printable(next)}`),
  );
}

async function publish(cli: Cli, request: Request, message?: string): Promise<void> {
  const [title, ...rest] = message?.trim().split('\n') ?? [];
  const body = rest.join('\n').trim() || undefined;
  cli.print(await cli.call('merge.publish', { ...request, title, body }), ({ url }) => url);
}
