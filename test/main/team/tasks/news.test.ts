import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { call, complete, createTask, hold, on, spawn, story, write } from '../../../support/model';
import { BRANCH, errors, letters, makeWorld } from '../../../support/team';
import { lead, told, writesItsFile } from '../../../support/team-scripts';

const mode = 'acceptEdits';
const description = 'Use euros.';

it.each([
  ['the lead', (world) => world.call('message.send', { to: 'team-lead', text: 'Reword it.' })],
  [
    'the user',
    (world) => world.call('task.edit', { edits: [{ op: 'update', id: '1', description }] }),
  ],
  [
    'a script',
    (world) => {
      const file = join(world.store.tasks.dir, '1.json');
      writeFileSync(
        file,
        JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), description }),
      );
    },
  ],
])('completes no task before its owner has read what %s made of it', async (_who, reword) => {
  const held = hold();
  const done = call('TaskUpdate', { taskId: '1', status: 'completed' });
  const world = await makeWorld({
    'team-lead': story(
      on('prompt', [createTask('Prices'), spawn('alice')], 'Planned.'),
      on('Reword it', call('TaskUpdate', { taskId: '1', description }), 'Reworded.'),
      on('whole team is idle', 'All done.'),
    ),
    alice: story(
      on('task_assignment', write('price', '$'), held.before(done)),
      on('It now reads', write('price', '€'), done, 'Landed.'),
    ),
  });
  await world.start({ mode });
  await held.reached;
  await reword(world);
  await expect.poll(() => world.call('task.get', { id: '1' })).toMatchObject({ description });
  held.release();

  expect((await world.finish()).status).toBe('finished');
  expect(world.repo.git('show', `${BRANCH}:price`)).toBe('€');
  const log = await world.log('alice');
  expect(errors(log)).toEqual([expect.stringContaining('reworded meanwhile')]);
  expect(letters(log, 'notice').map(({ text }) => text)).toEqual([
    'Your task #1 was changed. It now reads: Prices\n\nUse euros.',
  ]);
});

it("wakes the lead with each new task's note once, and with the user's edits to its plan", async () => {
  const long = 'It rounds up.'.repeat(50);
  const world = await makeWorld({
    'team-lead': lead(createTask('cart'), createTask('tax'), spawn('alice')),
    alice: story(
      on('yours: tax', writesItsFile, complete(long)),
      on('task_assignment', writesItsFile, complete('Noted.')),
    ),
  });
  await world.run({ mode, check: 'true' });
  const news = await told(world, 'team-lead');
  expect(news).toContain('Completed #1: Noted.');
  expect(news).toContain('- #1 cart (alice; the check passed)\n- #2 tax');
  expect(news).toContain(`- #2 tax (alice; the check passed)\n  ${long}`);

  const edits = [
    { op: 'create', subject: 'docs', description: 'In French.' },
    { op: 'delete', id: '2' },
  ];
  await world.call('task.edit', { edits });
  await world.resume();
  const notices = letters(await world.log('team-lead'), 'notice').map(({ text }) => text);
  expect(notices.at(-2)).toContain(
    '- #3 docs: the user added it.\n  In French.\n- #2 tax: the user deleted it.',
  );
  expect(notices.at(-1)).toContain('- #3 docs (alice');
  expect(notices.at(-1)).not.toContain('#1');
});
