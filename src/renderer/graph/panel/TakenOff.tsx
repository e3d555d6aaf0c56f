import type { ReactNode } from 'react';
import { isTakenOff, progressOf, type Task } from '../../../shared/task';
import { useTeamView } from '../../state/team';
import { Button } from '../../ui/controls/Button';
import { Notice } from '../../ui/Notice';
import { showLandDialog } from './LandDialog';

export function TakenOff({ task }: { task: Task }): ReactNode {
  const team = useTeamView();
  if (!isTakenOff(task) || !progressOf(task).takenOff?.landing) return null;
  return (
    <Notice
      tone="accent"
      actions={
        <Button size="small" onClick={() => showLandDialog(team.id, task)}>
          Land again…
        </Button>
      }
    >
      Its work is no longer on the team branch, so the tasks after it wait. Land it again, give it
      to a teammate, or delete it.
    </Notice>
  );
}
