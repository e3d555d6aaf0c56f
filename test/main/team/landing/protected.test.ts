import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CheckoutHooks } from '../../../../src/main/git/read/hooks';
import { pathMatcher } from '../../../../src/main/project/rules/paths';
import { guardReasons } from '../../../../src/main/team/landing/gates/guards';
import { bash, complete, on, spawn, story, write } from '../../../support/model';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { BRANCH, errors, makeWorld } from '../../../support/team';
import { lead, owned } from '../../../support/team-scripts';

it.each([
  ['deny', 'read', 'Read(secrets/**)', 'app/secrets/a', true],
  ['deny', 'edit', 'Read(secrets/**)', 'app/secrets/new', true],
  ['deny', 'edit', 'Edit(db/schema.sql)', 'api/db/schema.sql', true],
  ['deny', 'read', 'Edit(db/**)', 'db/a', false],
  ['deny', 'read', 'Read(/secrets/**)', 'app/secrets/a', false],
  ['ask', 'edit', 'Edit(db/**)', 'api/db/a', true],
  ['allow', 'edit', 'Edit(src/**)', 'vendor/src/a', false],
])('%s, to %s: %s covers %s: %s', (kind, tool, rule, path, expected) => {
  const rules = { allow: [], ask: [], deny: [], [kind]: [rule] };
  const match = pathMatcher(rules, kind, tool, { worktree: '/w', repo: '/r', userHome: '/h' });
  expect(match(`/w/${path}`) !== undefined).toBe(expected);
});

it('knows the guards: settings, hooks and the scripts that hooks run, and nothing else', async () => {
  const root = scratch();
  const hook = (command, args) => ({ hooks: [{ type: 'command', command, args }] });
  const hooks = {
    PreToolUse: [hook('"$CLAUDE_PROJECT_DIR"/tools/gate.sh'), hook('python3', ['tools/vet.py'])],
    Stop: [hook('test -f notes.txt && eslint src/index.js')],
  };
  const repo = makeRepo(join(root, 'shop'), {
    '.claude/settings.json': JSON.stringify({ hooks }),
    'tools/gate.sh': '. "$(dirname "$0")/shared.sh"\n',
    'hooks/pre-commit':
      '#!/bin/sh\nnpx tsx tools/lint.ts src/index.js\nnpx eslint src/index.js; npx tsc -p package.json\n',
    'tools/linked.sh': 'true\n',
    'lefthook.yml': 'pre-push:\n  commands:\n    a:\n      run: ./tools/push\n',
  });
  repo.git('config', 'core.hooksPath', 'hooks');
  mkdirSync(join(root, 'claude'));
  symlinkSync('../tools/linked.sh', join(repo.path, 'hooks/pre-push'));
  const guards = [
    ...['.kumiki.json', 'api/.mcp.json', 'api/.Claude/agents/a.md', 'web/.husky/pre-commit'],
    ...['hooks/new', 'lefthook.yml', '.pre-commit-config.yaml'],
    ...['gate.sh', 'shared.sh', 'vet.py', 'lint.ts', 'linked.sh', 'push'].map((n) => `tools/${n}`),
  ];
  const others = [
    'notes.txt',
    'src/index.js',
    'src/hooks/useCart.ts',
    'tools/other.sh',
    'CLAUDE.md',
  ];
  const places = {
    gitHooks: new CheckoutHooks({ root: repo.path, commonDir: join(repo.path, '.git') }),
    claudeHome: join(root, 'claude'),
  };
  const found = [];
  for (const path of [...guards, ...others]) {
    if ((await guardReasons([path], places)).length > 0) found.push(path);
  }
  expect(found).toEqual(guards);
});

it('undoes what a deny rule covers, and lands a changed guard only after one review', async () => {
  const deny = ['Edit(migrations/**)'];
  const world = await makeWorld(
    {
      'team-lead': lead(owned('work', 'alice'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          bash('mkdir -p api/migrations && cp README.md api/migrations/2.sql'),
          write('.claude/settings.json', '{}'),
          complete(),
          complete(),
          'Landed.',
        ),
      ),
    },
    { files: { 'README.md': '', '.kumiki.json': JSON.stringify({ permissions: { deny } }) } },
  );
  await world.start({ mode: 'acceptEdits' });

  const review = await world.asked('review');
  expect(review.payload.reasons).toEqual([
    'It changes the agents’ settings or a hook: .claude/settings.json.',
  ]);
  expect(world.repo.filesAt(BRANCH)).toEqual(['.kumiki.json', 'README.md']);
  await world.answer('review', { approve: true });

  expect(await world.finish()).toMatchObject({ status: 'finished' });
  expect(world.repo.filesAt(BRANCH)).toEqual([
    '.claude/settings.json',
    '.kumiki.json',
    'README.md',
  ]);
  expect(errors(await world.log('alice'))).toEqual([
    expect.stringContaining('api/migrations/2.sql (Edit(migrations/**))'),
  ]);
});
