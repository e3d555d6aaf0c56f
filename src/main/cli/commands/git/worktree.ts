import type { Command } from '@commander-js/extra-typings';
import type { InputOf } from '../../../../shared/contract';
import { KumikiError } from '../../../../shared/errors';
import { plural } from '../../../../shared/format';
import type { Cli } from '../../cli';
import { commandInRepo, commandInTeam } from '../../options';
import { showInspection, showLoss, showTrash, showWorktrees } from '../../show/worktrees';
import { stoppable } from '../../signals';
import { trustOption } from '../../team-options';
import { commandLine, lines, printable, printableCopy } from '../../text';
import { asTeamWork } from '../../trust';
import { cleanUpCommand } from './review';
import { serveTryIt } from '../servers';

/** Passes on what a setup, check or teardown prints. The answer is the name of its job. */
export async function showOutput(cli: Cli): Promise<string> {
  await cli.on((event) => {
    if (event.type === 'output') process.stderr.write(event.text);
  });
  return 'cli';
}

export function worktreeCommands(program: Command, cli: Cli): void {
  const group = program.command('worktree').description('see, remove and restore worktrees');

  commandInRepo(group, 'list', "list the repository's worktrees, with their verdicts").action(
    async ({ repo }) => {
      cli.print(await cli.call('worktree.list', { repo, sizes: true }), showWorktrees);
    },
  );

  commandInRepo(
    group,
    'inspect',
    'say what removing a worktree would lose: safe, at-risk or refuse',
  )
    .argument('<path>', 'the worktree')
    .action(async (path, { repo }) => {
      cli.print(await cli.call('worktree.inspect', { path: cli.path(path), repo }), showInspection);
    });

  commandInRepo(group, 'remove', 'move a worktree and its branch to the trash')
    .argument('<path>', 'the worktree')
    .option('--yes', 'even if work is at risk')
    .option('--no-teardown', "without the repository's teardown command")
    .action(async (path, { repo, yes, teardown }) => {
      const job = await showOutput(cli);
      await remove(cli, { path: cli.path(path), repo, confirm: yes, skipTeardown: !teardown, job });
    });

  cleanUpCommand(group, cli);

  commandInRepo(group, 'trash', 'list what was removed')
    .option('--empty [ids...]', 'destroy these entries, or all, for good')
    .option('--yes', 'with --empty: do not ask')
    .action(async ({ repo, empty, yes }) => {
      if (empty) return emptyTrash(cli, repo, empty, yes);
      cli.print(await cli.call('trash.list', { repo }), showTrash);
    });

  commandInRepo(group, 'restore', 'bring a worktree and its branch back from the trash')
    .argument('<id>', 'the entry of the trash')
    .action(async (id, { repo }) => {
      const restored = await cli.call('trash.restore', { repo, id });
      for (const note of restored.notes) cli.warn(note);
      cli.print(
        restored,
        ({ path, branch }) => `Restored ${path}${branch ? `, on ${branch}` : ''}.`,
      );
    });

  commandInRepo(group, 'keep', 'lock a worktree against removal')
    .argument('<path>', 'the worktree')
    .option('--release', 'unlock it again')
    .action(async (given, { repo, release }) => {
      const choice = { path: cli.path(given), keep: !release };
      await cli.call('worktree.keep', { repo, ...choice });
      cli.print(choice, ({ path, keep }) => `${keep ? 'Kept' : 'Released'} ${path}.`);
    });

  commandInTeam(group, 'try', "make a detached worktree of a team's branch, to try its work")
    .addOption(trustOption)
    .option('--serve [command]', 'then run its dev server, by default its dev script, until Ctrl-C')
    .action(async ({ team, trust, serve }) => {
      const job = await showOutput(cli);
      const made = await asTeamWork(cli, { team, trust }, () =>
        cli.call('worktree.tryIt', { team, job }),
      );
      for (const problem of made.problems) cli.warn(problem);
      cli.print(made, ({ path }) => path);
      if (serve !== undefined) await serveTryIt(cli, { team, job, given: serve });
    });
}

async function remove(cli: Cli, request: InputOf<'worktree.remove'>): Promise<void> {
  const removal = await stoppable(cli, () => cli.call('worktree.remove', request));
  const { teardown } = removal;
  if (removal.status === 'removed') {
    if (teardown?.status === 'untrusted') {
      cli.warn(`The teardown did not run, as the repository is not trusted: ${teardown.command}`);
    }
    const restore = commandLine('worktree', 'restore', removal.id, '--repo', removal.repo);
    cli.print({ id: removal.id }, () => `Moved to the trash. To undo: ${printable(restore)}`);
    return;
  }
  if (teardown?.status === 'failed') {
    throw new KumikiError(
      'refused',
      'The teardown failed, so nothing was removed: fix it, or pass --no-teardown.',
    );
  }

  process.stderr.write(`${showInspection(printableCopy(removal.inspection))}\n`);
  if (!(await cli.confirm('Move it to the trash all the same?'))) {
    throw new KumikiError(
      'refused',
      'Work is at risk, so nothing was removed: pass --yes to move it to the trash.',
    );
  }
  const skipTeardown = request.skipTeardown === true || teardown?.status === 'passed';
  return remove(cli, { ...request, confirm: removal.inspection.digest, skipTeardown });
}

async function emptyTrash(
  cli: Cli,
  repo: string,
  which: string[] | true,
  yes = false,
): Promise<void> {
  const all = await cli.call('trash.list', { repo });
  const ids = which === true ? all.map(({ id }) => id) : which;
  const doomed = printableCopy(all.filter(({ id }) => ids.includes(id)));
  if (doomed.length > 0) {
    process.stderr.write(`${lines('This destroys, for good:', ...doomed.map(showLoss))}\n`);
    if (!yes && !(await cli.confirm('Destroy them?'))) {
      throw new KumikiError('refused', 'Nothing was destroyed: pass --yes to empty the trash.');
    }
  }
  await cli.call('trash.empty', { repo, ids });
  cli.print({ emptied: ids }, () =>
    ids.length === 0 ? showTrash([]) : `Destroyed ${plural(doomed.length, 'worktree')}.`,
  );
}
