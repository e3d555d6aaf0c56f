import { type ReactNode, useState } from 'react';
import { LIMITS } from '../../shared/limits';
import { callApi } from '../state/bridge';
import { Checkbox, Field, TextArea } from '../ui/controls/Field';
import { useDraft } from '../ui/hooks/useDraft';
import { useLoad } from '../ui/hooks/useLoad';
import { Dialog } from '../ui/overlays/Dialog';

export function NotesDialog({ team, onClose }: { team: string; onClose: () => void }): ReactNode {
  const { data, error } = useLoad('notes.read', { team });
  // With the text that it began from, so that what members add meanwhile stays.
  const [draft, setDraft] = useDraft('notes', team);
  const [base, text] = draft ? (JSON.parse(draft) as string[]) : [data?.text, data?.text];
  const [chosen, setKeeps] = useState<boolean>();
  const keeps = chosen ?? Boolean(data?.kept);

  async function save(): Promise<void> {
    await callApi('notes.write', { team, text: text ?? '', base });
    setDraft('');
    if (keeps || data?.kept) await callApi('notes.keep', { team, keep: keeps });
  }

  return (
    <Dialog
      title="Team notes"
      description="What every member should know: a decision, a convention, a command that works. Members add to the notes too. A note grants no permission."
      size="medium"
      error={error}
      submit={{ label: 'Save', run: save, disabled: !data }}
      cancelLabel="Close"
      onClose={onClose}
    >
      <Field
        label="Notes"
        hint={`${text?.length ?? 0} of ${LIMITS.notes} characters${draft ? ', not saved yet' : ''}`}
      >
        <TextArea
          rows={10}
          value={text ?? ''}
          readOnly={!data}
          placeholder="- Run one test with: npm test -- FILE"
          onChange={({ target: { value } }) =>
            setDraft(value === base ? '' : JSON.stringify([base, value]))
          }
        />
      </Field>
      <Checkbox
        label="Keep these notes for the repository’s later teams"
        hint="They start with the notes as you save them now."
        checked={keeps}
        onChange={setKeeps}
      />
    </Dialog>
  );
}
