import type { ReactNode } from 'react';
import { progressOf, type Task } from '../../../shared/task';
import { useTeamView } from '../../state/team';
import { Button } from '../../ui/controls/Button';
import { Notice } from '../../ui/Notice';
import { attempt } from '../../ui/overlays/toast';
import { undoTakeBack } from './TakeBackDialog';

/** Why a task that had landed is open again. */
export function TakenBack({ task }: { task: Task }): ReactNode {
  const team = useTeamView();
  const { takenBack } = progressOf(task);
  if (!takenBack) return null;
  const { of, why, reason } = takenBack;
  return (
    <Notice
      actions={
        <Button size="small" onClick={() => attempt(undoTakeBack(team.id, of))}>
          Undo
        </Button>
      }
    >
      {of === task.id ? 'You took it back' : `You took back #${of}`}
      {reason ? `: “${reason}”` : '.'} {why}
    </Notice>
  );
}
