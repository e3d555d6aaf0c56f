import type { Task } from '../../shared/task';
import { runHooks } from '../agent/hooks/run';
import { accessOf, isBoxed, modelOf } from './member/access';
import type { Run } from './run';
import type { Workspace } from './worktree/workspace';

/** A hook that blocks this often in a row will not be satisfied, and each round costs a call. */
export const HOOK_BLOCK_LIMIT = 5;

type HookResult = Awaited<ReturnType<typeof runHooks>>;
type HookEvent = 'TeammateIdle' | 'TaskCompleted';

/** Undefined if the project has no such hook. */
async function fire(
  run: Run,
  workspace: Workspace,
  event: HookEvent,
  fields: object,
  signal: AbortSignal,
): Promise<HookResult | undefined> {
  const { hooks } = run.context.project;
  if (hooks[event].length === 0) return undefined;
  const { name, path, bench } = workspace;
  await workspace.warm(signal);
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
  const result = await run.showing(
    name,
    { state: 'working', detail: `Running ${event} hooks` },
    () =>
      runHooks({
        event,
        hooks,
        input,
        bench,
        signal,
        boxed: isBoxed(run),
        model: run.meter.modelFor(name),
        modelId: modelOf(run.config, run.context.settings, run.member(name)),
      }),
  );
  signal.throwIfAborted();
  for (const text of result.errors) run.notice({ level: 'warning', member: name, text });
  return result;
}

export function taskCompletedHooks(
  run: Run,
  workspace: Workspace,
  task: Task,
  signal: AbortSignal,
): Promise<HookResult | undefined> {
  const fields = {
    task_id: task.id,
    task_subject: task.subject,
    task_description: task.description,
  };
  return fire(run, workspace, 'TaskCompleted', fields, signal);
}

export function teammateIdleHooks(
  run: Run,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<HookResult | undefined> {
  const fields = { permission_mode: accessOf(run, workspace.name).mode };
  return fire(run, workspace, 'TeammateIdle', fields, signal);
}
