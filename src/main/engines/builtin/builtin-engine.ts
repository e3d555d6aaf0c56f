import { firstModel } from '../../../shared/agent/models';
import { paragraphs } from '../../lib/text';
import type { Engine, EngineTeam, Seat, Session, Spender } from '../engine';
import { Agent } from './agent';
import { askModel } from './hook-model';
import { ModelClient } from './model/client';
import { requireKey } from './model/credentials';
import { metered } from './model/metered';
import { type Toolset, toolsOf } from '../tools/toolset';
import type { Credentials, Model } from './types';

/** Kumiki's own loop, tools and client of the Messages API. */
export function startBuiltinEngine(
  team: EngineTeam,
  toolset: Toolset,
  credentials: () => Promise<Credentials>,
): Engine {
  const client = new ModelClient(credentials, team.hasReplied);
  const modelFor = (spender: Spender): Model =>
    metered(client, spender, (text) => team.sandbox.mask.text(text));

  function open(seat: Seat): Promise<Session> {
    const { runner, instructions, report } = seat;
    const [shared, own] = instructions;
    const { tools, close } = toolsOf(seat, toolset);
    const agent = new Agent({
      ...seat,
      model: modelFor(seat),
      settings: () => ({ ...seat.settings(), model: firstModel(seat.settings().model) }),
      outputDir: runner.outputDir,
      system: [paragraphs(shared, toolset.context), own],
      tools,
      onDelta: (delta) => report({ type: 'delta', delta }),
    });
    return Promise.resolve({ runTurn: (signal) => agent.runTurn(signal), close });
  }

  return {
    requireReady: async () => void requireKey(await credentials()),
    readable: toolset.readable,
    open,
    hookModel:
      ({ runner, model, spender }) =>
      (hook, input, limits) =>
        askModel(hook, input, {
          ...limits,
          readingTools: toolset.forHook(runner),
          model: modelFor(spender),
          modelId: firstModel(model),
        }),
    close: () => Promise.resolve(),
  };
}
