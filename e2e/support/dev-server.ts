import { bash, cast, complete, createTask, hold, on, spawn, story } from '../../test/support/model';

/** A project whose `npm run dev` serves its `page.txt`. */
export const DEV_PROJECT = {
  'package.json': JSON.stringify({ scripts: { dev: 'node server.cjs' } }),
  'page.txt': 'empty',
  'server.cjs': `
require('http').createServer((_, response) => response.end(require('fs').readFileSync('page.txt')))
  .listen(0, 'localhost', function () { console.log('Ready at http://localhost:' + this.address().port); });`,
};

/** Alice changes the page and starts the server. She completes her task once she is released. */
export function servingTeam() {
  const held = hold();
  const serve = 'printf cart > page.txt; npm run dev > $TMPDIR/log &';
  const start = bash(`${serve} until grep -qs Ready $TMPDIR/log; do sleep 0.05; done`);
  const script = cast({
    'team-lead': story(on('prompt', [createTask('cart'), spawn('alice')], 'Started.')),
    alice: story(on('task_assignment', start, held.before(complete()), 'Landed.')),
  });
  return { script, held };
}

/** What the address serves, or `gone`. */
export const pageAt = (url) =>
  fetch(url).then(
    (response) => response.text(),
    () => 'gone',
  );
