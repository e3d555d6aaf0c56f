import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG, SITE, startGitHub } from '../../test/support/github';
import { cast, complete, createTask, on, spawn, story, write } from '../../test/support/model';
import { expect, heardBy, test } from './world';

test('an issue and files go in, and a comment on the pull request comes back as a push', async ({
  world,
}) => {
  const { root, repo, env } = world;
  const github = await startGitHub(root, repo);
  Object.assign(env, github.env);
  github.addIssue(3, 'No cart', 'Add one.');
  const server = await world.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('cart'), spawn('alice')], 'Started.')),
      alice: story(on('task_assignment', ({ task }) => write(`${task.id}.js`, 'x'), complete())),
    }),
  );
  const shot = join(root, 'my shot.png');
  writeFileSync(shot, PNG);
  const team = ['--team', 'shop'];
  expect(await world.refusal(['run', 'Go', '--attach', root, ...team])).toContain('not a file');
  await world.json('run', '--issue', '#3', '--attach', shot, ...team);
  await world.json('merge', 'kumiki/shop/main', '--pr');

  github.state.comments[7] = [github.post('bob', 'Add \x1b[2Ja total.')];
  const { stdout } = await world.kumiki(['pr', 'status', ...team]);
  expect(stdout).toContain(`${SITE}/pull/7 is open.\n\n1. bob commented`);
  expect(stdout).not.toContain('\x1b');
  const { description } = await world.json('task', 'add', 'logo', '--attach', shot, ...team);
  expect(description).toMatch(/^\[my shot\.png\]\(attachment:\w+\)$/);
  await world.json('send', 'alice', 'Look.', '--attach', shot, ...team);
  const fixed = await world.kumiki(['pr', 'fix', ...team]);
  expect([fixed.code, fixed.stderr]).toEqual([0, expect.stringContaining('Pushed to')]);
  expect(github.git('show', 'kumiki/shop/main:3.js')).toBe('x');
  const attached = heardBy(server, 'alice').letters.filter(({ type }) => type === 'attachment');
  expect(attached.map(({ text }) => /^Attached: (.*) \(/.exec(text)[1])).toEqual([
    'issue-3.md',
    'issue-3-image-1.png',
    ...Array(3).fill('my shot.png'),
  ]);
  expect(await world.refusal(['pr', 'fix', ...team])).toContain('Nothing is new');

  github.state.comments[7].push(github.post('bob', 'Make it blue.'));
  expect((await world.kumiki(['pr', 'status', ...team])).stdout).toContain('2. bob commented');
  expect(await world.json('pr', 'dismiss', '2', ...team)).toEqual({ dismissed: ['2'] });
  expect(await world.refusal(['pr', 'fix', ...team])).toContain('Nothing is new');
});
