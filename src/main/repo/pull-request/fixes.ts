import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import type { News, PullRequest } from '../../../shared/git/pull-request';
import { USER } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { destinationOf, fetchBranch } from '../../git/remote';
import { asInformation, paragraphs } from '../../lib/text';
import { type HeldLock, ProcessLock } from '../../store/locks/process-lock';
import type { TeamStore } from '../../store/team-store';
import { createMergeTask } from '../../team/tasks/merge-task';
import { openReviewed } from '../merge/preview';
import type { UserEnvironment } from '../user-environment';
import { withChanged, withProblem } from './news';
import { landedFixes, push } from './publish';

const LOCK_RETRY_MS = 200;

/** One process at a time hands over or pushes, however long the user's hooks take. */
async function inTurn<T>(store: TeamStore, signal: AbortSignal, act: () => Promise<T>): Promise<T> {
  const lock = new ProcessLock(join(store.dir, '.locks', 'pull-request'));
  let held: HeldLock | undefined;
  while (!held) {
    const taken = await lock.take();
    if ('release' in taken) held = taken;
    else await setTimeout(LOCK_RETRY_MS, undefined, { signal });
  }
  return act().finally(held.release);
}

function taskFor({ kind, title, text, url }: News): { subject: string; description: string } {
  const [subject, work, source] =
    kind === 'check'
      ? [
          `Fix the pull request: ${title.replace(/^The/, 'the')}`,
          'Find the cause and fix it, without weakening the check. If it is not in the code, change nothing, and say so in your note.',
          'What the check reported',
        ]
      : [
          `Address the pull request's review: ${title}`,
          'Make the changes to the code that it rightly asks for. Say in your note what you left, and why.',
          'What was written there',
        ];
  const description = paragraphs(
    `On the team's pull request: ${url}`,
    `${work} Kumiki pushes your work when it has landed.`,
    asInformation(source, text),
  );
  return { subject, description };
}

export async function requireNews(
  store: TeamStore,
  id: string,
): Promise<{ pull: PullRequest; news: News }> {
  const pull = await store.pullRequest.read();
  const news = pull?.news.find((one) => one.id === id);
  if (pull && news) return { pull, news };
  throw new KumikiError('not_found', `The pull request of ${store.name} has no item ${id}.`);
}

/** Makes a task of it. Asked again, also after a crash, it gives the same task. */
export function handOver(store: TeamStore, id: string, signal: AbortSignal): Promise<Task> {
  async function create(pull: PullRequest, news: News, createKey: string): Promise<Task> {
    if (news.kind !== 'commits') {
      return store.tasks.create(taskFor(news), { createdBy: USER, createKey });
    }
    const { repo, branch } = await store.config.read();
    const { remote } = await destinationOf(repo, branch, pull.into);
    const ref = await fetchBranch(repo, remote, branch, signal);
    return createMergeTask(store, ref, undefined, createKey);
  }

  return inTurn(store, signal, async () => {
    const { pull, news } = await requireNews(store, id);
    if (news.kind === 'problem') {
      throw new KumikiError('refused', `Only you can mend this. ${news.text}`);
    }
    const key = `${pull.url} ${id}`;
    const made = (await store.tasks.list()).find((task) => progressOf(task).createKey === key);
    if (made && news.taskId === made.id) return made;
    const task = made ?? (await create(pull, news, key));
    await store.pullRequest.update(pull.url, (now) =>
      withChanged(now, (one) => one.id === id, { status: 'handed', taskId: task.id }),
    );
    return task;
  });
}

/** Pushes the team branch if a fix has landed on it. What stops that becomes news. */
export async function pushFixes(
  user: UserEnvironment,
  store: TeamStore,
  signal: AbortSignal,
): Promise<void> {
  await inTurn(store, signal, async () => {
    const due = await landedFixes(store);
    if (!due) return;
    const { url, into } = due.pull;
    // One that has landed again still says that it is pushed.
    await store.pullRequest.update(url, (pull) =>
      withChanged(pull, ({ id }) => due.fixes.has(id), { status: 'handed' }),
    );
    try {
      const { repo, branch } = await store.config.read();
      const merge = await openReviewed(user, { repo, branch, into });
      await push(user, merge, { signal, onOutput: () => undefined });
    } catch (error) {
      if (signal.aborted || !(error instanceof KumikiError)) throw error;
      await store.pullRequest.update(url, (pull) => withProblem(pull, 'push', error.message));
    }
  });
}
