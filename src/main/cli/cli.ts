import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import type { ApiCommandName, ApiEvent, InputOf, OutputOf } from '../../shared/contract';
import { KumikiError, messageOf, onlyForUser } from '../../shared/errors';
import type { TeamView } from '../../shared/views';
import type { Connection } from '../client/connection';
import { inhibitSleep } from './keep-awake';
import { confirm } from './prompt';
import { color, printable, printableCopy, printableInColor, printableJson } from './text';

/** One use of the `kumiki` command: its way to the runtime and to the user. */
export class Cli {
  /** `--json` was given. */
  json = false;
  /** From `--host`. */
  host: string | undefined;
  /** It follows a team, and so waits for a lost connection for as long as it takes. */
  follows = false;
  /** Writes a line to standard error. A screen with a status takes this over. */
  say = (text: string): void => void process.stderr.write(`${printableInColor(text)}\n`);
  /** Someone is there to answer. */
  readonly interactive = isatty(0) && isatty(2);
  readonly #isAgent = Boolean(process.env.KUMIKI_AGENT);
  #connection: Promise<Connection & { gone?: Promise<never> }> | undefined;
  #printed = false;

  async call<Name extends ApiCommandName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>> {
    return (await this.#open()).call(name, input);
  }

  /** The listener gets events whose text is safe to print. */
  async on(listener: (event: ApiEvent) => void): Promise<() => void> {
    return (await this.#open()).on((event) => listener(printableCopy(event)));
  }

  /** Waits for `end`, and fails if a host goes for good before that. */
  async until(end: Promise<unknown>): Promise<void> {
    await Promise.race([end, (await this.#open()).gone ?? end]);
  }

  /** A path of the machine that runs the teams. On a host, a relative one is from the home there. */
  path(given: string): string {
    return this.host === undefined ? resolve(given) : given.replace(/^~(?=\/|$)/, '.');
  }

  requireUser(): void {
    if (this.#isAgent) throw onlyForUser();
  }

  /** The command's one result. `show` gets a copy whose text is safe to print. */
  print<Value extends object>(value: Value, show: (value: Value) => string): void {
    const text = this.json ? printableJson(value) : printableInColor(show(printableCopy(value)));
    this.#printed = true;
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  /** No, if nobody is there to answer. */
  async confirm(question: string): Promise<boolean> {
    return this.interactive && confirm(question);
  }

  warn(text: string): void {
    this.say(`${color.yellow('warning:')} ${printable(text)}`);
  }

  warnOfDamage(damaged: TeamView['damaged']): void {
    for (const { path, problem } of damaged) this.warn(`${path} cannot be read: ${problem}.`);
  }

  /** Gives the cause on stderr and sets exit code 1. A result may have been printed before. */
  fail(cause: unknown): void {
    const message = messageOf(cause);
    if (this.json && !this.#printed) {
      const code = cause instanceof KumikiError ? cause.code : 'internal';
      this.print({ error: { code, message } }, () => '');
    }
    process.stderr.write(`${color.red('error:')} ${printable(message)}\n`);
    process.exitCode = 1;
  }

  /** Whether any process runs the team. */
  async isRunning(team: string): Promise<boolean> {
    const { state } = await this.call('team.summary', { team });
    return state === 'running' || state === 'paused';
  }

  async close(): Promise<void> {
    // One that could not be opened has been reported.
    await (await this.#connection?.catch(() => undefined))?.close();
  }

  /** Loaded on first use, so that help and usage errors answer at once. */
  #open(): Promise<Connection & { gone?: Promise<never> }> {
    const { host } = this;
    if (host !== undefined) {
      this.requireUser();
      return (this.#connection ??= import('./hosts/connect').then(({ openHost }) =>
        openHost(this, host),
      ));
    }
    return (this.#connection ??= import('../client/in-process').then(({ hostRuntime }) =>
      hostRuntime({ label: 'the kumiki command', env: process.env, keepAwake: inhibitSleep })({
        isAgent: this.#isAgent,
      }),
    ));
  }
}
