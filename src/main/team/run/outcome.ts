import { isUnchecked } from '../../../shared/commands';
import { messageOf } from '../../../shared/errors';
import { branchPrefix, LEAD, taskBranch } from '../../../shared/names';
import { progressOf } from '../../../shared/task';
import type { Outcome } from '../../../shared/team';
import { unmergedBranches } from '../../git/refs';
import type { OpenRun } from './open-run';
import type { Run } from './run';
import { stallReasons } from '../tasks/stalls';

/** Stops the members, puts all their work on branches, and stores how the run ended. */
export async function concludeRun({ run, close }: OpenRun): Promise<Outcome> {
  let outcome: Outcome = { ...verdictOf(run), summary: '', unlanded: [], endedAt: Date.now() };
  const store = async (): Promise<void> => {
    await Promise.all(run.worktrees.all.map((worktree) => putAway(run, worktree.name)));
    for (const { id } of run.requests.incidental)
      await run.requests.withdraw(id, 'The run has ended.');
    const summary = run.members.get(LEAD)?.log.lastText ?? '';
    outcome = { ...outcome, summary, unlanded: await unlandedBranches(run), endedAt: Date.now() };
    outcome.unchecked = (await run.store.tasks.list()).filter(isUnchecked).length || undefined;
    await run.drain();
    if (run.halted?.resumes) return;
    await run.store.config.update((config) => ({ ...config, outcome }));
    await run.store.events.append({ type: 'run', at: Date.now(), phase: 'ended' });
  };
  try {
    await close(store);
    return outcome;
  } catch (error) {
    return { ...outcome, status: 'failed', reason: outcome.reason ?? messageOf(error) };
  }
}

async function putAway(run: Run, name: string): Promise<void> {
  const worktree = run.worktrees.of(name);
  await worktree.close();
  await worktree.keep().catch((error: unknown) => worktree.reportLeftovers(error));
}

function verdictOf(run: Run): Pick<Outcome, 'status' | 'reason'> {
  if (run.halted) return { status: run.halted.status, reason: run.halted.reason };
  const failure = run.members.get(LEAD)?.stopState.failure;
  if (failure) return { status: 'failed', reason: `The lead failed: ${failure}` };
  if (run.config.draft) return { status: 'drafted' };
  const damaged = run.store.tasks.damaged.map(
    ({ path, problem }) => `${path} cannot be read: ${problem}`,
  );
  const reasons = [
    ...stallReasons(run.board, run.config, (name) => run.members.get(name)?.stopState.failure),
    ...damaged,
  ];
  if (reasons.length > 0) return { status: 'stalled', reason: reasons.join(' ') };
  const failures = [...run.members.values()].flatMap(({ name, stopState: { failure } }) =>
    failure ? `${name} failed: ${failure}` : [],
  );
  return { status: 'finished', reason: failures.join(' ') || undefined };
}

async function unlandedBranches(run: Run): Promise<string[]> {
  const { name, branch } = run.config;
  const branches = await unmergedBranches(run.context.repo.root, branchPrefix(name), branch);
  // The commits of a task that Kumiki completed may add up to no change.
  const completed = run.board.all.filter(
    (task) => task.status === 'completed' && progressOf(task).completedAt,
  );
  const done = new Set(completed.map(({ id }) => taskBranch(name, id)));
  return branches.filter((one) => !done.has(one));
}
