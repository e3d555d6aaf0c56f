import { can } from '../../shared/capabilities';
import { messageOf } from '../../shared/errors';
import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import { projectPath, type TeamSummary } from '../../shared/views';
import { watchDeltas } from '../chat/log/useLive';
import { refreshInfo, refreshSettings, useApp } from '../state/app';
import { callApi, callOn, onEvent } from '../state/bridge';
import { firstRead } from '../state/first-read';
import { isOnline, useHosts } from '../state/hosts';
import { closeTeam, lastTeam, openTeam, useTeam } from '../state/team';
import { showNewTeam } from '../teams/open';
import { goToTeam, showLead } from '../teams/show';
import { attempt } from '../ui/overlays/toast';
import { bindActions } from './actions/shortcuts';
import { DeferredChatPanel } from './views';

/** After this long, the frame is drawn without its content. */
const MAX_WAIT_MS = 300;

const takeFolder = (): Promise<string | null> => callApi('desktop.takeFolder', {});

/** Shows the folder's newest team, or offers to make its first. False if no folder was given. */
async function openGivenFolder(folder: string | null): Promise<boolean> {
  if (folder === null) return false;
  const repo = await callOn(LOCAL, 'repo.inspect', { repo: folder }).then(
    ({ path }) => path,
    // The form says what is wrong with it.
    () => folder,
  );
  const teams = useApp.getState().teams.filter(({ id }) => hostOf(id) === LOCAL);
  const team = teams.find((one) => projectPath(one) === repo || one.repo === repo);
  if (team) await goToTeam(team.id);
  else showNewTeam(LOCAL, repo);
  return true;
}

async function openFirstScreen(folder: string | null): Promise<void> {
  if (await openGivenFolder(folder)) return;
  const { id: open } = useTeam.getState();
  if (open !== undefined && hostOf(open) !== LOCAL) {
    // It opens when its host answers.
    attempt(goToTeam(open));
    return;
  }
  const teams = useApp.getState().teams.filter(({ id }) => hostOf(id) === LOCAL);
  const team = teams.find(({ id }) => id === lastTeam()) ?? teams.find((one) => can(one).control);
  if (team) await goToTeam(team.id);
}

/** The team that was open last may have been deleted since. A host lists its teams only later. */
function closeIfUnlisted(): void {
  const { id } = useTeam.getState();
  const hasHost = useHosts.getState().hosts.some(({ name }) => name === hostOf(id));
  if (!hasHost && !useApp.getState().teams.some((team) => team.id === id)) closeTeam();
}

function closeDeletedTeam(): void {
  useApp.subscribe((now, before) => {
    const isOpen = (team: TeamSummary): boolean => team.id === useTeam.getState().id;
    if (before.teams.some(isOpen) && !now.teams.some(isOpen)) closeTeam();
  });
}

/** Watches catch up by themselves. What is read once is read when its host is there. */
function followHosts(): void {
  useHosts.subscribe((now, before) => {
    const { id, problem } = useTeam.getState();
    for (const { name, session } of now.hosts) {
      const isBack = isOnline(name, now) && !isOnline(name, before);
      // Whatever needs these says so if they cannot be read.
      if (isBack) void Promise.allSettled([refreshSettings(name), refreshInfo(name)]);
      const isAnew = before.hosts.some((last) => last.name === name && last.session !== session);
      if (
        id !== undefined &&
        hostOf(id) === name &&
        (isAnew || (isBack && problem !== undefined))
      ) {
        closeTeam();
        attempt(openTeam(id).then(showLead));
      }
    }
  });
}

async function loadFirstScreen(): Promise<void> {
  try {
    const [folder] = await Promise.all([takeFolder(), firstRead]);
    closeIfUnlisted();
    await openFirstScreen(folder);
  } catch (error) {
    useApp.setState({ problem: messageOf(error) });
  }
  useApp.setState({ loaded: true });
  onEvent('folder', () => attempt(takeFolder().then(openGivenFolder)));
}

/** These load much of the runtime and probe the sandbox, so they wait until the window is drawn. */
async function loadRest(): Promise<void> {
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 }));
  DeferredChatPanel.preload();
  await Promise.all([refreshSettings(LOCAL), refreshInfo(LOCAL)]);
}

/** Calls `draw` once the first screen is known, which saves drawing each step on the way to it. */
export function boot(draw: () => void): void {
  bindActions();
  watchDeltas();
  closeDeletedTeam();
  followHosts();
  const loaded = loadFirstScreen();
  // Text that is laid out before its font has come is laid out twice.
  const font = document.fonts.load('1em "Inter Latin"');
  const overdue = new Promise((resolve) => setTimeout(resolve, MAX_WAIT_MS));
  attempt(Promise.race([Promise.allSettled([loaded, font]), overdue]).then(draw));
  attempt(loaded.then(loadRest));
}
