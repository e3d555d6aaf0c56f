import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bash, call, on, story, write } from '../../../support/model';
import { BRANCH, makeWorld, results } from '../../../support/team';

const files = { '.gitignore': 'packages\n', 'app.txt': 'old\n' };

it.each(['acceptEdits', 'bypassPermissions'])(
  'lets the lead run commands in the sandbox, and throws their changes away (%s)',
  async (mode) => {
    const world = await makeWorld(
      {
        'team-lead': story(
          on(
            'prompt',
            bash('ls'),
            bash(
              'cat packages; echo new >app.txt; echo x >more.txt; git add -A; git commit -qm Try',
            ),
            bash(
              'echo again >>app.txt; cat app.txt; touch "$CLAUDE_PROJECT_DIR/mine" 2>/dev/null; true',
            ),
            write('app.txt', 'no'),
            call('bash', { command: 'true', outside_sandbox: 'To see.' }),
            'Tried.',
          ),
          on('Look again', bash('cat app.txt; ls'), 'Looked.'),
        ),
      },
      { files },
    );
    const outcome = await world.run({ mode, setup: 'echo installed >packages' });
    await world.call('message.send', { to: 'team-lead', text: 'Look again.' });
    await world.resume();

    const outputs = results(await world.log('team-lead')).map(({ output }) => output.trim());
    expect(outputs).toEqual([
      'app.txt',
      'installed',
      'new\nagain',
      expect.stringContaining('no tool named write'),
      expect.stringContaining('nothing runs outside the sandbox'),
      'old\napp.txt\npackages',
    ]);
    expect(outcome.unlanded).toEqual([]);
    expect(world.repo.git('rev-parse', BRANCH)).toBe(world.repo.git('rev-parse', 'main'));
    expect(existsSync(join(world.repo.path, 'mine'))).toBe(false);
  },
);

it('holds the lead to commands that read where there is no sandbox', async () => {
  const script = { 'team-lead': story(on('prompt', bash('echo new >app.txt'), 'Tried.')) };
  const world = await makeWorld(script, { files });
  await world.home.writeSettings({ sandbox: false });
  await world.run({ mode: 'bypassPermissions' });
  expect(results(await world.log('team-lead'))).toMatchObject([
    { isError: true, output: expect.stringContaining('You are read-only') },
  ]);
});
