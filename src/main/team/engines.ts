import { BUILTIN } from '../../shared/agent/engines';
import type { AskModel } from '../exec/hooks/run';
import type { Engine, EngineSource } from '../engines/engine';

/** The engines of one run, by name. Each is started on first use. */
export class Engines {
  readonly #started = new Map<string, Promise<Engine>>();

  constructor(private readonly source: EngineSource) {}

  get(name: string): Promise<Engine> {
    let engine = this.#started.get(name);
    if (!engine) {
      this.#started.set(name, (engine = this.source.start(name)));
      // The user may install it and retry.
      engine.catch(() => this.#started.delete(name));
    }
    return engine;
  }

  /** The engine that judges the `prompt` and `agent` hooks of a member on this one. */
  async forHooks(name: string): Promise<string> {
    return (await this.get(name)).hookModel ? name : BUILTIN;
  }

  hookModel(
    name: string,
    member: (engine: string) => Parameters<NonNullable<Engine['hookModel']>>[0],
  ): AskModel {
    return async (...question) => {
      const judge = await this.forHooks(name);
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
