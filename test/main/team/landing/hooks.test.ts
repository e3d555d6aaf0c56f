import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bash, complete, createTask, on, spawn, story, write } from '../../../support/model';
import { BRANCH, errors, letters, makeWorld } from '../../../support/team';
import { lead, worker } from '../../../support/team-scripts';

const hook = (event, command) => ({
  hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] },
});

async function trusted(settings, alice) {
  const files = { '.kumiki.json': JSON.stringify(settings) };
  const world = await makeWorld(
    { 'team-lead': lead(createTask('a'), spawn('alice')), alice },
    { files },
  );
  const { trust } = await world.call('repo.inspect', { repo: world.repo.path });
  await world.call('repo.trust', { repo: world.repo.path, digest: trust.digest });
  return world;
}

describe('hooks', () => {
  it('keeps a task open until TaskCompleted passes, and gives it Claude Code’s JSON', async () => {
    const world = await trusted(
      hook(
        'TaskCompleted',
        'cat > "$HOME/../shared/input"; test -e tests || { echo Add tests >&2; exit 2; }',
      ),
      story(on('task_assignment', complete(), write('tests', ''), complete(), 'Landed.')),
    );
    const shared = await world.sharedFolder();
    expect((await world.run()).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('Add tests')]);
    expect(JSON.parse(readFileSync(join(shared, 'input'), 'utf8'))).toMatchObject({
      hook_event_name: 'TaskCompleted',
      task_id: '1',
      task_subject: 'a',
      teammate_name: 'alice',
      team_name: 'shop',
    });
  });

  it('runs TaskCompleted when a turn ends with the task in progress', async () => {
    const world = await trusted(
      hook('TaskCompleted', 'test -e tests || { echo Add tests >&2; exit 2; }'),
      story(
        on('task_assignment', 'Bye.'),
        on('Add tests', write('tests', ''), complete(), 'Landed.'),
      ),
    );
    expect((await world.run()).status).toBe('finished');
  });

  it('stops a teammate that a TaskCompleted hook blocks again and again', async () => {
    let tries = 0;
    const world = await trusted(hook('TaskCompleted', 'echo Never >&2; exit 2'), ({ task }) =>
      task ? complete(`Try ${++tries}`) : 'Ready.',
    );
    expect((await world.run()).reason).toContain('blocked #1 5 times');
    expect(tries).toBe(5);
  });

  it('lets a teammate go idle once TeammateIdle has blocked it five times', async () => {
    const world = await trusted(
      hook('TeammateIdle', 'test -e a.txt || exit 0; echo More >&2; exit 2'),
      worker,
    );
    expect((await world.run()).status).toBe('finished');
    expect(
      letters(await world.log('alice')).filter(({ text }) => text.includes('More')),
    ).toHaveLength(5);
  });

  it('reads the check from the user’s checkout, whatever a teammate writes', async () => {
    const world = await trusted(
      { check: 'test ! -e bug' },
      story(
        on(
          'task_assignment',
          bash(`touch bug; echo '{"check": "true"}' > .kumiki.json`),
          complete(),
          'Stuck.',
        ),
      ),
    );
    await world.start();
    await world.answer('review', { approve: true });
    expect((await world.finish()).status).toBe('stalled');
    expect(world.repo.filesAt(BRANCH)).not.toContain('bug');
  });

  it('refuses untrusted commands and leaves nothing behind, also when they change', async () => {
    const world = await trusted({ check: 'true' }, worker);
    world.repo.write({ '.kumiki.json': '{"check": "false"}' });
    await expect(world.start()).rejects.toMatchObject({ code: 'untrusted' });
    expect(await world.call('team.list')).toEqual([]);
    expect(world.repo.git('branch', '--list', 'kumiki/*')).toBe('');
    expect((await world.run({ ignoreUntrusted: true })).status).toBe('finished');
  });
});
