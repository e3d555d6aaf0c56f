import type { ReactNode } from 'react';
import type { ImportPreview } from '../../../shared/contract/tasks';
import { plural } from '../../../shared/format';
import { Dialog } from '../../ui/overlays/Dialog';
import { Notice } from '../../ui/Notice';
import styles from './import.module.css';

const MOST_SHOWN = 200;

interface ImportDialogProps {
  preview: ImportPreview;
  isStarted: boolean;
  onImport: () => Promise<void>;
  onClose: () => void;
}

/** Shows what a plan would add, and what of it would be left out. */
export function ImportDialog({
  preview,
  isStarted,
  onImport,
  onClose,
}: ImportDialogProps): ReactNode {
  const { tasks, leftOut } = preview;
  const what = plural(tasks.length, 'task');
  return (
    <Dialog
      title={`Add ${what}?`}
      description={isStarted && 'The team has started, so it may begin work on them at once.'}
      size="medium"
      submit={{ label: `Add ${what}`, run: onImport }}
      onClose={onClose}
    >
      {leftOut.length > 0 && (
        <Notice>
          <strong>Left out</strong>
          {leftOut.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Notice>
      )}
      <ol className={styles.tasks} aria-label="Tasks to add">
        {tasks.slice(0, MOST_SHOWN).map(({ id, subject, blockedBy }) => (
          <li key={id}>
            {subject}
            {blockedBy.length > 0 && (
              <span className={styles.after}> after {blockedBy.join(', ')}</span>
            )}
          </li>
        ))}
      </ol>
      {tasks.length > MOST_SHOWN && <p>And {tasks.length - MOST_SHOWN} more.</p>}
    </Dialog>
  );
}
