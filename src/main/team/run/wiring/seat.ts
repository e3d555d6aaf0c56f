import { homedir } from 'node:os';
import type { Member } from '../../../../shared/team';
import type { Seat, TeamTool } from '../../../engines/engine';
import { judgeFor, type RoleLimits } from '../../../permissions/member-judge';
import { effortOf, engineOf, modelOf } from '../../access';
import type { TeamHooks } from '../../landing/hooks';
import { Gate } from '../../member/gate';
import { ToolHooks } from '../../member/tool-hooks';
import type { AgentWorktree } from '../../worktree/agent-worktree';
import type { BaseParts } from './base-parts';

/** A member or a reviewer. */
interface Agent {
  /** As it is now. */
  runsOn: () => Pick<Member, 'name' | 'engine' | 'model'>;
  worktree: AgentWorktree;
  role: RoleLimits;
  tools: TeamTool[];
  /** Folders beside its worktree that its engine lets it read. */
  readable: string[];
  /** A hook has stopped it. */
  stop: (reason: string) => void;
}

type Common = Pick<Seat, 'name' | 'runner' | 'settings' | 'permit' | 'maySpend' | 'report'>;

/** What every agent's seat has: its model, its gate and its account. */
export function seatOf(team: BaseParts, hooks: TeamHooks, agent: Agent): Common {
  const { config, inEffect, meter, activity } = team;
  const { name, runner } = agent.worktree;
  const gate = gateOf(team, hooks, agent);
  const spender = meter.spenderFor(name, engineOf(agent.runsOn()));
  return {
    name,
    runner,
    settings: () => ({
      model: modelOf(config.current, inEffect.settings, agent.runsOn()),
      effort: effortOf(config.current.options, inEffect.settings, name),
    }),
    permit: (call, signal) => gate.permit(call, signal),
    maySpend: spender.maySpend,
    report(event) {
      spender.report(event);
      if (event.type === 'delta') activity.stream(name, event.delta);
    },
  };
}

/** The hooks, rules and requests that stand before each call. */
function gateOf(team: BaseParts, teamHooks: TeamHooks, agent: Agent): Gate {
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
