import type { Command } from '@commander-js/extra-typings';
import { KumikiError } from '../../../../shared/errors';
import { plural } from '../../../../shared/format';
import type { LineComment } from '../../../../shared/git/comments';
import { whyKept } from '../../../../shared/git/worktree';
import type { Cli } from '../../cli';
import { commandInTeam, taskId } from '../../options';
import { showDiff } from '../../show/diff';
import { taskTitle } from '../../show/tasks';
import { showItems, showKept } from '../../show/worktrees';
import { commandLine, lines } from '../../text';

/** `src/cart.js:12: Round here`, or `src/cart.js:-12: Keep this` for a line that was removed. */
function commentIn(words: string): LineComment {
  const [, path, minus, line, text] = /^(.+?):(-?)([1-9]\d{0,8}):\s*(\S[^]*)$/.exec(words) ?? [];
  if (path && text) return { path, line: Number(line), side: minus ? 'old' : 'new', text };
  throw new KumikiError(
    'invalid',
    `${JSON.stringify(words)} is no comment: write FILE:LINE: TEXT, such as "src/cart.js:12: Round here".`,
  );
}

export function reviewCommands(program: Command, cli: Cli): void {
  commandInTeam(program, 'diff', "print a task's diff, or all that merging the team would change")
    .argument('[task]', 'the task', taskId)
    .action(async (id, { team }) => {
      const files = await (id === undefined
        ? cli.call('team.diff', { team })
        : cli.call('task.diff', { team, id }));
      cli.print(files, showDiff);
    });

  commandInTeam(program, 'comment', 'ask the teammates who wrote some lines for changes')
    .argument('<comments...>', 'each "FILE:LINE: TEXT"; a removed line is -LINE')
    .option('--task <id>', "the lines are those of this task's diff", taskId)
    .action(async (given, { team, task }) => {
      const comments = given.map((words) => ({ ...commentIn(words), taskId: task }));
      const tasks = await cli.call('team.askForChanges', { team, comments });
      const { runner } = await cli.call('team.show', { team });
      cli.print(tasks, (added) =>
        lines(
          ...added.map((one) => `Added ${taskTitle(one)}${one.owner ? `, for ${one.owner}` : ''}`),
          !runner && `To run: ${commandLine('resume', '--team', team)}`,
        ),
      );
    });
}

export function cleanUpCommand(worktree: Command, cli: Cli): void {
  commandInTeam(worktree, 'clean', "remove a merged team's safe worktrees and merged branches")
    .option('--undo', 'bring the branches back; worktrees are restored from the trash')
    .action(async ({ team, undo }) => {
      if (undo) {
        const restored = await cli.call('team.restoreBranches', { team });
        cli.print(restored, ({ branches }) => `Restored ${countBranches(branches)}.`);
        return;
      }
      const [{ name, repo = '' }, merged] = await Promise.all([
        cli.call('team.show', { team }),
        cli.call('team.merged', { team }),
      ]);
      if (!merged) {
        throw new KumikiError(
          'refused',
          `None of ${name}'s work is merged, so nothing was removed.`,
        );
      }
      const worktrees: string[] = [];
      const reasons: Record<string, string> = {};
      for (const worktree of await cli.call('worktree.list', { repo })) {
        const { path, owner, verdict } = worktree;
        if (!('team' in owner) || owner.team !== name) continue;
        const removal = verdict === 'safe' && (await cli.call('worktree.remove', { repo, path }));
        if (!removal) reasons[path] = whyKept(worktree);
        else if (removal.status === 'removed') worktrees.push(path);
        else reasons[path] = whyKept(removal.inspection, removal.teardown);
      }
      const { branches } = await cli.call('team.removeBranches', { team });
      cli.print({ worktrees, branches, kept: Object.keys(reasons), reasons }, (shown) =>
        lines(
          `Moved ${plural(worktrees.length, 'worktree')} to the trash, and removed ${countBranches(branches)}.`,
          branches.length > 0 && showItems(shown.branches),
          showKept(shown.reasons),
        ),
      );
    });
}

const countBranches = ({ length }: string[]): string => plural(length, 'branch', 'branches');
