import { shortRef } from '../../shared/git/commit';
import type { PastMerge } from '../../shared/contract/git/merge';
import { hostOf } from '../../shared/hosts/host-teams';
import type { TeamView } from '../../shared/views';
import { callOn } from '../state/bridge';
import { deferred } from '../ui/deferred';
import { confirmInDialog, showDialog } from '../ui/overlays/dialogs';
import { toast } from '../ui/overlays/toast';
import type { MergeTarget } from './merge/draft';
import { changing } from './refresh';

const MergeDialog = deferred(async () => (await import('./merge/MergeDialog')).MergeDialog);
const TryItDialog = deferred(async () => (await import('./TryItDialog')).TryItDialog);

export function showMerge(host: string, target: MergeTarget): void {
  showDialog((close) => <MergeDialog target={target} onClose={close} />, host);
}

/** The guided merge of one of a team's branches, by default the team branch, into its base. */
export function showTeamMerge(team: TeamView, branch = team.branch): void {
  const { repo, base } = team;
  if (repo !== undefined && branch !== undefined) {
    showMerge(hostOf(team.id), { repo, branch, into: base });
  }
}

export function showTryIt(team: TeamView): void {
  showDialog((close) => <TryItDialog team={team} onClose={close} />);
}

export function confirmUndo(
  host: string,
  repo: string,
  { branch, into, before, after }: PastMerge,
): void {
  confirmInDialog({
    title: `Undo the merge into ${into}?`,
    description: `${into} goes back to ${shortRef(before)}, from before ${shortRef(branch)} was merged. Your uncommitted files stay as they are.`,
    label: 'Undo the merge',
    cautious: true,
    async run() {
      const { restored } = await changing(callOn(host, 'merge.undo', { repo, into, after }));
      toast(`Undid the merge into ${into}${restored ? `. Its work is on ${restored}` : ''}`);
    },
  });
}

export async function undoLastMerge(host: string, repo: string): Promise<void> {
  const last = await callOn(host, 'merge.last', { repo });
  if (last) confirmUndo(host, repo, last);
  else toast('Kumiki has made no merge in this repository that it can undo.');
}
