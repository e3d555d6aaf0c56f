import type { ReactNode } from 'react';
import { CopyButton } from '../../ui/controls/CopyButton';
import { EmptyState } from '../../ui/EmptyState';
import { useTaskDraft } from '../state/drafts';
import styles from './panel.module.css';
import { PanelSection } from './PanelSection';

/** In place of a task that is gone. What the user was typing into it is not. */
export function Deleted({ id }: { id: string }): ReactNode {
  const drafts = [
    useTaskDraft(id, 'subject'),
    useTaskDraft(id, 'description'),
    useTaskDraft(id, 'note'),
  ];
  const typed = drafts.flatMap((draft) => draft?.text ?? []).join('\n\n');
  return (
    <>
      <EmptyState title={`#${id} was deleted`}>Choose another task to see its details.</EmptyState>
      {typed !== '' && (
        <PanelSection title="What you were typing" tools={<CopyButton text={typed} />}>
          <p className={styles.quote} tabIndex={0}>
            {typed}
          </p>
        </PanelSection>
      )}
    </>
  );
}
