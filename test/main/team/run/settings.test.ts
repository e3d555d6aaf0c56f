import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { spawn, steps, write } from '../../../support/model';
import { errors, makeWorld } from '../../../support/team';

async function withSettings(content, scripts = { 'team-lead': steps('Over.') }) {
  const world = await makeWorld(scripts);
  await world.home.makeRoot();
  writeFileSync(world.home.settingsFile, content);
  return world;
}

it('warns of a misspelt setting', async () => {
  const world = await withSettings('{ "$schema": "", "permission": { "deny": ["Bash"] } }');
  const { warnings } = await world.start();
  expect(warnings.filter((text) => text.includes('no setting'))).toEqual([
    expect.stringContaining('"permission"'),
  ]);
});

it('refuses settings that are not UTF-8, as their rules would match nothing', async () => {
  const rules = JSON.stringify({ permissions: { deny: ['Read(café/**)'] } });
  const world = await withSettings(Buffer.from(rules, 'latin1'));
  await expect(world.start()).rejects.toThrow('it is not saved as UTF-8');
});

it('names the line of a mistake in the settings', async () => {
  const world = await withSettings('\n{\n"mode": "plan"\n"sandbox": true\n}');
  await expect(world.start()).rejects.toThrow('line 4');
});

it('denies the tools that a teammate’s role disallows', async () => {
  const world = await withSettings('', {
    'team-lead': steps(spawn('alice', { role: 'careful' }), 'Planned.', 'Over.'),
    alice: steps(write('a', ''), 'Over.'),
  });
  const roles = join(world.env.CLAUDE_CONFIG_DIR, 'agents');
  mkdirSync(roles, { recursive: true });
  const fields = 'name: careful\ndescription: Careful.\ndisallowedTools: Write';
  writeFileSync(join(roles, 'careful.md'), `---\n${fields}\n---\nTake care.\n`);
  await world.run();

  expect(errors(await world.log('alice'))).toEqual(['Your role may not use write.']);
});
