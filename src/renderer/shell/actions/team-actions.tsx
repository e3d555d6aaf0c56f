import { type ReactNode, useEffect } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { can } from '../../../shared/capabilities';
import { shortRef } from '../../../shared/git/commit';
import { hostOf, LOCAL } from '../../../shared/hosts/host-teams';
import type { TeamView } from '../../../shared/views';
import { canOpenIn } from '../../hosts/folders';
import { showFetch } from '../../hosts/open';
import { type UiAction, useActions } from '../../state/actions';
import { callApi } from '../../state/bridge';
import { useTeam, useTeamView } from '../../state/team';
import {
  confirmDelete,
  confirmForget,
  mergeBaseBranch,
  resumeFromWindow,
  startTeam,
  stopTeam,
} from '../../teams/fields/controls';
import { showTeamSettings } from '../../teams/open';
import { showDialog } from '../../ui/overlays/dialogs';
import { attempt, toast } from '../../ui/overlays/toast';
import { deferred } from '../../ui/deferred';
import { showTeamMerge, showTryIt, undoLastMerge } from '../../worktrees/open';
import { countTasks, isOver, type TaskCounts } from '../standing';
import { useFollowMerged, useMergedInto } from '../useMergedInto';

const NotesDialog = deferred(async () => (await import('../../teams/NotesDialog')).NotesDialog);
const AddTeammate = deferred(async () => (await import('../../teams/AddTeammate')).AddTeammate);
const ContinueTeam = deferred(async () => (await import('../../teams/ContinueTeam')).ContinueTeam);

type TeamAction = Omit<UiAction, 'group'>;

function kumikiActions(team: TeamView, counts: TaskCounts): TeamAction[] {
  const { id, state, draft, branch = '', base = 'the base' } = team;
  const isLive = state === 'running' || state === 'paused';
  const awaitsStart = draft || state === 'new';
  return [
    {
      id: 'team.start',
      title: 'Start the team',
      keys: 'Mod+Shift+Enter',
      enabled: awaitsStart,
      run: () => startTeam(team),
    },
    {
      id: 'team.pause',
      title: 'Pause the team',
      keys: 'Mod+.',
      enabled: state === 'running' && !draft,
      run: () => callApi('team.pause', { team: id, paused: true }),
    },
    {
      id: 'team.resume',
      title: 'Resume the team',
      keys: 'Mod+Shift+Enter',
      enabled: state !== 'running' && !awaitsStart && !isOver(team, counts),
      run: () => resumeFromWindow(team),
    },
    { id: 'team.stop', title: 'Stop the team…', enabled: isLive, run: () => stopTeam(team) },
    {
      id: 'team.add',
      title: 'Add teammate…',
      keys: 'Mod+Shift+A',
      run: () => showDialog((close) => <AddTeammate team={team} onClose={close} />),
    },
    {
      id: 'team.settings',
      title: 'Team settings…',
      run: () => showTeamSettings(team),
    },
    {
      id: 'team.notes',
      title: 'Team notes…',
      run: () => showDialog((close) => <NotesDialog team={team.id} onClose={close} />),
    },
    {
      id: 'team.merge',
      // A team that started from a commit has no branch to name.
      title: shortRef(base) === base ? `Merge into ${base}…` : 'Merge…',
      keys: 'Mod+Shift+M',
      enabled: !awaitsStart,
      run: () => showTeamMerge(team),
    },
    {
      id: 'team.try',
      title: 'Try the team’s work in a worktree',
      run: () => showTryIt(team),
    },
    {
      id: 'team.mergeBase',
      title: `Bring in new commits from ${base}`,
      run: () => mergeBaseBranch(team),
    },
    {
      id: 'team.copyBranch',
      title: 'Copy the team branch’s name',
      run: () => callApi('desktop.copy', { text: branch }).then(() => toast(`Copied ${branch}`)),
    },
    { id: 'team.delete', title: 'Delete team…', run: () => confirmDelete(team) },
  ];
}

function claudeCodeActions(team: TeamView): TeamAction[] {
  return [
    {
      id: 'team.continue',
      title: 'Continue in Kumiki…',
      run: () => showDialog((close) => <ContinueTeam team={team} onClose={close} />),
    },
    { id: 'team.forget', title: 'Forget team…', run: () => confirmForget(team) },
  ];
}

/** A finished run needs the user no more once its work is merged, from whichever view. */
function useDismissOnMerge(team: TeamView): void {
  const isDue = useMergedInto(team) !== undefined && !team.outcome?.seen;
  useEffect(() => {
    if (isDue) attempt(callApi('team.dismiss', { team: team.id }));
  }, [isDue, team.id]);
}

/** What can be done with the open team. */
export function TeamActions(): ReactNode {
  const team = useTeamView();
  useFollowMerged(team);
  useDismissOnMerge(team);
  const counts = useTeam(useShallow(countTasks));
  const actions = can(team).control ? kumikiActions(team, counts) : claudeCodeActions(team);
  const { repo: path } = team;
  const host = hostOf(team.id);
  if (host !== LOCAL && can(team).land) {
    actions.push({
      id: 'team.fetch',
      title: 'Merge into a local clone…',
      run: () => showFetch(team),
    });
  }
  if (path !== undefined && canOpenIn(host, 'editor')) {
    actions.push({
      id: 'team.editor',
      title: 'Open the repository in the editor',
      run: () => callApi('desktop.openFolder', { host, path, in: 'editor' }),
    });
  }
  if (path !== undefined) {
    actions.push({
      id: 'team.undoMerge',
      title: 'Undo the last merge…',
      run: () => undoLastMerge(host, path),
    });
  }
  useActions(actions.map((action) => ({ ...action, group: 'Team' })));
  return null;
}
