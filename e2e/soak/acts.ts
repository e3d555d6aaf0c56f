import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { lockFolder } from '../../src/main/store/locks/lock';
import { failedWith } from '../../src/shared/errors';
import { TEAMMATES } from './model';

/** An act may be refused for the reasons named. Anything else is a fault of the product. */
const unless = (codes, act) =>
  act.catch((error) => {
    if (!failedWith(error, ...codes)) throw error;
  });

export const openQuestion = async (call) =>
  (await call('request.list')).find(({ type }) => type === 'question');

/** Answers plans and reviews as they come, one in four with a no, until the answer is called. */
export function keepAnswering({ call, random }) {
  let stopped = false;
  const answering = (async () => {
    for (; !stopped; await setTimeout(200)) {
      for (const { id, type } of await call('request.list')) {
        if (type !== 'plan_approval' && type !== 'review') continue;
        // It may have been withdrawn just now, and the disk may be full.
        await unless(['refused'], call('request.answer', { id, approve: random.below(4) > 0 }));
      }
    }
  })();
  return () => {
    stopped = true;
    return answering;
  };
}

/** What users do to a team, running or not. `ledger` keeps what must be found at the end. */
export function userActs({ call, random, ledger, world, store, home }) {
  const anyTask = () => random.pick([...ledger.tasks]);
  const edit = (change) => unless(['cycle'], call('task.edit', { edits: [change] }));
  const running = async () =>
    random.pick((await call('task.list')).filter(({ status }) => status === 'in_progress'));
  const teammates = async () =>
    (await store.config.read()).members
      .map(({ name }) => name)
      .filter((one) => one !== 'team-lead');
  // git gives up if a file that it listed has gone, or another gc runs: only the damage counts.
  const gc = (...flags) =>
    execa('git', ['gc', '--quiet', ...flags], {
      cwd: world.repo.path,
      env: world.env,
      extendEnv: false,
      reject: false,
    });
  const aWhile = () => setTimeout(random.below(400));

  return {
    async addTask() {
      const { tasks } = await edit({ op: 'create', subject: 'More', blockedBy: [anyTask()] });
      ledger.tasks.add(tasks[0].id);
    },
    async addEdge() {
      const [id, after] = [anyTask(), anyTask()];
      const { status } = await call('task.get', { id });
      if (id !== after && status !== 'completed') await edit({ op: 'link', id, after });
    },
    async reassign() {
      const id = (await running())?.id ?? anyTask();
      await edit({ op: 'update', id, owner: random.pick(await teammates()) });
    },
    async release() {
      const task = await running();
      if (!task) return;
      // It may have been completed just now, and is then done again.
      await edit({ op: 'update', id: task.id, status: 'pending' });
    },
    async askToReview() {
      await edit({ op: 'update', id: (await running())?.id ?? anyTask(), review: true });
    },
    async deleteTask() {
      const task = await running();
      if (!task || ledger.tasks.size < 4) return;
      await edit({ op: 'delete', id: task.id });
      ledger.tasks.delete(task.id);
      ledger.deleted.add(task.id);
    },
    async landByHand() {
      const task = await running();
      const file = task && join(home.worktreesDir(store.name), task.owner, `task-${task.id}`);
      if (file && existsSync(file)) await unless(['refused'], call('task.done', { id: task.id }));
    },
    async takeBack() {
      const task = random.pick(
        (await call('task.list')).filter((one) => one.status === 'completed'),
      );
      const reach = task && (await unless(['refused'], call('task.revert', { id: task.id })));
      if (!reach || random.below(3) > 0) return;
      await aWhile();
      await unless(['refused'], call('task.undoRevert', { id: task.id }));
    },
    /** An editor that saves in place, slowly. */
    async garbleTask() {
      const task = await running();
      if (!task) return;
      const path = join(store.tasks.dir, `${task.id}.json`);
      const release = await lockFolder(path);
      const text = readFileSync(path, 'utf8');
      writeFileSync(path, text.slice(0, 20));
      await release();
      await aWhile();
      writeFileSync(path, text);
    },
    async message() {
      const question = await openQuestion(call);
      const text = `${question ? `Approve ${question.id}` : 'Hello'} (${random.below(1e9)})`;
      const to = random.pick(TEAMMATES);
      const sent = await unless(['not_found'], call('message.send', { to, text }));
      if (sent) ledger.messages.push({ to, text });
    },
    async interrupt() {
      const member = (await running())?.owner;
      if (member) await unless(['refused'], call('member.interrupt', { member }));
    },
    async pause() {
      await call('team.pause', { paused: true });
      await aWhile();
      await call('team.pause', { paused: false });
    },
    async replaceTeammate() {
      const member = (await running())?.owner;
      if (!member || !(await openQuestion(call))) return;
      await call('member.add', { name: `new-${random.below(1e9)}`, role: '', prompt: 'Help.' });
      await call('member.stop', { member });
      ledger.stopped.add(member);
    },
    async reword() {
      const id = (await running())?.id ?? anyTask();
      await edit({ op: 'update', id, description: `Version ${random.below(1e9)}` });
    },
    collectGarbage: () => gc(),
    pruneNow: () => gc('--prune=now'),
    async moveBase() {
      world.repo.write({ news: `${random.below(1e9)}\n` });
      world.repo.git('add', 'news');
      world.repo.git('commit', '-q', '-m', 'News', '--', 'news');
      ledger.head = world.repo.git('rev-parse', 'HEAD');
    },
  };
}
