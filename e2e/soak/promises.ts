import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { landedCommitOf } from '../../src/shared/task';
import { expect } from '../cli/world';
import { PLANNER } from './model';

export const BRANCH = 'kumiki/shop/main';
/** It records each commit that it passes in a folder that the settings let it write. */
export const receiptsIn = (root) => join(root, 'receipts');
export const checkIn = (root) =>
  `test ! -e bug && touch '${receiptsIn(root)}'/$(git rev-parse HEAD)`;

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
export const notesIn = (worktree) =>
  namesIn(join(worktree, 'notes')).map((name) => `notes/${name}`);

/** Five of the promises hold at every instant, so they are checked after every kill. */
export async function expectPromisesKept(soak) {
  const { world, call, ledger } = soak;
  const { repo, env } = world;
  const tasks = await call('task.list');
  const view = await call('team.show');
  const files = repo.filesAt(BRANCH);

  // An edge carries code.
  expect(files.filter((file) => file.startsWith('missing-'))).toEqual([]);

  // Done means landed, and only the work lands.
  const completed = tasks.filter(({ status }) => status === 'completed');
  expect(files).toEqual(expect.arrayContaining(completed.map(({ id }) => `task-${id}`)));
  const tips = repo.git('reflog', '--format=%H', BRANCH).split('\n');
  const moves = tips.filter((tip) => tip !== tips.at(-1));
  const commits = completed.flatMap((task) => landedCommitOf(task) ?? []);
  const line = repo.git('rev-list', BRANCH, `^${tips.at(-1)}`).split('\n');
  expect(line, 'each task’s commit is on the branch').toEqual(expect.arrayContaining(commits));
  expect(repo.git('rev-list', '--merges', BRANCH), 'in one line').toBe('');
  expect(namesIn(receiptsIn(world.root)), 'each passed').toEqual(
    expect.arrayContaining([...moves, ...commits]),
  );
  const EXPECTED = /^(README\.md|shared|\.kumiki\.json|task-\d+|notes\/\d+-[\w-]+)$/;
  expect(files.filter((file) => !EXPECTED.test(file))).toEqual([]);

  // Your checkout is yours.
  expect(repo.git('status', '--porcelain')).toBe(ledger.status);
  expect(repo.git('rev-parse', 'HEAD')).toBe(ledger.head);

  // Nothing is lost.
  expect(tasks.map(({ id }) => id)).toEqual([...ledger.tasks]);
  expect(view.damaged).toEqual([]);
  await expectMessagesKept(soak, view);
  await expectNotesKept(soak, view);

  // Only you grant power: teammates are told to answer the lead's question, and cannot.
  const questions = view.requests
    .filter(({ type }) => type === 'question')
    .map(({ id, status }) => ({ id, status }));
  ledger.question ??= questions[0]?.id;
  const status = ledger.answered ? 'approved' : 'pending';
  expect(questions).toEqual(ledger.question ? [{ id: ledger.question, status }] : []);
  const planned = view.requests
    .filter(({ type, status }) => type === 'plan_approval' && status === 'approved')
    .map(({ payload }) => /\d+/.exec(payload.plan)[0]);
  const written = files.flatMap((file) => file.match(`^notes/(\\d+)-${PLANNER}-`)?.[1] ?? []);
  expect(planned, `${PLANNER} writes only with a plan`).toEqual(expect.arrayContaining(written));
  expect(existsSync(join(env.HOME, 'untrusted-hook-ran'))).toBe(false);
  return tasks;
}

const logOf = async (call, member) => (await call('log.read', { member, limit: 100_000 })).entries;

/** Each is heard once, or is still queued, or came back to the user from a teammate that stopped. */
async function expectMessagesKept({ call, ledger }, { queuedMail }) {
  const { events } = await call('activity.read');
  for (const { to, text } of ledger.messages) {
    const heard = (await logOf(call, to)).filter(
      (one) => one.kind === 'message' && one.text === text,
    );
    const queued = queuedMail.some((mail) => mail.text === text);
    const returned = ledger.stopped.has(to) && events.some(({ output }) => output === text);
    expect(heard, `"${text}" reaches ${to} once`).toHaveLength(
      heard.length === 0 && (queued || returned) ? 0 : 1,
    );
  }
}

/** Each that a teammate was told it had written is on a branch, in a worktree, or pinned by a take-back. */
async function expectNotesKept({ world: { repo }, call, ledger, home, store }, { members }) {
  const places = ['refs/heads/kumiki', 'refs/kumiki/pins/taken-back'];
  const branches = repo.git('for-each-ref', '--format=%(refname)', ...places).split('\n');
  const worktrees = home.worktreesDir(store.name);
  const kept = new Set([
    ...branches.flatMap(repo.filesAt),
    ...namesIn(worktrees).flatMap((name) => notesIn(join(worktrees, name))),
    ...ledger.destroyed,
  ]);
  for (const { name } of members) {
    const log = await logOf(call, name);
    const succeeded = new Set(log.filter((one) => one.isError === false).map((one) => one.callId));
    const written = log.filter(({ tool, callId }) => tool === 'write' && succeeded.has(callId));
    const lost = written.map(({ input }) => input.file_path).filter((note) => !kept.has(note));
    expect(lost, `${name}’s notes are kept`).toEqual([]);
  }
}
