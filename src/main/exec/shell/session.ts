import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { quote } from '../../lib/quote';
import type { Environment } from '../environment/environment';
import { type Group, startGroup } from './group';
import type { Ledger } from './ledger';
import { SUPERVISOR } from './supervisor';

/** How long the supervisor gets to answer before it is ended itself. */
const ANSWER_TIMEOUT_MS = 5000;

export interface SessionOptions {
  cwd: string;
  env: Environment;
  /** A folder that its commands can write to. */
  temp: string;
  ledger: Ledger;
  /** Puts the supervisor in the sandbox, or leaves it as it is. */
  wrap: (script: string) => Promise<string>;
}

export interface JobEnd {
  /** Null if it was stopped, or the shell went down under it. */
  exitCode: number | null;
  cwd?: string;
}

export interface ShellJob {
  ended: Promise<JobEnd>;
  /** Also ends what it left running. */
  stop: () => Promise<void>;
}

/** A listener in the foreground, a file in the background. */
export type JobOutput = ((text: string) => void) | { file: string };

interface JobOptions {
  command: string;
  cwd: string;
  /** Bash to run before it. */
  prelude?: string;
  /** Lines of bash for this command alone. With them, its variables are not kept. */
  guard?: string;
  output: JobOutput;
}

/** One running supervisor. Exported variables carry over from one command to the next. */
export class ShellSession {
  isGone = false;
  readonly #mark = randomBytes(12).toString('hex');
  readonly #state: string;
  readonly #waiting = new Map<number, (end: JobEnd) => void>();
  readonly #group: Promise<Group>;
  #foreground?: { id: number; onOutput: (text: string) => void };
  #unparsed = '';
  #lastId = 0;

  constructor(private readonly options: SessionOptions) {
    this.#state = join(options.temp, `.shell-${this.#mark}`);
    this.#group = this.#launch();
    void this.#group
      .then(({ ended }) => ended)
      .catch((error: unknown) => this.#foreground?.onOutput(String(error)))
      .then(() => {
        this.isGone = true;
        for (const id of this.#waiting.keys()) this.#finish(id, { exitCode: null });
      });
  }

  async #launch(): Promise<Group> {
    const { cwd, env, ledger, wrap } = this.options;
    const script = `kumiki_mark=${this.#mark} kumiki_state=${quote(this.#state)}${SUPERVISOR}`;
    const onOutput = (text: string, stream: string): void =>
      stream === 'stdout' ? this.#parse(text) : this.#foreground?.onOutput(text);
    return startGroup({ script: await wrap(script), cwd, env, ledger, onOutput });
  }

  start({ command, cwd, prelude, guard, output }: JobOptions): ShellJob {
    const id = ++this.#lastId;
    const ended = new Promise<JobEnd>((resolve) => this.#waiting.set(id, resolve));
    const inForeground = typeof output === 'function';
    const keep = [
      ...(inForeground ? [`printf "%s\\0" "$(pwd -P)" >|"$kumiki_state.cwd"`] : []),
      ...(inForeground && guard === undefined ? ['export -p >|"$kumiki_state"'] : []),
    ];
    const script = [
      '. "$kumiki_state" 2>/dev/null',
      `cd -- ${quote(cwd)} || exit`,
      prelude ?? '',
      guard ?? '',
      keep.length > 0 ? `trap ${quote(`{ set +ex; ${keep.join('; ')}; } 2>/dev/null`)} EXIT` : '',
      `eval ${quote(command)}`,
    ].join('\n');

    if (inForeground) this.#foreground = { id, onOutput: output };
    this.#send(id, script, inForeground ? '' : output.file);
    return { ended, stop: () => this.#stop(id) };
  }

  async close(): Promise<void> {
    const group = await this.#group.catch(() => undefined);
    group?.stdin.end();
    await this.#insist(group?.ended);
  }

  async #stop(id: number): Promise<void> {
    if (this.isGone) return;
    const earlier = this.#waiting.get(id);
    const reported = new Promise<void>((resolve) => {
      this.#waiting.set(id, () => {
        earlier?.({ exitCode: null });
        resolve();
      });
    });
    this.#send(id, '', '');
    await this.#insist(reported);
  }

  async #insist(answer: Promise<unknown> | undefined): Promise<void> {
    const timer = setTimeout(() => this.#whenUp((group) => group.end()), ANSWER_TIMEOUT_MS);
    await answer;
    clearTimeout(timer);
  }

  #send(id: number, script: string, log: string): void {
    this.#whenUp(({ stdin }) => stdin.write(`${id}\0${script}\0${log}\0`));
  }

  /** A failure to start is reported through the jobs. */
  #whenUp(act: (group: Group) => void): void {
    this.#group.then(act, () => undefined);
  }

  /** Splits the supervisor's reports from the output around them. */
  #parse(text: string): void {
    const opening = `\0${this.#mark} `;
    let rest = this.#unparsed + text;
    for (let at = rest.indexOf(opening); at >= 0; at = rest.indexOf(opening)) {
      this.#foreground?.onOutput(rest.slice(0, at));
      const end = rest.indexOf('\0', at + 1);
      if (end < 0) {
        this.#unparsed = rest.slice(at);
        return;
      }
      const [id, code, ...cwd] = rest.slice(at + opening.length, end).split(' ');
      this.#finish(Number(id), {
        exitCode: code === '-' ? null : Number(code),
        cwd: cwd.join(' '),
      });
      rest = rest.slice(end + 1);
    }
    const last = rest.lastIndexOf('\0');
    const held = last >= 0 && opening.startsWith(rest.slice(last)) ? last : rest.length;
    this.#foreground?.onOutput(rest.slice(0, held));
    this.#unparsed = rest.slice(held);
  }

  #finish(id: number, end: JobEnd): void {
    if (this.#foreground?.id === id) this.#foreground = undefined;
    this.#waiting.get(id)?.(end);
    this.#waiting.delete(id);
  }
}
