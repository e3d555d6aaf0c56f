import { useState, type ReactNode } from 'react';
import { progressOf, type Task } from '../../../shared/task';
import { callApi } from '../../state/bridge';
import { Dialog } from '../../ui/overlays/Dialog';
import { showDialog } from '../../ui/overlays/dialogs';
import { Field, TextArea } from '../../ui/controls/Field';
import { attempt, toast } from '../../ui/overlays/toast';

interface LandDialogProps {
  team: string;
  task: Task;
  onClose: () => void;
}

function LandDialog({ team, task, onClose }: LandDialogProps): ReactNode {
  const [note, setNote] = useState(progressOf(task).note ?? '');
  const [message, setMessage] = useState(progressOf(task).commitMessage ?? '');

  /** A landing can wait long for its check or its blockers, so the dialog does not. */
  function land(): void {
    const landing = callApi('task.done', {
      team,
      id: task.id,
      note: note.trim() || undefined,
      commitMessage: message.trim() || undefined,
    });
    attempt(landing.then(() => toast(`#${task.id} has landed`)));
  }

  const what =
    task.status === 'in_progress'
      ? `The work that ${task.owner ?? 'its owner'} has done so far is committed and checked, and lands on the team branch if the check passes.`
      : 'Nobody is working on it. Any work on its branch is checked and lands; with none, it is marked as landed with no code.';
  return (
    <Dialog
      title={`Land #${task.id} now?`}
      description={what}
      submit={{ label: 'Land now', run: land }}
      onClose={onClose}
    >
      <Field label="Note" hint="Handed to the tasks after this one.">
        <TextArea rows={2} value={note} onChange={({ target }) => setNote(target.value)} />
      </Field>
      <Field label="Commit message" hint="If empty, the task’s subject and note.">
        <TextArea rows={2} value={message} onChange={({ target }) => setMessage(target.value)} />
      </Field>
    </Dialog>
  );
}

export function showLandDialog(team: string, task: Task): void {
  showDialog((close) => <LandDialog team={team} task={task} onClose={close} />);
}
