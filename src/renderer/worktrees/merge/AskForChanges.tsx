import { MessageSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../../shared/format';
import type { LineComment } from '../../../shared/git/comments';
import type { TeamView } from '../../../shared/views';
import { callApi } from '../../state/bridge';
import { showTaskPanel } from '../../state/layout';
import { Button } from '../../ui/controls/Button';
import { toast } from '../../ui/overlays/toast';

interface AskProps {
  team: TeamView;
  into: string;
  comments: LineComment[];
  onAsked: () => void;
  onError: (error: unknown) => void;
}

/** Sends the comments to the teammates who wrote those lines, as tasks. */
export function AskForChanges({ team, into, comments, onAsked, onError }: AskProps): ReactNode {
  const [busy, setBusy] = useState(false);

  async function ask(): Promise<void> {
    setBusy(true);
    const tasks = await callApi('team.askForChanges', { team: team.id, into, comments }).finally(
      () => setBusy(false),
    );
    const added = tasks.map(({ id, owner }) => `#${id}${owner ? ` for ${owner}` : ''}`);
    toast(`Added ${new Intl.ListFormat('en').format(added)}, with your comments`, {
      action: { label: 'Show', run: () => tasks[0] && showTaskPanel(tasks[0].id) },
    });
    onAsked();
  }

  return (
    <>
      <Button
        icon={MessageSquare}
        busy={busy}
        disabled={comments.length === 0}
        onClick={() => void ask().catch(onError)}
      >
        Ask for changes
      </Button>
      {comments.length > 0 && (
        <span className="muted">{plural(comments.length, 'comment')} not sent</span>
      )}
    </>
  );
}
