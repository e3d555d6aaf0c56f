import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { fileKey } from '../../shared/names';
import type { CheckResult } from '../../shared/task';
import { followLinks } from '../lib/paths';
import { allowedMode } from '../project/claude/restrictions';
import type { Roots } from '../project/rules/paths';
import type { Project } from '../project/settings';
import { ATTACHMENTS } from '../store/mail/attachments';
import { type Access, type CommandContext, sandboxFor } from './context';
import type { Environment } from './environment/environment';
import { type ProjectCommand, runProjectCommand, secondsFor } from './project-command';
import { runsOutside } from './script/outside';
import { planSession, type ShellOwner } from './session-plan';
import { conflictedLockfiles } from './setup';
import { type Group, type GroupOptions, startGroup } from './shell/group';
import { removeFolder } from './shell/ledger';
import type { CommandResult } from './shell/run';
import { Shell } from './shell/shell';

export interface RunnerOptions extends ShellOwner {
  /** Its commands get this as `KUMIKI_AGENT`, and `port` as `KUMIKI_PORT`. */
  name: string;
  port?: number;
  /** The worktree. It need not exist before the first command. */
  cwd: string;
  env?: Environment;
  access: () => Access;
}

/** A program that speaks over its pipes, such as an MCP server. */
export interface PipedProgram extends Pick<GroupOptions, 'script' | 'env' | 'onOutput'> {
  /** What the rules of `sandbox.outside` are matched against. */
  line: string;
  /** What a question about a domain calls it. */
  shown: string;
  onStart: (group: Group) => void;
}

/** The team's side of a runner. */
interface Owner {
  stateDir: string;
  coversProjectCommands: () => boolean;
  prepare: () => Promise<CommandContext>;
  onClose: () => void;
}

/** What exists only once a runner is used. */
interface Started {
  context: CommandContext;
  readable: string[];
  shell: Shell;
}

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
    const { context, shell, readable } = await this.#start();
    const sandboxed = sandboxFor(context, this.access()) !== undefined;
    return { roots: context.roots, cwd: shell.cwd, readable, sandboxed };
  }

  /** The one way to run setup, the check, teardown and hooks: in the team's folder of the worktree. */
  run(job: ProjectCommand): Promise<CommandResult> {
    const stopped = AbortSignal.any([this.#closed.signal, ...(job.signal ? [job.signal] : [])]);
    const result = this.#start().then(({ context }) => {
      const sandbox = this.owner.coversProjectCommands() ? context.sandbox : undefined;
      const how = { folder: this.folder, access: () => this.access(), stopped };
      return runProjectCommand(job, { ...context, sandbox }, how);
    });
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
    const { context } = await this.#start();
    const { env, toWorktree } = context.environment();
    const place = { cwd: context.roots.worktree, ledger: context.ledger };
    const start = async (whole: string): Promise<unknown> => {
      const all = { ...env, ...program.env };
      const group = await startGroup({ ...program, ...place, env: all, script: whole });
      onStart(group);
      return group.ended;
    };
    const sandbox = sandboxFor(context, this.access());
    if (!sandbox) return start(toWorktree + script);
    if (runsOutside(line, context.outsideRules())) return start(script);
    return sandbox.run(toWorktree + script, start, { shown, branch: this.access().branch });
  }

  /** Ends its processes. */
  async close(): Promise<void> {
    this.#closed.abort();
    const started = await this.#started?.catch(() => undefined);
    await Promise.allSettled([...this.#running, started?.shell.close()]);
    if (started) await removeFolder(started.context.own).catch(() => undefined);
    this.owner.onClose();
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
    const { outputDir } = this;
    const context = await this.owner.prepare();
    const { roots, own, ledger, mask } = context;
    const temp = join(own, 'tmp');
    await Promise.all([mkdir(temp), mkdir(outputDir, { recursive: true })]);
    const kept = [outputDir, join(this.owner.stateDir, ATTACHMENTS)];
    const shell = new Shell({
      cwd: roots.worktree,
      mask,
      temp,
      ledger,
      outputDir,
      env: () => context.environment().env,
      planFor: (command) => planSession(command, context, this.access(), this.options),
    });
    const readable = [temp, ...kept, ...(await Promise.all(kept.map(followLinks)))];
    return { context, shell, readable };
  }
}
