import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { LOCAL } from '../../../shared/hosts/host-teams';
import { showHosts } from '../../hosts/open';
import { showSettings } from '../../settings/open';
import { type UiAction, useActions } from '../../state/actions';
import { useApp } from '../../state/app';
import { callApi } from '../../state/bridge';
import { closeSide, showView, useLayout, type ViewName } from '../../state/layout';
import { useTeam } from '../../state/team';
import { showNewTeam } from '../../teams/open';
import { goToTeam, startDemo } from '../../teams/show';
import { showDialog } from '../../ui/overlays/dialogs';
import { deferred } from '../../ui/deferred';
import { focusView, recoverFocus } from '../../ui/focus';
import { needsTeam, VIEWS } from '../views';

const Palette = deferred(async () => (await import('./Palette')).Palette);
const ShortcutList = deferred(async () => (await import('./ShortcutList')).ShortcutList);

async function openRepository(): Promise<void> {
  const folder = await callApi('desktop.pickFolder', {});
  if (folder !== null) showNewTeam(LOCAL, folder);
}

function goToView(name: ViewName): void {
  flushSync(() => showView(name));
  focusView();
}

function closeSidePanel(): void {
  flushSync(closeSide);
  recoverFocus();
}

async function stepTeam(step: 1 | -1): Promise<void> {
  const { teams } = useApp.getState();
  const index = teams.findIndex(({ id }) => id === useTeam.getState().id);
  const from = index < 0 && step < 0 ? 0 : index;
  const next = teams.at((from + step) % teams.length);
  if (next) await goToTeam(next.id);
}

/** What can be done whichever team is open. */
export function AppActions(): ReactNode {
  const hasTeam = useTeam(({ view }) => view !== undefined);
  const hasSide = useLayout(({ side }) => side !== undefined);
  const hasTeams = useApp(({ teams }) => teams.length > 0);

  useActions([
    { id: 'app.new', title: 'New team…', group: 'File', keys: 'Mod+N', run: () => showNewTeam() },
    {
      id: 'app.open',
      title: 'New team in a folder…',
      group: 'File',
      keys: 'Mod+O',
      run: openRepository,
    },
    { id: 'app.hosts', title: 'Hosts…', group: 'File', run: showHosts },
    { id: 'app.demo', title: 'Run the demo', group: 'File', run: startDemo },
    {
      id: 'app.settings',
      title: 'Settings…',
      group: 'File',
      keys: 'Mod+,',
      run: () => showSettings('Account', LOCAL),
    },
    ...VIEWS.map((view, index): UiAction => ({
      id: `view.${view.name}`,
      title: view.title,
      group: 'View',
      keys: view.keys,
      enabled: hasTeam || !needsTeam(view) || index === 0,
      run: () => goToView(view.name),
    })),
    {
      id: 'view.closeSide',
      title: 'Close the side panel',
      group: 'View',
      keys: 'Mod+\\',
      enabled: hasSide,
      run: closeSidePanel,
    },
    {
      id: 'view.nextTeam',
      title: 'Next team',
      group: 'View',
      keys: 'Mod+]',
      enabled: hasTeams,
      run: () => stepTeam(1),
    },
    {
      id: 'view.previousTeam',
      title: 'Previous team',
      group: 'View',
      keys: 'Mod+[',
      enabled: hasTeams,
      run: () => stepTeam(-1),
    },
    {
      id: 'app.palette',
      title: 'Command palette…',
      group: 'View',
      keys: 'Mod+K',
      run: () => showDialog((close) => <Palette onClose={close} />),
    },
    {
      id: 'app.shortcuts',
      title: 'Keyboard shortcuts',
      group: 'Help',
      keys: 'Mod+/',
      run: () => showDialog((close) => <ShortcutList onClose={close} />),
    },
    {
      id: 'app.doctor',
      title: 'Check the set-up…',
      group: 'Help',
      run: () => showSettings('Doctor'),
    },
  ]);
  return null;
}
