import { Pencil } from 'lucide-react';
import { useRef, useState, type DragEvent, type KeyboardEvent, type ReactNode } from 'react';
import { Button, IconButton } from '../../ui/controls/Button';
import { AttachArea } from '../../attachments/AttachArea';
import { AttachedMarkdown } from '../../attachments/AttachmentList';
import { useTeamView } from '../../state/team';
import { attempt } from '../../ui/overlays/toast';
import { draftOf, dropDraft, setDraft, useTaskDraft } from '../state/drafts';
import { useEditable } from '../state/editable';
import { saveDraft } from '../state/edits';
import { Overtaken } from './Overtaken';
import styles from './panel.module.css';
import { PanelSection } from './PanelSection';

const WORDS = {
  description: { title: 'Description', empty: 'Say what is to be done, in Markdown…' },
  note: { title: 'Note', empty: 'Leave a note for the tasks after this one…' },
};

interface TextSectionProps {
  id: string;
  field: keyof typeof WORDS;
  stored: string;
}

function focusAtEnd(area: HTMLTextAreaElement | null): void {
  area?.focus();
  area?.setSelectionRange(area.value.length, area.value.length);
}

/** Markdown that can be edited. */
export function TextSection({ id, field, stored }: TextSectionProps): ReactNode {
  const { title, empty } = WORDS[field];
  const team = useTeamView().id;
  const draft = useTaskDraft(id, field);
  const isEditable = useEditable(id);
  // A draft that is met again, on coming back to its task, does not take the focus.
  const [wasOpened, setWasOpened] = useState(false);
  const editButton = useRef<HTMLButtonElement>(null);

  function open(): void {
    setWasOpened(true);
    setDraft(id, field, draft?.text ?? stored, stored);
  }

  function openForFiles({ dataTransfer }: DragEvent): void {
    if (isEditable && dataTransfer.types.includes('Files')) open();
  }

  function save(): void {
    editButton.current?.focus();
    attempt(saveDraft(id, field));
  }

  function cancel(): void {
    editButton.current?.focus();
    dropDraft(id, field);
  }

  function handleKey(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const saves = event.key === 'Enter' && (event.metaKey || event.ctrlKey);
    // Escape never throws typing away.
    const leaves = event.key === 'Escape' && draft?.text === draft?.base;
    if (!saves && !leaves) return;
    event.preventDefault();
    if (saves) save();
    else cancel();
  }

  if (!isEditable && !draft && stored.trim() === '') return null;
  return (
    <PanelSection
      title={title}
      tools={
        isEditable && (
          <IconButton
            ref={editButton}
            size="small"
            icon={Pencil}
            label={`Edit the ${field}`}
            onClick={open}
          />
        )
      }
    >
      {draft && (
        <>
          <AttachArea
            audience={{ team }}
            aria-label={title}
            placeholder={empty}
            rows={field === 'note' ? 3 : 6}
            ref={wasOpened ? focusAtEnd : undefined}
            value={draft.text}
            onChange={(change) =>
              setDraft(id, field, change(draftOf(id, field)?.text ?? stored), stored)
            }
            onKeyDown={handleKey}
          />
          <Overtaken id={id} field={field} stored={stored} />
          <div className={styles.buttons}>
            <Button size="small" onClick={cancel}>
              Cancel
            </Button>
            <Button size="small" variant="primary" keys="Mod+Enter" onClick={save}>
              Save
            </Button>
          </div>
        </>
      )}
      {!draft && stored.trim() !== '' && (
        <div onDragEnter={openForFiles}>
          <AttachedMarkdown text={stored} />
        </div>
      )}
      {!draft && stored.trim() === '' && (
        <button
          type="button"
          className={styles.placeholder}
          tabIndex={-1}
          onClick={open}
          onDragEnter={openForFiles}
        >
          {empty}
        </button>
      )}
    </PanelSection>
  );
}
