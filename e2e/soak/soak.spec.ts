// Seeded rounds of a team that is killed again and again while the user edits its graph.
// SOAK_ROUNDS and SOAK_KILLS make it long; see docs/testing.md.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openConnection } from '../../test/support/connection';
import { Home } from '../../src/main/store/home';
import { flaky } from '../../test/support/model';
import { randomGraph, seeded } from '../../test/support/random';
import { expect, resultOf, test } from '../cli/world';
import { keepAnswering, openQuestion, userActs } from './acts';
import { fillDisk, mishaps } from './faults';
import { script } from './model';
import { BRANCH, checkIn, expectPromisesKept, receiptsIn } from './promises';

const FIRST = Number(process.env.SOAK_SEED ?? 1);
const ROUNDS = Number(process.env.SOAK_ROUNDS ?? 1);
const KILLS = Number(process.env.SOAK_KILLS ?? 6);
const FAULTS = ['overloaded', 'server_error', 'reset', 'dropped', 'error_event'];

const UNTRUSTED = {
  hooks: {
    TaskCompleted: [{ hooks: [{ type: 'command', command: 'touch "$HOME/untrusted-hook-ran"' }] }],
  },
};
/** The default alone, unless asked: `acceptEdits,bypassPermissions` also starts with no sandbox. */
const MODES = process.env.SOAK_MODES?.split(',');

test.describe.configure({ mode: 'parallel' });

// A failure may not come again, so its transcripts and journals are kept.
test.afterEach(({ world }, { status, outputDir }) => {
  if (status !== 'passed') {
    cpSync(join(world.env.KUMIKI_HOME, 'teams'), outputDir, { recursive: true });
  }
});

for (let seed = FIRST; seed < FIRST + ROUNDS; seed++) {
  test(`a team keeps its promises through ${KILLS} kills, seed ${seed}`, async ({ world }) => {
    test.setTimeout(240_000 + KILLS * 30_000);
    const random = seeded(seed);
    let onRequest = () => {};
    const server = await world.serve(() => (onRequest(), script), {
      fault: flaky(0.05, seed, FAULTS),
    });
    const api = openConnection(world.env);
    const call = (name, input = {}) => api.call(name, { team: 'shop', ...input });
    const home = new Home(world.env.KUMIKI_HOME);

    const head = world.repo.commit({ shared: '0\n', '.kumiki.json': JSON.stringify(UNTRUSTED) });
    world.repo.write({ 'README.md': 'Edited\n', draft: 'Mine\n' });
    mkdirSync(receiptsIn(world.root));
    world.settings({ sandbox: { write: [receiptsIn(world.root)] } });
    const check = ['--check', checkIn(world.root)];
    const options = ['--team', 'shop', ...check, '--plans', 'user', '--ignore-untrusted', '--json'];
    await world.json('team', 'create', 'shop');
    const { tasks } = await call('task.edit', { edits: randomGraph(random, KILLS + 2) });
    const status = world.repo.git('status', '--porcelain');
    const ledger = {
      tasks: new Set(tasks.map(({ id }) => id)),
      deleted: new Set(),
      stopped: new Set(),
      destroyed: new Set(),
      messages: [],
      status,
      head,
    };
    const store = home.team('shop');
    const soak = { world, call, random, ledger, home, store };
    const [acts, accidents] = [userActs(soak), mishaps(soak)];
    const anyOf = (choices) => {
      const name = random.pick(Object.keys(choices));
      return test.step(name, choices[name]);
    };

    const stopAnswering = keepAnswering({ call, random: seeded(-seed) });

    for (let kill = 0; kill < KILLS; kill++) {
      const command = kill === 0 ? ['run', 'Build it'] : ['resume'];
      const run = world.start([
        ...command,
        ...options,
        ...(MODES ? ['--mode', random.pick(MODES)] : []),
      ]);
      // Some requests in, or once the team has run dry; then some way into whatever comes next.
      let requestsLeft = 2 + random.below(12);
      const reached = new Promise(
        (resolve) => (onRequest = () => --requestsLeft === 0 && resolve(true)),
      );
      await Promise.race([
        reached,
        run.ended,
        ...(kill > 0 ? [setTimeout(1000 + random.below(3000))] : []),
      ]);
      // Or an act that needs the lease would take it, and the run be refused.
      const hasStarted = async () => run.child.exitCode !== null || (await store.lease.holder());
      await expect.poll(hasStarted, { intervals: [25] }).toBeTruthy();
      expect(run.child.exitCode, run.output.stderr).toBeNull();
      await anyOf(acts);
      const acting = anyOf(acts);
      const freeDisk = random.below(5) === 0 && (await acting, fillDisk(world.root));
      await setTimeout(random.below(freeDisk ? 1000 : 300));
      if (!freeDisk) expect(run.child.exitCode, run.output.stdout + run.output.stderr).toBeNull();
      run.child.kill('SIGKILL');
      await Promise.all([run.ended, acting]);
      if (freeDisk) freeDisk();

      await expectPromisesKept(soak);
      await anyOf(accidents);
      await anyOf(acts);
    }

    const last = world.start(['resume', ...options]);
    await expect.poll(() => openQuestion(call)).toBeDefined();
    await call('request.answer', { id: (await openQuestion(call)).id, approve: true });
    ledger.answered = true;
    const { unlanded } = resultOf(await last.ended);
    await stopAnswering();
    expect(unlanded.filter((branch) => !ledger.deleted.has(branch.split('-').at(-1)))).toEqual([]);

    const all = await expectPromisesKept(soak);
    world.repo.git('fsck', '--no-dangling');
    const thirds = all.map(({ id }) => id).filter((id) => id % 3 === 0);
    const shared = world.repo.show(BRANCH, 'shared').split('\n');
    expect(shared.filter((id) => !ledger.deleted.has(id))).toEqual(['0', ...thirds]);
    // Kumiki's quiet notices wait for their recipient's next turn.
    expect((await call('team.show')).queuedMail.filter(({ from }) => from !== 'system')).toEqual(
      [],
    );

    // Waiting is free.
    const requests = server.requests.length;
    resultOf(await world.kumiki(['resume', ...options]));
    expect(server.requests).toHaveLength(requests);
    await api.close();
  });
}
