import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { scriptOnlyReads } from '../script/read-only';
import { parseScript } from '../script/script';
import { type Environment, withGitConfig } from '../environment/environment';
import type { Mask, MaskedStream } from '../environment/mask';
import { Output, readLogFrom } from './output';
import { endedWithin } from './run';
import {
  type JobEnd,
  type JobOutput,
  type ShellJob,
  ShellSession,
  type SessionOptions,
} from './session';

/** Even `git status` would refresh the index, and obey a bare repository among the files. */
const READING_GUARD = `export GIT_OPTIONAL_LOCKS=0; ${withGitConfig('core.fsmonitor=false', 'safe.bareRepository=explicit')}`;

function guardFor(command: string, { apart }: SessionPlan): string | undefined {
  if (scriptOnlyReads(parseScript(command))) return READING_GUARD;
  return apart === undefined ? undefined : '';
}

export interface CommandEnd {
  command: string;
  output: string;
  exitCode: number | null;
  /** When it began, as a time of `performance.now()`. */
  since: number;
}

/** The session that a member's next command needs. */
export interface SessionPlan {
  /** Commands with the same key can share a session. */
  key: string;
  wrap: SessionOptions['wrap'];
  /** A line of bash to run before a command. */
  prelude?: (command: string) => string;
  /** After each command, however it ended. Resolves to remarks for the member. */
  settle?: () => Promise<string[]>;
  /** After a command: a remark, if the sandbox made it fail. */
  explain?: (end: CommandEnd) => Promise<string[]>;
  /**
   * For a command that leaves the sandbox, a folder that sandboxed ones cannot write to. It runs in
   * a session beside theirs, and takes no variable from an earlier command.
   */
  apart?: string;
}

export interface ShellCommand {
  command: string;
  /** The user has let this one command out of the sandbox. */
  outside?: boolean;
}

interface ShellOptions extends Omit<SessionOptions, 'wrap' | 'env'> {
  outputDir: string;
  mask: Mask;
  env: () => Environment;
  planFor: (given: ShellCommand) => Promise<SessionPlan>;
}

/** A command whose session is there. */
interface Ready {
  start: (output: JobOutput) => ShellJob;
  explain: (output: string, exitCode: number | null) => Promise<string[]>;
  settle: SessionPlan['settle'];
  /** The folder of the session's state. */
  temp: string;
  remarks: string[];
}

interface Background {
  job: ShellJob;
  log: string;
  offset: number;
  masked: MaskedStream;
  end?: JobEnd;
  explain: Ready['explain'];
}

function stateOf({ end, offset }: Background): string {
  if (offset >= LIMITS.jobOutputBytes) {
    return `was stopped, as it printed more than ${LIMITS.jobOutputBytes / 2 ** 20} MB: make it print less`;
  }
  if (!end) return 'is running';
  return end.exitCode === null ? 'was stopped' : `exited with code ${end.exitCode}`;
}

/** One member's shell: its working directory, its background commands and their session. */
export class Shell {
  cwd: string;
  /** By the folder that holds each one's state. */
  readonly #sessions = new Map<string, { key: string; session: ShellSession }>();
  readonly #background = new Map<number, Background>();
  #isClosed = false;

  constructor(private readonly options: ShellOptions) {
    this.cwd = options.cwd;
  }

  async run(
    given: ShellCommand,
    call: { timeoutMs: number; signal: AbortSignal; onOutput: (text: string) => void },
  ): Promise<{ text: string; exitCode: number | null; timedOut: boolean }> {
    const { start, settle, explain, remarks } = await this.#prepare(given);
    call.signal.throwIfAborted();
    const output = new Output(this.options.outputDir, this.options.mask.stream(), call.onOutput);
    const job = start((text) => output.add(text));
    const { end, isLate } = await endedWithin(call, job.ended, () => void job.stop());
    const { exitCode, cwd } = end;
    const timedOut = exitCode === null && isLate;

    if (cwd) this.cwd = cwd;
    const text = (await output.text()).trimEnd();
    remarks.push(...((await settle?.()) ?? []), ...(await explain(text, exitCode)));
    const notes = remarks.map((remark) => `[${remark}]`);
    call.signal.throwIfAborted();
    return { text: [text, ...notes].filter(Boolean).join('\n'), exitCode, timedOut };
  }

  /** Resolves to the job's number. */
  async runInBackground(given: ShellCommand): Promise<number> {
    const { start, explain, temp } = await this.#prepare(given);
    const id = this.#background.size + 1;
    const log = join(temp, `job-${id}.log`);
    const job = start({ file: log });
    const entry: Background = { job, log, offset: 0, masked: this.options.mask.stream(), explain };
    this.#background.set(id, entry);
    void job.ended.then((end) => (entry.end = end));
    return id;
  }

  /** What a background command has printed since the last look, and how it stands. */
  async look(id: number, { stop }: { stop: boolean }): Promise<string> {
    const entry = this.#background.get(id);
    if (!entry) {
      const known = [...this.#background.keys()].join(', ') || 'none';
      throw new KumikiError('not_found', `There is no background job ${id}. Your jobs: ${known}.`);
    }
    if (stop) await entry.job.stop();
    const { end } = entry;
    const read = await readLogFrom(entry.log, entry.offset);
    entry.offset = read.offset;
    const text = entry.masked.add(read.text) + (end ? entry.masked.end() : '');
    const remarks = end && text ? await entry.explain(text, end.exitCode) : [];
    const notes = [...remarks, `Job ${id} ${stateOf({ ...entry, end })}.`].map((one) => `[${one}]`);
    return [text.trimEnd() || '(no new output)', ...notes].join('\n');
  }

  /** Ends all its commands. The next one starts afresh, in the worktree. */
  async restart(): Promise<void> {
    const sessions = [...this.#sessions.values()];
    this.#sessions.clear();
    this.cwd = this.options.cwd;
    await Promise.all(sessions.map(({ session }) => session.close()));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.restart();
  }

  async #prepare(given: ShellCommand): Promise<Ready> {
    const { command } = given;
    const since = performance.now();
    const { planFor, outputDir, mask, ...options } = this.options;
    const remarks: string[] = [];
    await mkdir(outputDir, { recursive: true });
    const plan = await planFor(given);
    const env = options.env();
    const { wrap, settle, apart: temp = options.temp } = plan;
    const key = plan.key + JSON.stringify(env);
    const earlier = this.#sessions.get(temp);
    if (earlier && (earlier.key !== key || earlier.session.isGone)) {
      await earlier.session.close();
      this.#sessions.delete(temp);
      remarks.push('This ran in a new shell, without earlier variables and background jobs.');
    }
    if (!(await stat(this.cwd).catch(() => undefined))?.isDirectory()) {
      this.cwd = options.cwd;
      remarks.push(`The working directory was gone, so this ran in ${this.cwd}.`);
    }
    if (this.#isClosed) throw new KumikiError('refused', 'This shell has been closed.');
    const session =
      this.#sessions.get(temp)?.session ?? new ShellSession({ ...options, env, temp, wrap });
    this.#sessions.set(temp, { key, session });
    const [prelude, guard] = [plan.prelude?.(command), guardFor(command, plan)];
    return {
      start: (output) => session.start({ command, cwd: this.cwd, prelude, guard, output }),
      explain: async (output, exitCode) =>
        (await plan.explain?.({ command, output, exitCode, since })) ?? [],
      settle,
      temp,
      remarks,
    };
  }
}
