import { LOCAL } from '../../shared/hosts/host-teams';
import { LEAD } from '../../shared/names';
import { callOn } from '../state/bridge';
import { showChat, showView, useLayout } from '../state/layout';
import { openTeam, useTeam } from '../state/team';
import { toast } from '../ui/overlays/toast';

/** Opens a team, with its lead's log beside the view. */
export async function goToTeam(id: string): Promise<void> {
  // The needs are the same for every team, so staying there would show no change.
  if (useLayout.getState().view === 'needs') showView('graph');
  await openTeam(id);
  showLead();
}

export function showLead(): void {
  const hasLead = useTeam.getState().view?.members.some(({ name }) => name === LEAD);
  if (hasLead && !useLayout.getState().side) showChat(LEAD);
}

export function showWarnings({ warnings }: { warnings: string[] }): void {
  if (warnings.length > 0) toast(warnings.join('\n'));
}

/** Opens a team that has just been made. */
export async function showMade(made: { team: string; warnings: string[] }): Promise<void> {
  showWarnings(made);
  showView('graph');
  await goToTeam(made.team);
}

export async function startDemo(): Promise<void> {
  await showMade(await callOn(LOCAL, 'team.demo', {}));
}
