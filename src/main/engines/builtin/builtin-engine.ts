import { firstModel } from '../../../shared/agent/models';
import { paragraphs } from '../../lib/text';
import type { Engine, EngineTeam, Seat, Session, Spender } from '../engine';
import { Agent } from './agent';
import { askModel } from './hook-model';
import { ModelClient } from './model/client';
import { requireKey } from './model/credentials';
import { metered } from './model/metered';
import { defineTool } from './tool';
import type { Toolset } from './toolset';
import type { Credentials, Model, Tool } from './types';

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
    const { tools, close } = toolset.forMember(runner);
    const agent = new Agent({
      ...seat,
      model: modelFor(seat),
      settings: () => ({ ...seat.settings(), model: firstModel(seat.settings().model) }),
      outputDir: runner.outputDir,
      system: [paragraphs(shared, toolset.context), own],
      tools: [...tools.map((tool) => reporting(tool, report)), ...seat.tools.map(defineTool)],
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

const reporting = (tool: Tool, report: Seat['report']): Tool => ({
  ...tool,
  run: (call) =>
    tool.run(call).finally(() => report({ type: 'worked', mayHaveChangedFiles: !tool.readOnly })),
});
