import { failedWith } from '../../../shared/errors';
import { projectPath, type TeamView } from '../../../shared/views';
import { callApi } from '../../state/bridge';
import { showTaskPanel } from '../../state/layout';
import { closeTeam, useTeam } from '../../state/team';
import { confirmInDialog } from '../../ui/overlays/dialogs';
import { toast } from '../../ui/overlays/toast';
import { showWarnings } from '../show';
import { settleTrust } from '../trust';

/**
 * Starts a run. If the repository's commands are new or changed, the user is asked first, and this
 * answers false if they cancel.
 */
async function runWithTrust(
  { id, ...place }: TeamView,
  start: () => Promise<{ warnings: string[] }>,
): Promise<boolean> {
  const repo = projectPath(place);
  try {
    showWarnings(await start());
  } catch (error) {
    if (!failedWith(error, 'untrusted') || repo === undefined) throw error;
    if (!(await settleTrust(id, repo))) return false;
    showWarnings(await start());
  }
  return true;
}

/** So that no teammate gets a task's old text. False if some could not be saved, which is then shown. */
async function saveTaskTexts(): Promise<boolean> {
  const unsaved = await (await import('../../graph/state/edits')).saveTyped();
  if (unsaved === undefined) return true;
  showTaskPanel(unsaved);
  toast(`Save or cancel what you typed in #${unsaved} first.`);
  return false;
}

export async function startTeam(team: TeamView): Promise<void> {
  if (!(await saveTaskTexts())) return;
  if (team.members.length === 0) toast('Nobody would take the tasks: add a teammate first.');
  else await runWithTrust(team, () => callApi('team.start', { team: team.id }));
}

export async function resumeFromWindow(team: TeamView): Promise<void> {
  if (!(await saveTaskTexts())) return;
  if (team.runner) await callApi('team.pause', { team: team.id, paused: false });
  else await runWithTrust(team, () => callApi('team.resume', { team: team.id }));
}

/** Resumes a team that has ended, with a message to its lead. */
export async function replyToLead(id: string, message: string): Promise<void> {
  const team = await callApi('team.show', { team: id });
  const isSent = await runWithTrust(team, () => callApi('team.resume', { team: id, message }));
  if (!isSent) throw new Error('Not sent: the team needs your answer on trust before it runs.');
}

export function stopTeam({ id, name }: TeamView): void {
  confirmInDialog({
    title: `Stop ${name}?`,
    description:
      'Replies and commands under way are cut off. All work is kept, and you can resume.',
    label: 'Stop the team',
    destructive: true,
    run: () => callApi('team.stop', { team: id }),
  });
}

export async function mergeBaseBranch({ id }: TeamView): Promise<void> {
  const task = await callApi('team.mergeBase', { team: id });
  toast(`Added #${task.id} ${task.subject}`, {
    action: { label: 'Show', run: () => showTaskPanel(task.id) },
  });
}

export function confirmDelete({ id, name }: TeamView): void {
  confirmInDialog({
    title: `Delete ${name}?`,
    description:
      'Its tasks, logs and messages are deleted for good. Branches and worktrees that hold unmerged work are kept, and your checkout is not touched.',
    label: 'Delete team',
    destructive: true,
    async run() {
      const { reasons } = await callApi('team.delete', { team: id });
      if (useTeam.getState().id === id) closeTeam();
      const kept = Object.entries(reasons).map((entry) => entry.join(': '));
      if (kept.length === 0) toast(`Deleted ${name}`);
      else toast(`Deleted ${name}. These stay:\n${kept.join('\n')}`, { stays: true });
    },
  });
}

export function confirmForget({ id, name }: TeamView): void {
  confirmInDialog({
    title: `Forget ${name}?`,
    description:
      'Kumiki deletes its own copy of this team’s tasks and messages. Claude Code’s files are not touched, and the team stays listed as long as they exist.',
    label: 'Forget team',
    destructive: true,
    run: () => callApi('team.forget', { team: id }),
  });
}
