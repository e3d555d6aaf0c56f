import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  call,
  cast,
  complete,
  createTask,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect } from '../support/test';

export const dialogOf = (page) => page.getByRole('dialog').or(page.getByRole('alertdialog'));
export const read = (folder, name) => readFileSync(join(folder, name), 'utf8');
export const row = (page, section, name) =>
  page
    .getByRole('region', { name: section, exact: true })
    .getByRole('listitem', { name, exact: true });

/** Opens the window on a team, `shop`, in which alice has landed cart.js and bob tax.js. */
export async function finishedTeam(desktop, options = {}) {
  const plan = [
    createTask('cart', { owner: 'alice' }),
    createTask('tax', { owner: 'bob' }),
    spawn('alice'),
    spawn('bob'),
  ];
  const code = ({ task }) => write(`${task.subject}.js`, `export const ${task.subject} = 1;\n`);
  await desktop.serve(
    cast({
      'team-lead': story(on('prompt', plan, 'Started.'), on('idle_notification', 'All done.')),
      '*': story(
        on(
          'Review task #',
          call('SubmitReview', { summary: 'It does what it says.', findings: [] }),
        ),
        on('yours: Address', ({ task }) => write(`fix-${task.id}.js`, 'export {};\n'), complete()),
        on('yours: Merge main', write('cart.js', 'export const cart = 3;\n'), complete(), 'Done.'),
        on('task_assignment', code, complete('Tested by hand.'), 'Landed.'),
      ),
    }),
  );
  const page = await desktop.launch();
  const repo = desktop.repo.path;
  await desktop.call('team.run', { name: 'shop', repo, goal: 'Build the shop', options });
  await desktop.openTeam('shop');
  expect((await desktop.call('team.wait', { team: 'shop' })).status).toBe('finished');
  return page;
}

/** The folder of the worktree whose owner has this name, or is of this kind. */
export async function worktreeOf(desktop, who) {
  const worktrees = await desktop.call('worktree.list', { repo: desktop.repo.path });
  return worktrees.find(({ owner }) => owner.name === who || owner.kind === who).path;
}
