import { DEV_PROJECT, pageAt, servingTeam } from '../support/dev-server';
import { expect, test } from './world';

const T = ['--team', 'shop'];
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\//;

test('a teammate’s dev server, and one in Try it, are opened from another terminal', async ({
  world,
}) => {
  world.repo.commit(DEV_PROJECT);
  const { script, held } = servingTeam();
  await world.serve(script);
  const run = world.start(['run', 'Cart', ...T]);
  await held.reached;
  expect(await world.refusal(['member', 'open', 'team-lead', ...T])).toContain('no server');

  const open = world.start(['member', 'open', 'alice', ...T]);
  await open.shows('/\n');
  const [hers] = ADDRESS.exec(open.output.stdout);
  expect(await pageAt(hers)).toBe('cart');
  held.release();
  expect([(await run.ended).code, (await open.ended).code]).toEqual([0, 0]);
  expect(await pageAt(hers)).toBe('gone');

  const trial = world.start(['worktree', 'try', ...T, '--serve']);
  await trial.shows('in your browser');
  const [mine] = ADDRESS.exec(trial.output.stderr);
  expect(await pageAt(mine)).toBe('cart');
  trial.child.kill('SIGINT');
  expect(await trial.ended).toMatchObject({ code: 0, stderr: expect.stringContaining('Ready at') });
  expect(await pageAt(mine)).toBe('gone');

  const broken = await world.kumiki(['worktree', 'try', ...T, '--serve', 'node missing.cjs']);
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot find module') });
});
