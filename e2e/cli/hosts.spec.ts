import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import {
  call,
  cast,
  complete,
  createTask,
  on,
  spawn,
  steps,
  story,
  write,
} from '../../test/support/model';
import { makeRepo } from '../../test/support/repo';
import { startSshd } from '../../test/support/sshd';
import { test as base, expect, resultOf } from './world';

/** Whatever is started on that machine, detached or not, ends with its sshd. */
const test = base.extend({
  startBox: async ({ world }, use) => {
    let box;
    await use(async (options) => {
      box = await startSshd(join(world.root, 'box'), options);
      world.env.PATH = box.PATH;
      return box;
    });
    await box?.close();
  },
});

const BOX = ['--host', 'box'];
const ask = call('AskUser', { question: 'Go on?' });

test('a team on a host outlives its link and its terminal', async ({ world, startBox }) => {
  const server = await world.serve(
    cast({
      'team-lead': story(
        on('Build', [createTask('Cart'), spawn('alice')], 'Started.'),
        on('Wait', ask),
      ),
      alice: story(on('task_assignment', ask, write('cart.js', '1'), complete(), 'Landed.')),
    }),
  );
  const box = await startBox({ baseUrl: server.url, env: { ANTHROPIC_API_KEY: undefined } });
  const repo = makeRepo(join(box.home, 'shop'), undefined, box.env);
  const run = (goal, team) =>
    world.start(['run', goal, '--team', team, '--repo', '~/shop', ...BOX]);

  // Both start a server at once, and this machine's key goes to neither.
  const added = await Promise.all([
    world.kumiki(['host', 'add', 'box']),
    world.kumiki(['host', 'add', 'same', '--via', 'ssh box']),
  ]);
  for (const { stderr } of added) expect(stderr).toContain('has no API key');
  resultOf(
    await world.kumiki(['host', 'key', 'same', '--json'], { input: 'sk-ant-for-the-box\n' }),
  );
  expect((await world.kumiki(['run', 'Cart', '--team', 'shop', ...BOX])).stderr).toContain(
    '--repo',
  );

  const first = run('Build', 'shop');
  await first.shows('kumiki --host box request ');
  box.cut();
  await first.shows('Trying again');
  box.mend();
  await first.shows('Connected to box again.');
  first.child.kill('SIGHUP');
  expect((await first.ended).stdout).toContain('shop goes on');

  // Ctrl-C stops the team of that command, and no other.
  const second = run('Wait', 'other');
  await second.shows('kumiki --host box request ');
  second.child.kill('SIGINT');
  expect((await second.ended).stderr).toContain(
    'Go on with: kumiki --host box resume --team other',
  );
  expect((await world.json('host', 'list'))[0]).toMatchObject({ running: ['shop'] });

  const following = world.start([...BOX, 'resume', '--team', 'shop', '--json']);
  await following.shows('kumiki --host box request ');
  const [{ id }] = await world.json('request', 'list', '--team', 'shop', ...BOX);
  await world.json('request', 'approve', id, '--feedback', 'Yes', '--team', 'shop', ...BOX);
  const { status, branch } = resultOf(await following.ended);
  expect(status).toBe('finished');
  await world.json('merge', branch, '--repo', 'shop', ...BOX);
  expect(existsSync(join(repo.path, 'cart.js'))).toBe(true);
  expect(existsSync(join(world.env.KUMIKI_HOME, 'teams'))).toBe(false);

  const attached = join(world.root, 'plan.txt');
  writeFileSync(attached, 'Only on the laptop.');
  const third = world.start(
    ['run', 'Wait', '--team', 'cut', '--repo', 'shop', '--attach', attached].concat(BOX),
  );
  await third.shows('kumiki --host box request ');
  const [copy] = JSON.stringify(server.requests.at(-1).body).match(/\/[^\s"]*plan\.txt/);
  expect(copy).toContain(join(world.root, 'box'));
  expect(readFileSync(copy, 'utf8')).toBe('Only on the laptop.');

  // Its key goes with the server, so this team would wait for one. A stop holds it all the same.
  await promisify(execFile)('ssh', ['box', 'kumiki serve --stop --resume-later'], {
    env: world.env,
  });
  await third.ended;
  await world.json('host', 'stop', 'box');
  expect((await world.json('host', 'list'))[0].state.cause).toBe('stopped');
  expect((await world.json('team', 'show', 'cut', ...BOX)).outcome.status).toBe('stopped');
});

test('a host that cannot be used says why, and one without Kumiki gets it', async ({
  world,
  startBox,
}) => {
  const box = await startBox({ hasKumiki: false, profile: "printf '\\033]0;x\\007Welcome!'" });
  for (const [name, why] of [
    ['stranger', 'is not known'],
    ['impostor', 'has changed'],
    ['locked', 'refused the login'],
  ]) {
    expect((await world.kumiki(['host', 'add', name])).stderr).toContain(why);
  }
  expect(await world.refusal(['team', 'list', '--host', 'locked'])).toContain('refused the login');
  const env = { KUMIKI_AGENT: 'alice' };
  expect(await world.refusal(['team', 'list', '--host', 'locked'], { env })).toContain(
    'Only the user',
  );

  // In place of the registry, which this test does not use.
  const bin = box.env.PATH.split(':')[0];
  mkdirSync(bin, { recursive: true });
  const install = `[ -e node_modules ] || ln -s '${resolve('node_modules')}' .`;
  writeFileSync(join(bin, 'npm'), `#!/bin/sh\n${install}\n`, { mode: 0o755 });
  const builds = join(box.home, '.kumiki/server');
  const cliOf = (build) => join(builds, build, 'out/main/cli.js');
  for (const build of ['earlier', 'last']) {
    mkdirSync(dirname(cliOf(build)), { recursive: true });
    writeFileSync(cliOf(build), '');
  }
  writeFileSync(join(builds, 'kumiki'), `exec node '${cliOf('last')}'`);
  const adding = world.start(['host', 'add', 'box'], { terminal: true });
  await adding.shows('Kumiki is not installed on box');
  await adding.answer('Install it', 'y');
  await adding.shows('Added box. ');
  expect(readdirSync(builds).sort()).toEqual([expect.stringMatching(/^\d/), 'kumiki', 'last']);
  const listed = await world.kumiki(['team', 'list', ...BOX, '--json']);
  expect(resultOf(listed)).toEqual([]);
  expect(listed.stderr).toContain('The shell on box prints "]0;x Welcome!"');

  expect(await world.json('host', 'install', 'box')).toMatchObject({ name: 'box' });
  expect(await world.json('team', 'list', ...BOX)).toEqual([]);
  await world.json('host', 'remove', 'box');
  expect(await world.refusal(['host', 'stop', 'box'])).toContain('no host');
});

test("a terminal sees another's run as it streams, and its Ctrl-C leaves it running", async ({
  world,
}) => {
  // The reply goes on until the test ends.
  await world.serve(cast({ 'team-lead': steps(ask, 'word '.repeat(20_000)) }), { pace: 20 });
  const run = world.start(['run', 'Cart', '--team', 'shop']);
  const { id } = await world.nextRequest(run, 'shop');
  const log = world.start(['log', 'team-lead', '--team', 'shop', '--follow'], { terminal: true });
  const following = world.start(['follow', '--team', 'shop']);
  await following.shows('Go on?');
  following.child.kill('SIGINT');
  expect(await following.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('goes on'),
  });

  await world.json('request', 'approve', id, '--feedback', 'Yes', '--team', 'shop');
  await log.shows('word word word');
  await world.json('team', 'stop', 'shop');
  expect((await world.json('team', 'show', 'shop')).outcome.status).toBe('stopped');
  expect((await run.ended).code).toBe(1);
});
