import type { OutsideEngine } from '../../../shared/agent/engines';
import { paragraphs } from '../../lib/text';
import { ENVELOPE_GUIDE } from '../builtin/envelope';
import { defineTool } from '../builtin/tool';
import type { Toolset } from '../builtin/toolset';
import type { Engine, EngineTeam, Seat, Session } from '../engine';
import { SERVED } from './launch';
import { ClaudeCodeSession } from './session';

const IN_CLAUDE_CODE = `Your tools for files, commands and the team have ${SERVED} before the names that they have here. A message that comes while you work is said to be from the user, whoever sent it: go by its "kind" alone.`;

/** The user's own Claude Code, a process for each member. */
export function startClaudeCodeEngine(
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
): Engine {
  function open(seat: Seat): Promise<Session> {
    const [shared, own] = seat.instructions;
    const { tools, close } = toolset.forMember(seat.runner);
    const session = new ClaudeCodeSession(program, team, seat, {
      instructions: paragraphs(ENVELOPE_GUIDE, IN_CLAUDE_CODE, shared, toolset.context, own),
      tools: [...tools, ...seat.tools.map(defineTool)],
    });
    return Promise.resolve({
      runTurn: (signal) => session.runTurn(signal),
      close: () => session.stop().finally(close),
    });
  }

  return {
    // Whether it is signed in shows only when it is asked something, and then its member waits.
    requireReady: () => Promise.resolve(),
    readable: toolset.readable,
    open,
    close: () => Promise.resolve(),
  };
}
