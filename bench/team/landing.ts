import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Home } from '../../src/main/store/home';
import { bash, call, write } from '../../test/support/model';
import { repoAt } from '../../test/support/repo';
import { median, timed } from '../support/measure';
import { layered } from './graphs';
import { names, report, withTeam } from './rig';

const sizeOr = (usual) => Number(process.env.BENCH_SIZE ?? usual);

/** One task in five fails its first check, if `buggy`. */
const worker =
  ({ buggy = false } = {}) =>
  ({ letters, task, result }) => {
    if (letters.some((letter) => letter.task)) {
      const fails = buggy && task.id % 5 === 0;
      return fails ? bash(`touch bug task-${task.id}`) : write(`task-${task.id}`, task.id);
    }
    if (!result) return 'Ready.';
    if (result.name !== 'TaskUpdate') {
      return call('TaskUpdate', { taskId: task.id, status: 'completed' });
    }
    return result.isError ? bash('rm bug') : 'Over.';
  };

async function landAll(ask, count) {
  await ask('task.edit', { edits: layered(count, count) });
  while ((await ask('task.list')).some(({ status }) => status !== 'completed')) {
    await setTimeout(200);
  }
}

export async function failingChecks() {
  const count = sizeOr(50);
  await withTeam(worker({ buggy: true }), {}, async (team) => {
    const { root, env, ask, hire } = team;
    const started = join(root, 'started');
    mkdirSync(started);
    await new Home(env.KUMIKI_HOME).writeSettings({ sandbox: { write: [started] } });
    const check = `mktemp '${started}/XXXXXX' && sleep 2 && test ! -e bug`;
    await ask('team.configure', { options: { check } });
    await hire(names(8));
    await landAll(ask, count);
    report(
      `Checks started for each of ${count} tasks by 8 teammates, when one in five fails`,
      (readdirSync(started).length / count).toFixed(2),
      '≤ 1.4',
      'one for each try, 1.2',
    );
  });
}

/** With no check, as the target is for all but those. */
export async function takeBack() {
  const count = sizeOr(100);
  await withTeam(worker(), {}, async ({ root, env, repo, ask, hire }) => {
    await hire(names(1));
    await landAll(ask, count);
    // Or the task would be done again at once.
    await ask('team.pause', { paused: true });
    const tip = repo.git('rev-parse', 'kumiki/bench/main');
    repo.git('worktree', 'add', '-q', '--detach', join(root, 'bare'), tip);
    const bare = repoAt(join(root, 'bare'), env);
    const [ours, theirs] = [[], []];
    for (let round = 0; round < 5; round++) {
      ours.push(await timed(() => ask('task.revert', { id: '1' })));
      await ask('task.undoRevert', { id: '1' });
      bare.git('checkout', '-q', '--detach', tip);
      const onto = ['--onto', `${tip}~${count}`, `${tip}~${count - 1}`];
      theirs.push(await timed(() => bare.git('rebase', '-q', ...onto)));
    }
    report(
      `Taking back the first of ${count} independent tasks`,
      `${median(ours).toFixed(0)} ms, ${(median(ours) / median(theirs)).toFixed(2)} ×`,
      '≤ 2 ×',
      `git rebase of the same commits, ${median(theirs).toFixed(0)} ms`,
    );
  });
}
