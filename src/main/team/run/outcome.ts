import { isUnchecked } from '../../../shared/project/commands';
import { messageOf } from '../../../shared/errors';
import { branchPrefix, LEAD, taskBranch } from '../../../shared/names';
import { progressOf } from '../../../shared/task';
import type { Outcome } from '../../../shared/team';
import { unmergedBranches } from '../../git/refs';
import { QUIT } from '../../engines/engine';
import type { LiveMember } from '../member/member';
import type { LeasedTeam } from './wiring/leased-team';
import type { MemberWorktree } from '../worktree/member-worktree';
import { stallReasons } from '../tasks/stalls';
import { bareOutcome } from './stop';

type Members = ReadonlyMap<string, LiveMember>;

/** Stops the members, puts all their work on branches, and stores how the run ended. */
export async function concludeRun(team: LeasedTeam, members: Members): Promise<Outcome> {
  let outcome = bareOutcome(verdictOf(team, members));
  try {
    team.background.abort(QUIT);
    await Promise.all([
      storeStop(team, outcome),
      ...[...members.values()].map((member) => member.close(QUIT)),
    ]);
    await team.background.drain();
    await Promise.all(team.worktrees.all.map(putAway));
    for (const { id } of team.requests.incidental) {
      await team.requests.withdraw(id, 'The run has ended.');
    }
    const summary = members.get(LEAD)?.log.lastText ?? '';
    outcome = { ...outcome, summary, unlanded: await unlandedBranches(team), endedAt: Date.now() };
    outcome.unchecked = (await team.store.tasks.list()).filter(isUnchecked).length || undefined;
    await team.background.drain();
    if (team.background.halted?.resumes) return outcome;
    await team.store.config.update((config) => ({ ...config, outcome }));
    await team.store.events.append({ type: 'run', at: Date.now(), phase: 'ended' });
    return outcome;
  } catch (error) {
    return { ...outcome, status: 'failed', reason: outcome.reason ?? messageOf(error) };
  } finally {
    await team.close();
  }
}

/** Stopping takes a while, and a run that is killed meanwhile must not be resumed as interrupted. */
async function storeStop({ background, store }: LeasedTeam, outcome: Outcome): Promise<void> {
  if (outcome.status !== 'stopped' || background.halted?.resumes) return;
  // It is news only once it is whole, and a failure to store it comes up again then.
  await store.config
    .update((config) => ({ ...config, outcome: { ...outcome, seen: true } }))
    .catch(() => undefined);
}

async function putAway(worktree: MemberWorktree): Promise<void> {
  await worktree.close();
  await worktree.keep().catch((error: unknown) => worktree.reportLeftovers(error));
}

function verdictOf(
  { background: { halted }, config, board, store }: LeasedTeam,
  members: Members,
): Pick<Outcome, 'status' | 'reason'> {
  if (halted) return { status: halted.status, reason: halted.reason };
  const failure = members.get(LEAD)?.stopState.failure;
  if (failure) return { status: 'failed', reason: `The lead failed: ${failure}` };
  if (config.current.draft) return { status: 'drafted' };
  const damaged = store.tasks.damaged.map(
    ({ path, problem }) => `${path} cannot be read: ${problem}`,
  );
  const reasons = [
    ...stallReasons(board, config.current, (name) => members.get(name)?.stopState.failure),
    ...damaged,
  ];
  if (reasons.length > 0) return { status: 'stalled', reason: reasons.join(' ') };
  const failures = [...members.values()].flatMap(({ name, stopState: { failure } }) =>
    failure ? `${name} failed: ${failure}` : [],
  );
  return { status: 'finished', reason: failures.join(' ') || undefined };
}

async function unlandedBranches({ config, branch, board }: LeasedTeam): Promise<string[]> {
  const { name } = config.current;
  const branches = await unmergedBranches(branch.repo.root, branchPrefix(name), branch.name);
  // The commits of a task that Kumiki completed may add up to no change.
  const completed = board.all.filter(
    (task) => task.status === 'completed' && progressOf(task).completedAt,
  );
  const done = new Set(completed.map(({ id }) => taskBranch(name, id)));
  return branches.filter((one) => !done.has(one));
}
