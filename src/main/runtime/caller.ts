import { apiCommands, type ApiEvent, type Call } from '../../shared/contract';
import { parseInput } from '../../shared/contract/input';
import { KumikiError, onlyForUser } from '../../shared/errors';
import { Jobs } from './jobs';
import { Streams } from './streams';
import { Watches } from './watches';

type Dispatch = (name: string, input: unknown, caller: Caller) => Promise<unknown>;

/** The runtime's end of one connection. A handler gets it after its input. */
export class Caller {
  readonly watches = new Watches();
  readonly streams = new Streams();
  readonly jobs = new Jobs((event) => this.emit(event));
  readonly #listeners = new Set<(event: ApiEvent) => void>();

  constructor(
    readonly isAgent: boolean,
    private readonly dispatch: Dispatch,
    private readonly onClosed: () => void,
  ) {}

  /** The one place where a command's name and input are checked, whoever sent them. */
  readonly call = (async (name, input) => {
    if (!Object.hasOwn(apiCommands, name)) {
      throw new KumikiError('invalid', `There is no command ${name}.`);
    }
    const command = apiCommands[name];
    if (this.isAgent && !command.reads) throw onlyForUser();
    return this.dispatch(name, parseInput<unknown>(command.input, input), this);
  }) as Call;

  readonly on = (listener: (event: ApiEvent) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly emit = (event: ApiEvent): void => {
    for (const listener of this.#listeners) listener(event);
  };

  async close(): Promise<void> {
    this.streams.closeAll();
    await Promise.all([this.jobs.close(), this.watches.close()]).finally(this.onClosed);
  }
}
