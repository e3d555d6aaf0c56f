import { BUILTIN, engineTitle } from '../../shared/agent/engines';
import { KumikiError, messageOf } from '../../shared/errors';
import type { Hooks } from '../project/hooks';
import type { AskModel } from '../exec/hooks/run';
import type { Engine, EngineSource } from '../engines/engine';

/** The engines of one run, by name. Each is started on first use. */
export class Engines {
  readonly #started = new Map<string, Promise<Engine>>();

  constructor(
    private readonly source: EngineSource,
    private readonly hooks: Hooks,
  ) {}

  get(name: string): Promise<Engine> {
    let engine = this.#started.get(name);
    if (!engine) {
      this.#started.set(name, (engine = this.source.start(name)));
      // The user may install it and retry.
      engine.catch(() => this.#started.delete(name));
    }
    return engine;
  }

  /** Throws if it could not run a member, or nothing could judge that member's hooks. */
  async requireReady(name: string): Promise<void> {
    await (await this.get(name)).requireReady();
    const asksModel = Object.values(this.hooks).some((hooks) =>
      hooks.some(({ type }) => type !== 'command'),
    );
    if (!asksModel || (await this.#forHooks(name)) === name) return;
    await (await this.get(BUILTIN)).requireReady().catch((cause: unknown) => {
      const problem = `Your settings have a hook that asks a model, which Kumiki does itself, also for a member on ${engineTitle(name)}.`;
      throw new KumikiError('no_key', `${problem} ${messageOf(cause)}`, { cause });
    });
  }

  /** The engine that judges the `prompt` and `agent` hooks of a member on this one. */
  async #forHooks(name: string): Promise<string> {
    return (await this.get(name)).hookModel ? name : BUILTIN;
  }

  hookModel(
    name: string,
    member: (engine: string) => Parameters<NonNullable<Engine['hookModel']>>[0],
  ): AskModel {
    return async (...question) => {
      const judge = await this.#forHooks(name);
      const { hookModel } = await this.get(judge);
      if (!hookModel) throw new Error(`${judge} cannot judge a hook.`);
      return hookModel(member(judge))(...question);
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#started.values()].map(async (one) => (await one).close()));
    await this.source.close();
  }
}
