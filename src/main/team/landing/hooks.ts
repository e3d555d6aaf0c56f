import { join } from 'node:path';
import type { Task } from '../../../shared/task';
import { type AskModel, type HookOutcome, runHooks } from '../../exec/hooks/run';
import { OUTPUT_SHOWN } from '../../git/merge/run-hook';
import { type CheckoutHooks, hasHook } from '../../git/read/hooks';
import { quote } from '../../lib/quote';
import type { Hook, HookEvent } from '../../project/hooks';
import type { Project } from '../../project/settings';
import type { ActivityLog } from '../activity-log';
import type { LiveConfig } from '../live-config';
import type { Statuses } from '../statuses';
import type { AgentWorktree } from '../worktree/agent-worktree';
import type { MemberWorktree } from '../worktree/member-worktree';

const GIT_HOOK_SECONDS = 600;

/** The project's hooks, as they run in a member's worktree. */
export class TeamHooks {
  constructor(
    private readonly project: Pick<Project, 'hooks' | 'trust'>,
    private readonly config: LiveConfig,
    private readonly statuses: Statuses,
    private readonly activity: ActivityLog,
    private readonly agentOf: (worktree: AgentWorktree) => {
      transcript: string;
      askModel: AskModel;
    },
  ) {}

  /** Runs `hooks` with the fields that every event has, and `fields`. */
  async fire(
    worktree: AgentWorktree,
    { event, hooks, fields }: { event: HookEvent; hooks: Hook[]; fields: object },
    signal: AbortSignal,
  ): Promise<HookOutcome> {
    const { name, path, runner } = worktree;
    const { transcript, askModel } = this.agentOf(worktree);
    const team = this.config.current.name;
    const input = {
      hook_event_name: event,
      session_id: `${name}@${team}`,
      transcript_path: transcript,
      cwd: path,
      teammate_name: name,
      team_name: team,
      agent_type: this.config.member(name)?.role,
      ...fields,
    };
    const result = await runHooks({
      event,
      hooks: { [event]: hooks },
      input,
      runner,
      signal,
      askModel,
    });
    if (result.message) {
      this.activity.notice({ level: 'warning', member: name, text: result.message });
    }
    return result;
  }

  taskCompleted(
    worktree: MemberWorktree,
    task: Task,
    signal: AbortSignal,
  ): Promise<HookOutcome | undefined> {
    const fields = {
      task_id: task.id,
      task_subject: task.subject,
      task_description: task.description,
    };
    return this.#fireAll(worktree, 'TaskCompleted', fields, signal);
  }

  /**
   * Has the `commit-msg` hook of the user's checkout read a message, which it may rewrite. Undefined
   * if there is none, or the user runs the team without trusting the repository.
   */
  async commitMsg(
    worktree: MemberWorktree,
    gitHooks: CheckoutHooks,
    message: string,
    signal: AbortSignal,
  ): Promise<{ message: string } | { blocked: string } | undefined> {
    if (this.config.current.options.ignoreUntrusted && !this.project.trust.trusted) {
      return undefined;
    }
    const folder = await gitHooks.folder();
    if (!(await hasHook(folder, 'commit-msg'))) return undefined;
    await worktree.warm(signal);
    // The checkout's tools come last, for a project with no setup.
    const tools = quote(join(gitHooks.repo.root, 'node_modules', '.bin'));
    const command = [
      'file="$(git rev-parse --absolute-git-dir)/COMMIT_EDITMSG"',
      'cat >"$file"',
      `PATH="$PATH":${tools} git -c core.hooksPath=${quote(folder)} hook run commit-msg -- "$file"`,
      'git stripspace <"$file"',
    ].join(' && ');
    const job = { command, stdin: `${message}\n`, timeoutSeconds: GIT_HOOK_SECONDS, signal };
    const { exitCode, timedOut, stdout, output } = await this.statuses.showing(
      worktree.name,
      { state: 'working', detail: 'Running the commit-msg hook' },
      () => worktree.runner.run({ kind: 'hook', ...job }),
    );
    signal.throwIfAborted();
    if (exitCode === 0 && stdout.trim()) return { message: stdout.trim() };
    const said = timedOut ? `It timed out after ${GIT_HOOK_SECONDS} s.` : output.trim();
    return { blocked: said.slice(-OUTPUT_SHOWN) || 'It gave no reason.' };
  }

  teammateIdle(worktree: MemberWorktree, signal: AbortSignal): Promise<HookOutcome | undefined> {
    const fields = { permission_mode: worktree.runner.access().mode };
    return this.#fireAll(worktree, 'TeammateIdle', fields, signal);
  }

  /** Undefined if the project has no such hook. */
  async #fireAll(
    worktree: MemberWorktree,
    event: HookEvent,
    fields: object,
    signal: AbortSignal,
  ): Promise<HookOutcome | undefined> {
    const hooks = this.project.hooks[event];
    if (hooks.length === 0) return undefined;
    const { name } = worktree;
    await worktree.warm(signal);
    const result = await this.statuses.showing(
      name,
      { state: 'working', detail: `Running ${event} hooks` },
      () => this.fire(worktree, { event, hooks, fields }, signal),
    );
    signal.throwIfAborted();
    for (const text of result.errors) {
      this.activity.notice({ level: 'warning', member: name, text });
    }
    return result;
  }
}
