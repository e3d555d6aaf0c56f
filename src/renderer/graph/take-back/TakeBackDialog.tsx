import { useState, type ReactNode } from 'react';
import type { Reach } from '../../../shared/contract/take-back';
import { branchSentences, fateOf } from '../../../shared/take-back';
import { callApi } from '../../state/bridge';
import { Badge } from '../../ui/Badge';
import { Checkbox, Field, TextArea } from '../../ui/controls/Field';
import { useLoad } from '../../ui/hooks/useLoad';
import { Dialog } from '../../ui/overlays/Dialog';
import { showDialog } from '../../ui/overlays/dialogs';
import { toast } from '../../ui/overlays/toast';
import { idList } from '../model/words';
import styles from './take-back.module.css';

export async function undoTakeBack(team: string, id: string): Promise<void> {
  const { restored } = await callApi('task.undoRevert', { team, id });
  toast(`Brought back ${idList(restored)}`);
}

function ReachList({ reach }: { reach: Reach }): ReactNode {
  const sentences = branchSentences(reach);
  return (
    <>
      <ul className={styles.tasks} aria-label="Tasks that are taken back">
        {reach.affected.map((one) => (
          <li key={one.id}>
            <span className="muted">#{one.id}</span>
            <span>{one.subject}</span>
            <Badge tone={one.isDeleted ? 'danger' : 'neutral'}>{fateOf(one)}</Badge>
            {one.why !== undefined && (
              <p>
                {one.why}
                {one.newBlockers.length > 0 && ` It will wait for ${idList(one.newBlockers)}.`}
              </p>
            )}
          </li>
        ))}
      </ul>
      {sentences.length > 0 && <p className="muted">{sentences.join(' ')}</p>}
    </>
  );
}

interface TakeBackDialogProps {
  team: string;
  id: string;
  onClose: () => void;
}

function TakeBackDialog({ team, id, onClose }: TakeBackDialogProps): ReactNode {
  const [reason, setReason] = useState('');
  const [deletes, setDeletes] = useState(false);
  const target = { team, id, delete: deletes };
  const preview = useLoad('task.previewRevert', target);
  // The last answer stays while the next is on its way, so that the dialog does not jump.
  const [reach, setReach] = useState<Reach>();
  if (preview.data && preview.data !== reach) setReach(preview.data);

  async function takeBack(): Promise<void> {
    const { affected } = await callApi('task.revert', { ...target, reason });
    const failed = affected.filter(({ cause }) => cause === 'check').map((one) => one.id);
    const surprise = failed.length > 0 && `. Without #${id}, the check failed on ${idList(failed)}`;
    toast(`Took back ${idList(affected.map((one) => one.id))}${surprise || ''}`, {
      // A deleted task has no card to undo it from.
      stays: deletes || failed.length > 0,
      action: { label: 'Undo', run: () => undoTakeBack(team, id) },
    });
  }

  return (
    <Dialog
      title={`Take back #${id}?`}
      description={`Its work leaves the team branch${deletes ? '' : ', and the team does it again, with the old work to refer to'}. You can undo this.`}
      size="medium"
      error={preview.error}
      submit={{
        label: deletes ? 'Take back and delete' : 'Take back',
        destructive: deletes,
        disabled: !preview.data,
        run: takeBack,
      }}
      onClose={onClose}
    >
      {reach ? (
        <ReachList reach={reach} />
      ) : (
        !preview.error && <p className="muted">Looking at what goes with it…</p>
      )}
      <Field label="Reason" hint="What was wrong. The lead and whoever does it again read this.">
        <TextArea rows={2} value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
      <Checkbox
        label="Delete it and the tasks after it, rather than do them again"
        checked={deletes}
        onChange={setDeletes}
      />
    </Dialog>
  );
}

export function showTakeBackDialog(team: string, id: string): void {
  showDialog((close) => <TakeBackDialog team={team} id={id} onClose={close} />);
}
