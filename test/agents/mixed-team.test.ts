import { expect, test } from 'vitest';
import { bash, call, complete, hold, on, spawn, story, write } from '../support/model';
import { processesIn } from '../support/processes';
import { BRANCH, errors } from '../support/team';
import { lead, owned, told } from '../support/team-scripts';
import { makeAgentWorld } from './support/world';

test('Claude Code leads three engines through a diamond with a conflict and a failed check', async () => {
  const [left, right] = [hold(), hold()];
  const world = await makeAgentWorld(['claude-code', 'opencode'], {
    'team-lead': lead(
      owned('base', 'carol'),
      owned('left', 'olive', { blockedBy: ['1'] }),
      owned('right', 'clara', { blockedBy: ['1'] }),
      owned('top', 'carol', { blockedBy: ['2', '3'] }),
      spawn('carol', { engine: 'builtin' }),
      spawn('olive', { engine: 'opencode' }),
      spawn('clara', { engine: 'claude-code' }),
    ),
    carol: story(
      on('Task #1 is yours', write('menu.txt', 'tea\n'), complete()),
      on('Task #4 is yours', bash('wc -l <menu.txt >count.txt'), complete()),
    ),
    olive: story(
      on(
        'task_assignment',
        bash('echo rice >>menu.txt; touch broken'),
        left.before(complete()),
        bash('rm broken'),
        complete(),
      ),
    ),
    clara: story(
      on(
        'task_assignment',
        call('edit', { file_path: 'menu.txt', old_string: 'tea\n', new_string: 'tea\nsoup\n' }),
        // Another step, in which the warning reaches her.
        right.before(call('read', { file_path: 'menu.txt' })),
        landed(complete()),
        write('menu.txt', 'tea\nrice\nsoup\n'),
        complete(),
      ),
    ),
  });
  const task = (id) => world.store.tasks.get(id);
  function landed(reply) {
    return async () => {
      left.release();
      await expect.poll(async () => (await task('2')).status).toBe('completed');
      return reply;
    };
  }

  await world.start({
    engine: 'claude-code',
    allowedEngines: ['builtin', 'claude-code', 'opencode'],
    check: '! ls broken',
  });
  await Promise.all([left.reached, right.reached]);
  const queued = async () => JSON.stringify((await world.call('team.show')).queuedMail);
  await expect.poll(queued).toContain("your work on #3 and olive's");
  right.release();
  expect((await world.finish()).status).toBe('finished');

  expect(world.repo.show(BRANCH, 'menu.txt')).toBe('tea\nrice\nsoup');
  expect(world.repo.show(BRANCH, 'count.txt')).toBe('3');
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'count.txt', 'menu.txt']);
  expect(world.repo.git('status', '--porcelain')).toBe('');
  expect(errors(await world.log('olive'))).toEqual([expect.stringContaining('check')]);
  expect(errors(await world.log('clara'))).toEqual([
    expect.stringMatching(/conflict[^]*menu.txt/i),
  ]);
  expect(await told(world, 'clara')).toContain('Collision warning');
  const { members } = await world.call('team.show');
  expect(members.map(({ name, engine, usage }) => [name, engine, usage.cost > 0])).toEqual([
    ['team-lead', 'claude-code', true],
    ['carol', undefined, true],
    ['olive', 'opencode', true],
    ['clara', 'claude-code', true],
  ]);
  expect(processesIn(world)).toEqual([]);
});
