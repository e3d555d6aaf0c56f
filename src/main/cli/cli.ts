import { isatty } from 'node:tty';
import type { ApiCommandName, ApiEvent, InputOf, OutputOf } from '../../shared/contract';
import { KumikiError, messageOf, onlyForUser } from '../../shared/errors';
import type { TeamView } from '../../shared/views';
import type { Connection } from '../client/connection';
import { inhibitSleep } from './keep-awake';
import { color, printable, printableCopy, printableJson } from './text';

/** One use of the `kumiki` command: its way to the runtime and to the user. */
export class Cli {
  /** `--json` was given. */
  json = false;
  /** Someone is there to answer. */
  readonly interactive = isatty(0) && isatty(2);
  readonly #isAgent = Boolean(process.env.KUMIKI_AGENT);
  #connection: Promise<Connection> | undefined;
  #printed = false;

  async call<Name extends ApiCommandName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>> {
    return (await this.#open()).call(name, input);
  }

  /** The listener gets events whose text is safe to print. */
  async on(listener: (event: ApiEvent) => void): Promise<() => void> {
    return (await this.#open()).on((event) => {
      if (event.type !== 'delta') listener(printableCopy(event));
    });
  }

  requireUser(): void {
    if (this.#isAgent) throw onlyForUser();
  }

  /** The command's one result. `show` gets a copy whose text is safe to print. */
  print<Value extends object>(value: Value, show: (value: Value) => string): void {
    const text = this.json ? printableJson(value) : show(printableCopy(value));
    this.#printed = true;
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  warn(text: string): void {
    process.stderr.write(`${color.yellow('warning:')} ${printable(text)}\n`);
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

  /** Ends this process's runs, so that they can be resumed. */
  async stopRuns(): Promise<void> {
    for (const team of await this.call('runtime.running', {})) {
      await this.call('team.stop', { team });
    }
  }

  async close(): Promise<void> {
    await (await this.#connection)?.close();
  }

  /** Loaded on first use, so that help and usage errors answer at once. */
  #open(): Promise<Connection> {
    return (this.#connection ??= import('../client/in-process').then(({ hostRuntime }) =>
      hostRuntime({ label: 'the kumiki command', env: process.env, keepAwake: inhibitSleep })({
        isAgent: this.#isAgent,
      }),
    ));
  }
}
