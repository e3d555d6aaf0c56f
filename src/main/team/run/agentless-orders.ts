import type { LiveMember } from '../member/member';
import { forceStop } from '../member/shutdown';
import type { Order } from './orders';
import type { LeasedTeam } from './wiring/leased-team';

/** An order that needs the team's lease, but no run. */
export type AgentlessOrder = Exclude<Order, { type: 'stop-run' | 'interrupt' | 'retry' }>;

export const needsNoAgent = (order: Order): order is AgentlessOrder =>
  !['stop-run', 'interrupt', 'retry'].includes(order.type);

/** `members` are those of the run, if there is one. */
export function obeyAgentless(
  team: LeasedTeam,
  order: AgentlessOrder,
  members: ReadonlyMap<string, LiveMember> = new Map(),
): Promise<void> {
  switch (order.type) {
    case 'force-stop':
      return forceStop(order.member, team, team.background.signal);
    case 'land':
      return team.userLandings.land(order, () =>
        [...members.values()].find((one) => one.assignment.toldTaskId === order.taskId),
      );
    case 'take-back':
      return team.landing.takeBacks.takeBack(order);
    case 'undo-take-back':
      return team.landing.takeBacks.undo(order);
  }
}
