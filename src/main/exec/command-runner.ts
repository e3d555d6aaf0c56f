import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { fileKey } from '../../shared/names';
import type { Blocked } from '../../shared/project/sandbox';
import type { CheckResult } from '../../shared/task';
import type { Mode } from '../../shared/team';
import { withTimeLimit } from '../lib/awake-time';
import { followLinks } from '../lib/paths';
import { allowedMode } from '../project/claude/restrictions';
import { commandIn } from '../project/folder';
import type { Roots } from '../project/rules/paths';
import type { Project } from '../project/settings';
import type { Environment } from './environment/environment';
import { divertGitConfig } from './environment/git-shim';
import type { Mask } from './environment/mask';
import type { CommandEnvironment, Privilege } from './environment/variables';
import type { WorktreeSandbox } from './sandbox/worktree-sandbox';
import { runsOutside, stepsOf } from './script/outside';
import { conflictedLockfiles } from './setup';
import { type Group, type GroupOptions, startGroup } from './shell/group';
import { type Ledger, removeFolder } from './shell/ledger';
import { type RunOptions, type CommandResult, runToEnd } from './shell/run';
import { type SessionPlan, Shell, type ShellCommand } from './shell/shell';
import { runSteps } from './shell/steps';
import { ATTACHMENTS } from '../store/attachments';

export interface Access {
  /** `plan` while a plan is owed. */
  mode: Mode;
  /** Rules that the user granted with "always". */
  allow: string[];
  /** It is read-only, but what its commands change is thrown away, so in the sandbox they may. */
  scratch?: boolean;
  /** The one branch that its sandboxed commands may move. */
  branch?: string;
}

export interface RunnerOptions {
  /** Its commands get this as `KUMIKI_AGENT`, and `port` as `KUMIKI_PORT`. */
  name: string;
  port?: number;
  /** The worktree. It need not exist before the first command. */
  cwd: string;
  env?: Environment;
  access: () => Access;
  readOnly?: boolean;
  /** The sandbox is why a command of its shell failed. */
  onBlocked?: (command: string, blocked: Blocked) => void;
}

/** A command that no agent chose. `other` is one of Kumiki's own. */
export type ProjectCommand = Omit<RunOptions, 'timeoutMs'> & { command: string } & (
    | { kind: 'setup' | 'teardown' }
    | { kind: 'check' | 'hook' | 'other'; timeoutSeconds: number }
    /** One of the user's git hooks. As under their own git, it has no sandbox and no time limit. */
    | { kind: 'git hook' }
    /** A dev server has no time limit, and hears of the socket through which it is reached. */
    | { kind: 'server'; onEntrance: (path: string) => void }
  );

function secondsFor(job: ProjectCommand): number {
  switch (job.kind) {
    case 'server':
    case 'git hook':
      return Infinity;
    case 'setup':
    case 'teardown':
      return LIMITS.setupSeconds;
    default:
      return job.timeoutSeconds;
  }
}

/** A program that speaks over its pipes, such as an MCP server. */
export interface PipedProgram extends Pick<GroupOptions, 'script' | 'env' | 'onOutput'> {
  /** What the rules of `sandbox.outside` are matched against. */
  line: string;
  /** What a question about a domain calls it. */
  shown: string;
  onStart: (group: Group) => void;
}

interface Prepared {
  roots: Roots;
  environment: (privilege?: Privilege) => CommandEnvironment;
  sandbox?: WorktreeSandbox;
}

/** The team's side of a runner. */
interface Owner {
  ledger: Ledger;
  stateDir: string;
  mask: Mask;
  outsideRules: () => string[];
  coversProjectCommands: () => boolean;
  /** `own` is a folder for the runner alone. */
  prepare: (worktree: string, own: string) => Promise<Prepared>;
  onClose: () => void;
}

/** What exists only once a runner is used. */
interface Started extends Prepared {
  own: string;
  readable: string[];
  shell: Shell;
  unsandboxed: SessionPlan;
}

const NOT_TOLD =
  'If your work needs that, run the failing command by itself, and the user is offered a grant.';
const TOLD = 'The user has been told.';
const OFFERED =
  'The user has been offered a grant for that, and you will hear if they make it. If you cannot go on without this command, run it again with outside_sandbox.';

/** One worktree's shell and processes. `TeamSandbox.runner` makes it. */
export class CommandRunner {
  /** Holds the rest of long output. */
  readonly outputDir: string;
  readonly readOnly: boolean;
  /** The team's sub-folder, or an empty string. */
  readonly folder: string;
  #started?: Promise<Started>;
  readonly #closed = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor(
    private readonly options: RunnerOptions,
    private readonly project: Pick<Project, 'folder' | 'restrictions'>,
    private readonly owner: Owner,
  ) {
    this.outputDir = join(owner.stateDir, 'output', fileKey(options.name));
    this.folder = project.folder;
    this.readOnly = options.readOnly ?? false;
  }

  access(): Access {
    const access = this.options.access();
    return { ...access, mode: allowedMode(access.mode, this.project.restrictions) };
  }

  async shell(): Promise<Shell> {
    return (await this.#start()).shell;
  }

  /** Ends its shell's jobs, and forgets that shell's folder and variables. */
  async restartShell(): Promise<void> {
    await (await this.#started?.catch(() => undefined))?.shell.restart();
  }

  /** How its shell stands now. `readable` holds the files that it makes, and the attachments. */
  async state(): Promise<{ roots: Roots; cwd: string; readable: string[]; sandboxed: boolean }> {
    const { roots, shell, readable, sandbox } = await this.#start();
    return { roots, cwd: shell.cwd, readable, sandboxed: this.#inForce(sandbox) !== undefined };
  }

  /** The one way to run setup, the check, teardown and hooks: in the team's folder of the worktree. */
  run(job: ProjectCommand): Promise<CommandResult> {
    const signal = AbortSignal.any([this.#closed.signal, ...(job.signal ? [job.signal] : [])]);
    const result = this.#start().then((started) => this.#run(started, job, signal));
    this.#running.add(result);
    return result.finally(() => this.#running.delete(result));
  }

  /** The same where nobody would resolve a lockfile's conflict. An abort throws. */
  async runUnattended(job: ProjectCommand): Promise<CheckResult> {
    const { kind, command, signal } = job;
    const step = kind === 'setup' ? kind : undefined;
    const ended = (passed: boolean, output: string, note = ''): CheckResult => {
      if (note) job.onOutput?.(`${note}\n`);
      return { step, command, passed, output: output + note, at: Date.now() };
    };
    signal?.throwIfAborted();
    const conflicted = step ? await conflictedLockfiles(this.options.cwd) : [];
    if (conflicted.length > 0) {
      const note = `It did not run, as conflict markers are left in ${conflicted.join(', ')}.`;
      return ended(false, '', note);
    }
    const { exitCode, timedOut, output, blocked } = await this.run(job);
    signal?.throwIfAborted();
    const name = step ? 'Setup' : kind === 'check' ? 'The check' : 'It';
    const late = timedOut ? `\n${name} timed out after ${secondsFor(job)} seconds.` : '';
    return { ...ended(exitCode === 0 && !timedOut, output, late), blocked };
  }

  /** An agent can edit the program, or what it loads, so it gets the shell's sandbox. */
  async runPiped({ script, line, shown, onStart, ...program }: PipedProgram): Promise<unknown> {
    const started = await this.#start();
    const { env, toWorktree } = started.environment();
    const place = { cwd: started.roots.worktree, ledger: this.owner.ledger };
    const start = async (whole: string): Promise<unknown> => {
      const all = { ...env, ...program.env };
      const group = await startGroup({ ...program, ...place, env: all, script: whole });
      onStart(group);
      return group.ended;
    };
    const sandbox = this.#inForce(started.sandbox);
    if (!sandbox) return start(toWorktree + script);
    if (runsOutside(line, this.owner.outsideRules())) return start(script);
    return sandbox.run(toWorktree + script, start, { shown, branch: this.access().branch });
  }

  /** Ends its processes. */
  async close(): Promise<void> {
    this.#closed.abort();
    const started = await this.#started?.catch(() => undefined);
    await Promise.allSettled([...this.#running, started?.shell.close()]);
    if (started) await removeFolder(started.own).catch(() => undefined);
    this.owner.onClose();
  }

  #inForce(sandbox: WorktreeSandbox | undefined): WorktreeSandbox | undefined {
    return this.access().mode === 'bypassPermissions' ? undefined : sandbox;
  }

  async #run(started: Started, job: ProjectCommand, stopped: AbortSignal): Promise<CommandResult> {
    const { roots, sandbox, unsandboxed, environment } = started;
    const { ledger, mask } = this.owner;
    const timeoutMs = secondsFor(job) * 1000;
    const hook = job.kind === 'hook' ? { hook: job.command } : undefined;
    const inside = environment(hook);
    const outside = environment(job.kind === 'setup' ? 'unsandboxed setup' : hook);
    const inFolder = (command: string): string => commandIn(this.folder, command);
    const start = (script: string, env: Environment, signal: AbortSignal): Promise<CommandResult> =>
      runToEnd({ cwd: roots.worktree, ledger, mask, env, script }, { ...job, timeoutMs, signal });
    const startOutside = async (script: string, signal: AbortSignal): Promise<CommandResult> =>
      start(await unsandboxed.wrap(script), outside.env, signal);
    if (!sandbox || job.kind === 'git hook' || !this.owner.coversProjectCommands()) {
      return startOutside(outside.toWorktree + inFolder(job.command), stopped);
    }

    const steps = stepsOf(job.command, this.owner.outsideRules());
    const onEntrance = job.kind === 'server' ? job.onEntrance : undefined;
    const alone = job.kind === 'check';
    // The limit is for all of the steps together.
    return withTimeLimit(timeoutMs, async (limit) => {
      const signal = AbortSignal.any([stopped, limit]);
      const remarkOn = ({ why }: Blocked): string => {
        const remark = `\n[${why}]\n`;
        job.onOutput?.(remark);
        return remark;
      };
      const all = await runSteps(steps, async (command, step) => {
        if (step.outside) return startOutside(inFolder(command), signal);
        const since = performance.now();
        const one = await sandbox.run(
          inside.toWorktree + inFolder(command),
          (script) => start(script, inside.env, signal),
          { branch: this.access().branch, shown: step.command, alone, onEntrance },
        );
        const { output, exitCode } = one;
        const blocked = await sandbox.explain({ command: step.command, output, exitCode, since });
        if (exitCode !== 0 || !blocked) return { ...one, blocked };
        // It counts as passed, so there is nothing to grant for.
        return { ...one, output: output + remarkOn(blocked) };
      });
      const remark = all.blocked ? remarkOn(all.blocked) : '';
      const timedOut = all.timedOut || (all.exitCode === null && limit.aborted);
      return { ...all, timedOut, output: all.output + remark };
    });
  }

  async #planFor({ command, outside }: ShellCommand): Promise<SessionPlan> {
    const { own, unsandboxed, environment, ...started } = await this.#start();
    const inWorktree = (plan: SessionPlan): SessionPlan => ({
      ...plan,
      key: `${plan.key} in the worktree`,
      wrap: (script) => plan.wrap(environment().toWorktree + script),
    });
    const { mode, branch, scratch } = this.access();
    const frozen = mode === 'plan' || (this.readOnly && !(scratch && started.sandbox));
    const sandbox = this.#inForce(started.sandbox);
    if (!sandbox) {
      // Variables from before, such as PATH, could make a reading command do more.
      if (frozen) return { ...unsandboxed, key: 'frozen' };
      return mode === 'bypassPermissions' ? inWorktree(unsandboxed) : unsandboxed;
    }

    if (frozen) return inWorktree(await sandbox.plan({ frozen, branch }));
    if (scratch) return inWorktree(await sandbox.plan({ frozen, scratch }));
    if (outside || runsOutside(command, this.owner.outsideRules())) {
      const apart = join(own, 'outside');
      await mkdir(apart, { recursive: true });
      return { ...unsandboxed, apart };
    }
    const explain: SessionPlan['explain'] = async (end) => {
      const blocked = await sandbox.explain(end);
      if (!blocked) return [];
      // A line that succeeded as a whole may only have tried something, which is no matter for the user.
      if (end.exitCode === 0) return [`${blocked.why} ${NOT_TOLD}`];
      this.options.onBlocked?.(end.command, blocked);
      return [`${blocked.why} ${blocked.grant && !blocked.grant.domains ? OFFERED : TOLD}`];
    };
    return { ...inWorktree(await sandbox.plan({ frozen, branch })), explain };
  }

  async #start(): Promise<Started> {
    if (this.#closed.signal.aborted) {
      throw new KumikiError('refused', `${this.options.name} has stopped.`);
    }
    return (this.#started ??= this.#assemble().catch((error: unknown) => {
      this.#started = undefined;
      throw error;
    }));
  }

  async #assemble(): Promise<Started> {
    const { ledger, mask } = this.owner;
    const { outputDir } = this;
    const cwd = await followLinks(this.options.cwd);
    const own = await mkdtemp(join(ledger.temp, 'b'));
    const temp = join(own, 'tmp');
    await Promise.all([mkdir(temp), mkdir(outputDir, { recursive: true })]);
    const kept = [outputDir, join(this.owner.stateDir, ATTACHMENTS)];
    const prepared = await this.owner.prepare(cwd, own);
    const planFor = async (command: ShellCommand): Promise<SessionPlan & { env: Environment }> => ({
      ...(await this.#planFor(command)),
      env: prepared.environment().env,
    });
    return {
      ...prepared,
      own,
      readable: [temp, ...kept, ...(await Promise.all(kept.map(followLinks)))],
      shell: new Shell({ cwd, mask, temp, ledger, outputDir, planFor }),
      unsandboxed: {
        key: 'unsandboxed',
        wrap: async (script) => (await divertGitConfig(cwd, join(own, 'shim'))) + script,
      },
    };
  }
}
