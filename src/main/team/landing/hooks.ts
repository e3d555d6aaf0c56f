import type { Task } from '../../../shared/task';
import { type HookOutcome, runHooks } from '../../exec/hooks/run';
import type { Hook, HookEvent } from '../../project/hooks';
import { accessOf, modelOf } from '../access';
import type { Run } from '../run/run';
import type { MemberWorktree } from '../worktree/member-worktree';

/** A hook that blocks this often in a row will not be satisfied, and each round costs a call. */
export const HOOK_BLOCK_LIMIT = 5;

/** Runs hooks in a member's worktree, with the fields that every event has and `fields`. */
export async function fireHooks(
  run: Run,
  { name, path, runner }: MemberWorktree,
  { event, hooks, fields }: { event: HookEvent; hooks: Hook[]; fields: object },
  signal: AbortSignal,
): Promise<HookOutcome> {
  const input = {
    hook_event_name: event,
    session_id: `${name}@${run.config.name}`,
    transcript_path: run.store.transcriptPath(name),
    cwd: path,
    teammate_name: name,
    team_name: run.config.name,
    agent_type: run.member(name)?.role,
    ...fields,
  };
  const result = await runHooks({
    event,
    hooks: { [event]: hooks },
    input,
    runner,
    signal,
    askModel: run.context.engine.hookModel({
      runner,
      model: modelOf(run.config, run.context.settings, run.member(name)),
      spender: run.meter.spenderFor(name),
    }),
  });
  if (result.message) run.notice({ level: 'warning', member: name, text: result.message });
  return result;
}

/** Undefined if the project has no such hook. */
async function fire(
  run: Run,
  worktree: MemberWorktree,
  event: HookEvent,
  fields: object,
  signal: AbortSignal,
): Promise<HookOutcome | undefined> {
  const hooks = run.context.project.hooks[event];
  if (hooks.length === 0) return undefined;
  const { name } = worktree;
  await worktree.warm(signal);
  const result = await run.showing(
    name,
    { state: 'working', detail: `Running ${event} hooks` },
    () => fireHooks(run, worktree, { event, hooks, fields }, signal),
  );
  signal.throwIfAborted();
  for (const text of result.errors) run.notice({ level: 'warning', member: name, text });
  return result;
}

export function taskCompletedHooks(
  run: Run,
  worktree: MemberWorktree,
  task: Task,
  signal: AbortSignal,
): Promise<HookOutcome | undefined> {
  const fields = {
    task_id: task.id,
    task_subject: task.subject,
    task_description: task.description,
  };
  return fire(run, worktree, 'TaskCompleted', fields, signal);
}

export function teammateIdleHooks(
  run: Run,
  worktree: MemberWorktree,
  signal: AbortSignal,
): Promise<HookOutcome | undefined> {
  const fields = {
    permission_mode: accessOf(
      run.config,
      worktree.name,
      run.members.get(worktree.name)?.assignment.toldTaskId,
    ).mode,
  };
  return fire(run, worktree, 'TeammateIdle', fields, signal);
}
