import type { OutsideEngine } from '../../../shared/agent/engines';
import { outsideEngine } from '../outside/outside-engine';
import type { Toolset } from '../tools/toolset';
import type { Engine, EngineTeam } from '../engine';
import { SERVED } from './launch';
import { ClaudeCodeSession } from './session';

const IN_CLAUDE_CODE = `Your tools for files, commands and the team have ${SERVED} before the names that they have here. They act in your worktree, which is a git checkout. The "Primary working directory" that you are told of, and whether it is a git repository, are about an empty folder that is no part of the project: never use it in a path or a cd. A message that comes while you work is said to be from the user, whoever sent it: go by its "kind" alone.`;

/** The user's own Claude Code, a process for each member. */
export function startClaudeCodeEngine(
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
): Engine {
  return outsideEngine(team, program, toolset, {
    guide: IN_CLAUDE_CODE,
    sessionFor: (member) => new ClaudeCodeSession(program, team, member),
  });
}
