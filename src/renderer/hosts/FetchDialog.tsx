import { type ReactNode, useState } from 'react';
import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import type { TeamSummary } from '../../shared/views';
import { callApi } from '../state/bridge';
import { RepoField } from '../teams/fields/RepoField';
import { useRepository } from '../teams/useRepository';
import { Dialog } from '../ui/overlays/Dialog';
import { attempt } from '../ui/overlays/toast';
import { showMerge } from '../worktrees/open';

interface FetchDialogProps {
  team: TeamSummary & { base?: string };
  onClose: () => void;
}

/** The user names the clone, once for each of a host's repositories. The host never does. */
export function FetchDialog({ team, onClose }: FetchDialogProps): ReactNode {
  const host = hostOf(team.id);
  const key = `clone ${JSON.stringify([host, team.repo])}`;
  const [clone, setClone] = useState(() => localStorage.getItem(key) ?? '');
  const { error } = useRepository(clone);

  async function fetchBranch(): Promise<void> {
    const input = { team: team.id, clone: clone.trim() };
    const { repo, branch } = await callApi('desktop.fetchBranch', input);
    localStorage.setItem(key, repo);
    const onMerged = (): void => attempt(callApi('team.dismiss', { team: team.id }));
    showMerge(LOCAL, { repo, branch, into: team.base, onMerged });
  }

  return (
    <Dialog
      title="Merge into a local clone"
      description={`The branch of ${team.name} is fetched from ${host} into your clone on this computer. You then review it, and nothing of yours changes until you merge.`}
      size="medium"
      submit={{ label: 'Fetch and review', run: fetchBranch }}
      onClose={onClose}
    >
      <RepoField error={error} value={clone} onChange={({ target }) => setClone(target.value)} />
    </Dialog>
  );
}
