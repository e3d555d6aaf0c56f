import { join } from 'node:path';
import { expect, it } from 'vitest';
import { leftoversAmong } from '../../../src/main/git/commit/leftover-kinds';
import { findLeftovers, leftoversInCommits } from '../../../src/main/git/commit/leftovers';
import { snapshotWorktree } from '../../../src/main/git/commit/snapshot';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { sh } from './support';

const namesOf = (leftovers) => leftovers.map(({ name }) => name);
const among = (names) => namesOf(leftoversAmong(names.map((name) => ({ name, size: 1 }))));

it('knows secrets files by name, and asks nothing of examples or code', () => {
  const secrets = ['.env', 'api/.env.local', 'prod.env', 'tls/server.key', '.aws/credentials'];
  const others = ['.env.example', '.env.local.sample', 'example.env', '.env.d.ts', 'src/env.ts'];
  expect(among([...secrets, ...others, 'id_rsa.pub', 'secrets.example.json'])).toEqual(secrets);
});

it('names a dependency folder once, and takes no source folder for one', () => {
  const packages = ['web/node_modules/a/node_modules/b/.env', 'web/node_modules/c.js'];
  const python = ['env/pyvenv.cfg', 'env/bin/python', 'src/venv/create.py', 'vendor/chart.js'];
  expect(among([...packages, ...python])).toEqual(['web/node_modules', 'env']);
});

it('asks only about what is new, or has newly grown too large', async () => {
  const repo = makeRepo(join(scratch(), 'repo'), { '.env': '', 'node_modules/a.js': '', db: '' });
  sh(repo.path, 'truncate -s 11M film; truncate -s 12M song');
  const start = repo.commit({});
  sh(
    repo.path,
    `echo A=1 >.env; echo >node_modules/b.js; echo >>film; mv song tune
     truncate -s 10000000 fits; truncate -s 10000001 db; echo >.env.local`,
  );
  expect(namesOf(await findLeftovers(repo.path, [start]))).toEqual(['.env.local', 'db']);
  repo.commit({});
  sh(repo.path, 'rm .env.local db');
  const committed = await leftoversInCommits(repo.path, repo.commit({}), [start]);
  expect(namesOf(committed)).toEqual(['.env.local', 'db']);
});

it('writes no object for a leftover in a snapshot', async () => {
  const repo = makeRepo(join(scratch(), 'repo'));
  repo.write({ '.env': 'TOKEN=1', 'é [a]/node_modules/x/i.js': 'package', 'app/a': '', work: '' });
  sh(repo.path, 'git init -q app');
  expect(repo.filesAt(await snapshotWorktree(repo.path))).toEqual(['README.md', 'work']);
  for (const name of ['.env', 'é [a]/node_modules/x/i.js']) {
    expect(() => repo.git('cat-file', '-e', repo.git('hash-object', name))).toThrow();
  }
});
