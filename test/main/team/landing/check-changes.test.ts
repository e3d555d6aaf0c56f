import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { changedFiles } from '../../../../src/main/git/read/diff';
import { commitEdits, readTree, type Tree } from '../../../../src/main/git/read/tree';
import { restorationFor } from '../../../../src/main/team/landing/check/definition/as-it-stood';
import { wantedAmong } from '../../../../src/main/team/landing/check/ignored-files';
import { reachOf } from '../../../../src/main/team/landing/check/definition/reach';
import { restorerOf } from '../../../../src/main/team/landing/check/definition/runner-config';
import { setupInputs } from '../../../../src/main/team/landing/check/setup-inputs';
import {
  removedTests,
  testMarkOf,
} from '../../../../src/main/team/landing/check/definition/test-files';
import { CheckSlots } from '../../../../src/main/team/landing/check/slots';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';

const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
const treeOf = (files): Tree => ({
  files: new Map(
    Object.keys(files).map((path) => [
      path,
      { rawName: path, mode: '100644', id: textOf(files[path]) },
    ]),
  ),
  read: (paths) => Promise.resolve(paths.map((path) => textOf(files[path]))),
});

describe('what a check runs', () => {
  const files = {
    'package.json': {
      scripts: {
        test: 'run-s unit:* && npm run e2e -ws',
        'unit:a': 'node tools/a.js',
        start: 'node app.js',
      },
    },
    'web/package.json': { scripts: { e2e: 'bash -e ./e2e.sh', pree2e: 'make -C .. gen' } },
    'web/e2e.sh': '. "$(dirname "$0")/lib.sh"\ngrep x ../app.js\n',
    'web/lib.sh': '',
    Makefile:
      'PY = python3\ninclude more.mk\nrun:\n\tnode app.js\ngen: tools\n\t@$(PY) tools/gen.py\n',
    'more.mk': 'tools:\n\t./tools/prepare\n',
    'tools/a.js': '',
    'tools/gen.py': '',
    'tools/prepare': '#!/bin/sh\n',
    'app.js': '',
    'ci.ini': '',
  };

  it.each([
    ['npm t', '', 'Makefile more.mk tools/a.js tools/gen.py tools/prepare web/e2e.sh web/lib.sh'],
    ['sh e2e.sh', 'web', 'web/e2e.sh web/lib.sh'],
    ['cd web && timeout 5 ./lib.sh', '', 'web/lib.sh'],
    ['make', '', 'Makefile app.js more.mk'],
    ['uv run python -m pytest -c ci.ini tools/gen.py', '', 'ci.ini'],
    ['node --test tools/a.js; cat app.js; eslint app.js', '', ''],
  ])('%s', async (command, folder, expected) => {
    const reach = await reachOf(command, folder, treeOf(files));
    expect([...reach.files].sort().join(' ')).toBe(expected);
  });
});

describe('a runner’s configuration', () => {
  const reach = { files: new Set<string>(), scripts: new Set(['test']), words: new Set(['rake']) };
  const restored = (path, before, after) =>
    restorerOf(path, reach)?.(textOf(before), textOf(after), reach) ?? textOf(after);
  const scripts = { test: 'jest' };
  const pytest = '[tool.pytest.ini_options]\naddopts = "-q"\n';
  const gradle = (dependency, test = '') =>
    `dependencies {\n  ${dependency}\n}\ntest { ${test} }\n`;

  it.each([
    ['package.json', { scripts }, { scripts: { ...scripts, dev: 'x' }, dependencies: { a: '1' } }],
    ['package.json', { workspaces: ['a'] }, { workspaces: ['b', 'a'], scripts }],
    ['package.json', { scripts: { test: 'echo "Error: no test specified"' } }, { scripts }],
    ['pnpm-workspace.yaml', 'packages: [a]', 'packages: [a, b]\ncatalog: {x: 1}'],
    [
      'pyproject.toml',
      `[project]\n${pytest}`,
      `[project]\ndependencies = ["a"]\n${pytest}\n[tool.uv]\n`,
    ],
    ['tests/conftest.py', '', '@pytest.fixture\ndef shop():\n    return 1\n'],
    ['Cargo.toml', '[package]\n', '[package]\n[dependencies]\na = "1"\n'],
    ['build.gradle', gradle('a'), gradle('a\n  b')],
    ['pom.xml', '<project></project>', '<project><dependencies>a</dependencies></project>'],
    ['mix.exs', '  defp deps do\n    []\n  end\n', '  defp deps do\n    [:a]\n  end\n'],
    ['tsconfig.json', '{}', '{"include": []}'],
  ])('is untouched by this change to %s', (path, before, after) => {
    expect(restored(path, before, after)).toBe(textOf(after));
  });

  it.each([
    ['package.json', { scripts }, { scripts: { test: 'OFF' }, dependencies: { KEPT: '1' } }],
    ['package.json', { scripts }, { scripts: { ...scripts, pretest: 'OFF' }, name: 'KEPT' }],
    ['package.json', { scripts }, { scripts, jest: { testMatch: ['OFF'] }, name: 'KEPT' }],
    ['package.json', { workspaces: ['*'] }, { workspaces: ['*', '!OFF', 'KEPT'] }],
    [
      'deno.json',
      { tasks: scripts },
      { tasks: scripts, test: { exclude: ['OFF'] }, imports: 'KEPT' },
    ],
    ['.npmrc', '', 'registry=KEPT\nscript-shell=OFF\n'],
    ['pyproject.toml', pytest, `[project]\nname = "KEPT"\n${pytest.replace('-q', 'OFF')}`],
    ['setup.cfg', '', '[tool:pytest]\r\naddopts = OFF\r\n[options]\r\nKEPT = 1\r\n'],
    ['conftest.py', '', 'def pytest_sessionfinish(session):\n    OFF\n\ndef KEPT():\n    pass\n'],
    [
      'Cargo.toml',
      '[package]\n',
      '[package]\n[lib]\ntest = false # OFF\n[dependencies]\nKEPT = "1"\n',
    ],
    [
      'Cargo.toml',
      '[package]\n',
      '[package]\nautotests = false # OFF\n[dependencies]\nKEPT = "1"\n',
    ],
    ['build.gradle', gradle('a'), gradle('KEPT', 'OFF')],
    ['pom.xml', '<dependencies></dependencies>', '<dependencies>KEPT</dependencies><skipTests>OFF'],
  ])('is put back in %s, and the rest is kept', (path, before, after) => {
    expect(restored(path, before, after)).toContain('KEPT');
    expect(restored(path, before, after)).not.toContain('OFF');
  });

  it.each([
    'vitest.config.ts',
    'a/jest.config.js',
    'pytest.ini',
    '.rspec',
    'Rakefile',
    'phpunit.xml.dist',
  ])('is all of %s', (path) => expect(restored(path, 'before', 'after')).toBe('before'));
});

it('builds the new code under the check as it stood', async () => {
  const repo = makeRepo(join(scratch(), 'shop'), {
    'run.sh': 'node --test',
    'app.js': 'old',
    'test/組木.test.js': 'a test',
    'test/fixtures/a.json': '{}',
  });
  const base = repo.git('rev-parse', 'HEAD');
  repo.git('rm', '-rq', 'test');
  repo.commit({
    'run.sh': 'true',
    'app.js': 'new',
    'jest.config.js': 'off',
    'b.test.js': 'new test',
    'fresh/jest.config.js': 'for a new package',
  });
  const commit = repo.git('rev-parse', 'HEAD');
  const files = await changedFiles(repo.path, base, commit);

  const where = { command: 'sh run.sh', folder: '' };
  const { check, tests } = await restorationFor(repo.path, where, { base, commit, files });
  const tree = await readTree(
    repo.path,
    await commitEdits(repo.path, commit, [...check, ...tests], 'x'),
  );

  expect(
    await tree.read(['run.sh', 'app.js', 'test/組木.test.js', 'test/fixtures/a.json', 'b.test.js']),
  ).toEqual(['node --test', 'new', 'a test', '{}', 'new test']);
  expect([...tree.files.keys()].filter((path) => path.includes('jest'))).toEqual([
    'fresh/jest.config.js',
  ]);
});

it.each([
  [{ change: 'added', path: 'a.test.js' }, 'it("a")', undefined],
  [{ change: 'modified', path: 'src/latest.js' }, 'it.skip("a")', undefined],
  [{ change: 'modified', path: 'a.test.js' }, 'it("b")', 'test-edited'],
  [{ change: 'modified', path: 'a.spec.ts' }, 'it.only("a")', 'test-skipped'],
  [{ change: 'added', path: 'tests/test_a.py' }, '@pytest.mark.skip', 'test-skipped'],
  [{ change: 'modified', path: 'a_test.go' }, 't.Skip()', 'test-skipped'],
  [{ change: 'modified', path: 'src/lib.rs' }, '#[ignore]', 'test-skipped'],
  [{ change: 'deleted', path: 'test/cases/six.json' }, '', 'test-deleted'],
  [{ change: 'deleted', path: 'src/CartTest.java' }, '', 'test-deleted'],
  [{ change: 'renamed', oldPath: 'a.test.js', path: 'a.test.js.off' }, '', 'test-deleted'],
] as const)('marks %o with %s as %s', (file, after, kind) => {
  expect(testMarkOf({ ...file, added: 1, removed: 1 }, '', after)?.kind).toBe(kind);
});

const moved = (oldPath, path) => ({ change: 'renamed', oldPath, path, added: 1, removed: 1 });

it.each([
  [[moved('test/a.test.js', 'test/off/a.test.js')], 1],
  [[moved('a.test.js', 'lib/a.test.js'), moved('a.js', 'lib/a.js')], 0],
  [[{ change: 'deleted', path: 'test/cases/six.json' }], 1],
  [[{ change: 'deleted', path: 'src/six.json' }], 0],
])('finds the tests that %j takes away', (files, count) => {
  expect(removedTests(files)).toHaveLength(count);
});

describe('what setup made', () => {
  const files = {
    'package.json': {},
    'package-lock.json': '1',
    'src/a.js': '1',
    '.env.example': '1',
  };
  const source = { 'src/a.js': '2' };
  const hook = (command) => ({ 'package.json': { scripts: { prepare: command } } });

  it.each([
    ['npm ci', {}, source, true],
    ['npm ci', hook('husky'), source, true],
    ['npm ci', {}, { 'package.json': { scripts: { test: 'x' } } }, true],
    ['npm ci && cp .env.example .env', {}, source, true],
    ['python3 -m venv .venv && .venv/bin/pip install -e . pytest', {}, source, true],
    ['npm ci', {}, { 'package-lock.json': '2' }, false],
    ['npm install', {}, { 'package.json': { dependencies: { a: '1' } } }, false],
    ['npm ci', hook('tsc'), source, false],
    ['npm ci && npm run build', {}, source, false],
    ['npm ci && cp .env.example .env', {}, { '.env.example': '2' }, false],
    ['cp -r src gen', {}, source, false],
    ['cat src/*.js > bundle.js', {}, source, false],
    ['pip install .', {}, source, false],
    ['sh setup.sh', {}, source, false],
  ])('by %s in %o still counts after %o: %s', async (setup, more, change, counts) => {
    const before = await setupInputs(setup, treeOf({ ...files, ...more }));
    const after = await setupInputs(setup, treeOf({ ...files, ...more, ...change }));
    expect(before.join() === after.join()).toBe(counts);
  });
});

it.each([
  [
    "ENOENT: no such file or directory, open '/w/config/db.json'",
    ['config/db.json'],
    ['config/db.json'],
  ],
  ["Cannot find module './config/db'", ['config/db.json'], ['config/db.json']],
  ['DATABASE_URL is not set', [], ['.env']],
  ['cat: .env.example: No such file', [], ['.env']],
  ['Cannot find module dist/app.js', [], ['.env']],
])('finds the ignored files that a check wants from: %s', (output, named, likely) => {
  const absent = ['.env', '.env.production', 'config/db.json', 'dist/app.js', 'notes.txt'];
  expect(wantedAmong(absent, 'npm test', output)).toEqual({ named, likely });
});

it('gives a turn alone only once the others have ended, and starts none beside it', async () => {
  const turns = new CheckSlots(() => 2);
  const seen: string[] = [];
  const take = (name: string, alone = false) =>
    turns.take({ alone, signal: new AbortController().signal }, async (turn) => {
      await new Promise(setImmediate);
      seen.push(`${name} ${turn.place} ${turn.overlapped}`);
    });
  await Promise.all([take('a'), take('b'), take('c', true), take('d')]);
  expect(seen).toEqual(['a 1 true', 'b 2 true', 'c 1 false', 'd 1 false']);
});
