import type { TaskEdit } from '../../../shared/contract/tasks';
import { plural } from '../../../shared/format';
import { useTeam } from '../../state/team';
import { Dialog } from '../../ui/overlays/Dialog';
import { showDialog } from '../../ui/overlays/dialogs';
import styles from '../graph.module.css';
import { deletesTask, impactOf } from '../model/impact';

const MOST_SHOWN = 5;

/** If `edits` touch a running or landed task, says what will happen and lets the user decide. */
export async function approve(title: string, edits: readonly TaskEdit[]): Promise<boolean> {
  const { tasks, view } = useTeam.getState();
  const effects = view ? impactOf(edits, tasks, view) : [];
  if (effects.length === 0) return true;

  const deletes = deletesTask(edits);
  const description = (
    <div className={styles.effects}>
      {effects.slice(0, MOST_SHOWN).map((effect) => (
        <p key={effect}>{effect}</p>
      ))}
      {effects.length > MOST_SHOWN && (
        <p>And {plural(effects.length - MOST_SHOWN, 'more effect')} like these.</p>
      )}
    </div>
  );
  return new Promise((resolve) => {
    showDialog((close) => (
      <Dialog
        title={`${title}?`}
        description={description}
        submit={{
          label: deletes ? 'Delete' : 'Continue',
          destructive: deletes,
          run: () => resolve(true),
        }}
        onClose={() => {
          close();
          resolve(false);
        }}
      />
    ));
  });
}
