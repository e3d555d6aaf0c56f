import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { shortRef } from '../../../shared/git/commit';
import type { MergePreview, MergeResult } from '../../../shared/contract/git/merge';
import { messageOf } from '../../../shared/errors';
import { hostOf } from '../../../shared/hosts/host-teams';
import { teamBranch } from '../../../shared/names';
import type { WorktreeView } from '../../../shared/git/worktree';
import { callApi, callOn } from '../../state/bridge';
import { useHost } from '../../state/hosts';
import { useTeam } from '../../state/team';
import { Button } from '../../ui/controls/Button';
import { CopyButton } from '../../ui/controls/CopyButton';
import { Dialog } from '../../ui/overlays/Dialog';
import { Notice } from '../../ui/Notice';
import { CleanUp } from '../CleanUp';
import parts from '../parts.module.css';
import { changing } from '../refresh';
import { teamOf } from '../words';

interface MergedProps {
  repo: string;
  preview: MergePreview;
  result: MergeResult;
  onUndone: () => void;
  onClose: () => void;
}

/** After the team branch, all the team's worktrees have served. After another, only its own. */
function hasServed({ team, branch }: MergePreview, worktree: WorktreeView): boolean {
  if (team !== undefined && branch === teamBranch(team)) return teamOf(worktree) === team;
  return (worktree.branch ?? worktree.head) === branch;
}

export function Merged({ repo, preview, result, onUndone, onClose }: MergedProps): ReactNode {
  const { into, commit, upToDate, warnings } = result;
  const host = useHost();
  const team = useTeam(({ view }) =>
    view?.repo === repo && view.branch === preview.branch && hostOf(view.id) === host
      ? view
      : undefined,
  );
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  function undo(after: string): void {
    setBusy(true);
    changing(callOn(host, 'merge.undo', { repo, into, after })).then(onUndone, (error: unknown) => {
      setProblem(messageOf(error));
      setBusy(false);
    });
  }

  return (
    <CleanUp
      repo={repo}
      title={upToDate ? 'Clean up' : `Merged into ${into}`}
      includes={(worktree) => hasServed(preview, worktree)}
      team={team}
      onClose={onClose}
    >
      {upToDate || commit === null ? (
        <Notice tone="success">{into} has all of this already.</Notice>
      ) : (
        <Notice
          tone="success"
          actions={
            <Button size="small" icon={Undo2} busy={busy} onClick={() => undo(commit)}>
              Undo
            </Button>
          }
        >
          {into} is now at <code>{shortRef(commit)}</code>. You can also undo later, in Worktrees.
        </Notice>
      )}
      {problem !== undefined && <Notice tone="danger">{problem}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="accent">
          {warning}
        </Notice>
      ))}
    </CleanUp>
  );
}

export function Published({ url, onClose }: { url: string; onClose: () => void }): ReactNode {
  return (
    <Dialog
      title="The pull request is open"
      description="The branch was pushed. If it is a team’s, its failed checks and new comments will show in Needs you."
      size="medium"
      submit={{ label: 'Open in the browser', run: () => callApi('desktop.openLink', { url }) }}
      cancelLabel="Close"
      onClose={onClose}
    >
      <div className={parts.path}>
        <code>{url}</code>
        <CopyButton text={url} label="Copy the address" />
      </div>
    </Dialog>
  );
}
