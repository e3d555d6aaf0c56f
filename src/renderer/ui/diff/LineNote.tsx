import { Pencil, Trash2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import type { LineComment } from '../../../shared/git/comments';
import { Button, IconButton } from '../controls/Button';
import { TextArea } from '../controls/Field';
import styles from './diff.module.css';

interface LineNoteProps {
  text: string;
  editing: boolean;
  /** Told of every keystroke, so that no comment is left out for not being saved. */
  onChange?: (text: string) => void;
  onEdit: () => void;
  onDone: () => void;
}

interface LineRemarkProps {
  comment: LineComment;
  /** It does not stand under its line. */
  withPlace?: boolean;
  onDelete?: () => void;
}

/** A comment that cannot be edited where it stands. */
export function LineRemark({ comment, withPlace, onDelete }: LineRemarkProps): ReactNode {
  const { by, path, line, text } = comment;
  const about = [by, withPlace && `${path}:${line}`].filter(Boolean).join(' on ');
  return (
    <div className={styles.comment}>
      <p>
        {about && <strong>{about} </strong>}
        {text}
      </p>
      {onDelete && (
        <IconButton size="small" icon={Trash2} label="Delete comment" onClick={onDelete} />
      )}
    </div>
  );
}

/** The user's comment under its line. */
export function LineNote({ text, editing, onChange, onEdit, onDone }: LineNoteProps): ReactNode {
  function remove(): void {
    onChange?.('');
    onDone();
  }

  function finishByKeys(event: KeyboardEvent): void {
    const finishes = event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey);
    if (!finishes || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    onDone();
  }

  return (
    <div className={styles.comment}>
      {editing ? (
        <TextArea
          autoFocus
          data-takes-escape
          rows={1}
          aria-label="Comment"
          placeholder="What should change here?"
          value={text}
          onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
          onChange={({ target }) => onChange?.(target.value.trimStart())}
          onKeyDown={finishByKeys}
        />
      ) : (
        <p>{text}</p>
      )}
      {editing && (
        <Button size="small" onClick={onDone}>
          Done
        </Button>
      )}
      {onChange && !editing && (
        <IconButton size="small" icon={Pencil} label="Edit comment" onClick={onEdit} />
      )}
      {onChange && (
        <IconButton size="small" icon={Trash2} label="Delete comment" onClick={remove} />
      )}
    </div>
  );
}
