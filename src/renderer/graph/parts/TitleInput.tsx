import type { ComponentProps, KeyboardEvent, ReactNode } from 'react';
import { LIMITS } from '../../../shared/limits';
import { attempt } from '../../ui/overlays/toast';
import { cx } from '../../ui/cx';
import { boardState, setBoard } from '../state/board';
import { dropDraft, setDraft, useTaskDraft } from '../state/drafts';
import { saveDraft } from '../state/edits';
import { focusTasks } from '../state/selection';
import styles from './parts.module.css';

interface TitleInputProps extends Omit<ComponentProps<'textarea'>, 'id' | 'value'> {
  task: string;
  /** The stored title, which shows until the user types. */
  value: string;
  /** On Enter, or when the focus goes elsewhere. */
  onCommit: (byKey: boolean) => void;
  onAbandon: () => void;
}

/** One line of text, which wraps. */
export function TitleInput(props: TitleInputProps): ReactNode {
  const { task, value, onCommit, onAbandon, className, ...rest } = props;
  const draft = useTaskDraft(task, 'subject');

  function handleKey(event: KeyboardEvent): void {
    // These keys belong to the IME while it composes.
    if (event.nativeEvent.isComposing || !['Enter', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === 'Enter') {
      onCommit(true);
    } else {
      dropDraft(task, 'subject');
      onAbandon();
    }
  }

  return (
    <textarea
      className={cx(styles.title, className)}
      rows={1}
      spellCheck={false}
      maxLength={LIMITS.subject}
      value={draft?.text ?? value}
      onChange={({ target }) =>
        setDraft(task, 'subject', target.value.replace(/\s*\n\s*/g, ' '), value)
      }
      onKeyDown={handleKey}
      // A switch to another window leaves the field active, and the typing unfinished.
      onBlur={({ target }) => target !== document.activeElement && onCommit(false)}
      {...rest}
    />
  );
}

/** Edits the title of a card or a row in place. */
export function Rename({ id, subject }: { id: string; subject: string }): ReactNode {
  function end(refocus: boolean): void {
    if (boardState().renaming !== id) return;
    setBoard({ renaming: undefined });
    if (refocus) focusTasks();
    attempt(saveDraft(id, 'subject'));
  }

  return (
    <TitleInput
      className="nodrag nopan"
      aria-label={`Title of #${id}`}
      task={id}
      value={subject}
      autoFocus
      onFocus={({ target }) => target.select()}
      onCommit={end}
      onAbandon={() => end(true)}
    />
  );
}
