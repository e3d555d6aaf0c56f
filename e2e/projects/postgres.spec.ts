import { bash, write } from '../../test/support/model';
import { startPostgres } from './postgres';
import { expect, goalToMerge, test } from './support';

/** Each query in `queries/` names its answer in its first line. Each run leaves a row. */
const suite = (url) => `
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const { readdirSync, readFileSync } = require('node:fs');
const query = (sql) => execFileSync('psql', ['-XAt', '-c', sql, '${url}']).toString().trim();
const names = readdirSync('queries');
for (const name of names) {
  const sql = readFileSync('queries/' + name, 'utf8');
  assert.equal(query(sql), /^-- (.*)/.exec(sql)[1]);
}
query('insert into runs values (' + names.length + ')');
console.log(names.length + ' queries passed');
`;

let database;
test.beforeEach(async () => void (database = await startPostgres()));
test.afterEach(() => database?.stop());

test('a project whose tests query PostgreSQL goes from a goal to a merge', async ({ world }) => {
  database.query('create table runs (queries int); create table prices as values (2), (5)');
  const results = await goalToMerge(world, {
    files: {
      '.kumiki.json': { check: 'npm test', sandbox: { ports: [database.port] } },
      'package.json': { scripts: { test: 'node test.cjs' } },
      'test.cjs': suite(database.url),
      'queries/count.sql': '-- 2\nselect count(*) from prices',
    },
    work: [write('queries/total.sql', '-- 7\nselect sum(column1) from prices'), bash('npm test')],
  });
  expect(JSON.stringify(results)).toContain('2 queries passed');
  // Alice's own run, the landing's check and the merge's.
  expect(database.query('select count(*) from runs where queries = 2')).toBe('3');
  expect(world.repo.filesAt('main')).toContain('queries/total.sql');
});
