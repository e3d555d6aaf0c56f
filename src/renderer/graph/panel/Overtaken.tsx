import type { ReactNode } from 'react';
import { Button } from '../../ui/controls/Button';
import { Notice } from '../../ui/Notice';
import { dropDraft, useTaskDraft, type TextField } from '../state/drafts';
import styles from './panel.module.css';

interface OvertakenProps {
  id: string;
  field: TextField;
  stored: string;
}

/** Shows the new text if someone changed a field while the user was typing in it. */
export function Overtaken({ id, field, stored }: OvertakenProps): ReactNode {
  const draft = useTaskDraft(id, field);
  if (!draft || [draft.base, draft.text, draft.text.trim()].includes(stored)) return null;
  return (
    <Notice tone="info">
      <div className={styles.stack}>
        <p>Someone else changed this while you were typing. Saving yours replaces theirs:</p>
        <p className={styles.quote} tabIndex={0}>
          {stored || '(empty)'}
        </p>
        <Button
          size="small"
          // A title is saved when it loses the focus.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => dropDraft(id, field)}
        >
          Keep theirs
        </Button>
      </div>
    </Notice>
  );
}
