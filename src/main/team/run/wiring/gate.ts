import { homedir } from 'node:os';
import type { TeamTool } from '../../../engines/engine';
import { judgeFor, type RoleLimits } from '../../../permissions/member-judge';
import type { TeamHooks } from '../../landing/hooks';
import { Gate } from '../../member/gate';
import { ToolHooks } from '../../member/tool-hooks';
import type { AgentWorktree } from '../../worktree/agent-worktree';
import type { BaseParts } from './base-parts';

interface GatedAgent {
  worktree: AgentWorktree;
  role: RoleLimits;
  tools: TeamTool[];
  /** Folders beside its worktree that its engine lets it read. */
  readable: string[];
  /** A hook has stopped it. */
  stop: (reason: string) => void;
}

/** The hooks, rules and requests that stand before each call of a member or a reviewer. */
export function gateOf(team: BaseParts, teamHooks: TeamHooks, agent: GatedAgent): Gate {
  const { worktree, role, tools, readable, stop } = agent;
  const { host, sandbox, branch } = team;
  const { project } = team.inEffect;
  const roots = {
    worktree: worktree.path,
    repo: branch.repo.root,
    userHome: host.env.HOME ?? homedir(),
  };
  const hooks = new ToolHooks(worktree, roots, project, team.activity, {
    fire: (firing, signal) => teamHooks.fire(worktree, firing, signal),
    stop,
  });
  const judge = judgeFor(worktree.runner, role, {
    project,
    mask: sandbox.mask,
    outsideRules: () => team.inEffect.grants.outside,
    readable,
  });
  const teamTools = tools.map((tool) => tool.name);
  const taskId = (): string | undefined => team.statuses.of(worktree.name)?.taskId;
  return new Gate({ judge, teamTools, taskId }, worktree, hooks, team.requests, team.config);
}
