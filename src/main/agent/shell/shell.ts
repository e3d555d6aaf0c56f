import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { scriptOnlyReads } from '../permissions/read-only';
import { parseScript } from '../permissions/script';
import { withGitConfig } from './environment';
import { Output, readLogFrom } from './output';
import { type Job, type JobEnd, Session, type SessionOptions } from './session';

/** Even `git status` would refresh the index, and obey a bare repository among the files. */
const READING_GUARD = `export GIT_OPTIONAL_LOCKS=0; ${withGitConfig('core.fsmonitor=false', 'safe.bareRepository=explicit')}`;

const guardFor = (command: string): string | undefined =>
  scriptOnlyReads(parseScript(command)) ? READING_GUARD : undefined;

/** The terms on which a member's next command runs. */
export interface Enclosure {
  /** Commands with the same key can share a session. */
  key: string;
  wrap: SessionOptions['wrap'];
  /** After each command, however it ended. Resolves to remarks for the member. */
  settle?: () => Promise<string[]>;
}

interface ShellOptions extends Omit<SessionOptions, 'wrap'> {
  outputDir: string;
  enclose: () => Promise<Enclosure>;
}

interface Background {
  job: Job;
  log: string;
  offset: number;
  end?: JobEnd;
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
  #current?: { key: string; session: Session };
  readonly #background = new Map<number, Background>();
  #isClosed = false;

  constructor(private readonly options: ShellOptions) {
    this.cwd = options.cwd;
  }

  async run(
    command: string,
    call: { timeoutMs: number; signal: AbortSignal; onOutput: (text: string) => void },
  ): Promise<{ text: string; exitCode: number | null; timedOut: boolean }> {
    const { session, enclosure, remarks } = await this.#prepare();
    call.signal.throwIfAborted();
    const output = new Output(this.options.outputDir, call.onOutput);
    const job = session.start({
      command,
      cwd: this.cwd,
      guard: guardFor(command),
      output: (text) => output.add(text),
    });

    const stop = (): void => void job.stop();
    const timeout = AbortSignal.timeout(call.timeoutMs);
    for (const stopper of [timeout, call.signal]) stopper.addEventListener('abort', stop);
    const { exitCode, cwd } = await job.ended;
    for (const stopper of [timeout, call.signal]) stopper.removeEventListener('abort', stop);
    const timedOut = exitCode === null && timeout.aborted;

    if (cwd) this.cwd = cwd;
    const text = (await output.text()).trimEnd();
    remarks.push(...((await enclosure.settle?.()) ?? []));
    const notes = remarks.map((remark) => `[${remark}]`);
    call.signal.throwIfAborted();
    return { text: [text, ...notes].filter(Boolean).join('\n'), exitCode, timedOut };
  }

  /** Resolves to the job's number. */
  async runInBackground(command: string): Promise<number> {
    const { session } = await this.#prepare();
    const id = this.#background.size + 1;
    const log = join(this.options.temp, `job-${id}.log`);
    const job = session.start({
      command,
      cwd: this.cwd,
      guard: guardFor(command),
      output: { file: log },
    });
    const entry: Background = { job, log, offset: 0 };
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
    const { text, offset } = await readLogFrom(entry.log, entry.offset);
    entry.offset = offset;
    return `${text.trimEnd() || '(no new output)'}\n[Job ${id} ${stateOf({ ...entry, end })}.]`;
  }

  /** Ends all its commands. The next one starts afresh, in the worktree. */
  async restart(): Promise<void> {
    const session = this.#current?.session;
    this.#current = undefined;
    this.cwd = this.options.cwd;
    await session?.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.restart();
  }

  async #prepare(): Promise<{ session: Session; enclosure: Enclosure; remarks: string[] }> {
    const { enclose, outputDir, ...options } = this.options;
    const remarks: string[] = [];
    await mkdir(outputDir, { recursive: true });
    const enclosure = await enclose();
    if (this.#current && (this.#current.key !== enclosure.key || this.#current.session.isGone)) {
      await this.#current.session.close();
      this.#current = undefined;
      remarks.push('This ran in a new shell, without earlier variables and background jobs.');
    }
    if (!(await stat(this.cwd).catch(() => undefined))?.isDirectory()) {
      this.cwd = options.cwd;
      remarks.push(`The working directory was gone, so this ran in ${this.cwd}.`);
    }
    if (this.#isClosed) throw new KumikiError('refused', 'This shell has been closed.');
    this.#current ??= {
      key: enclosure.key,
      session: new Session({ ...options, wrap: enclosure.wrap }),
    };
    return { session: this.#current.session, enclosure, remarks };
  }
}
