import { ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type Ref, useState } from 'react';
import { messageOf } from '../../shared/errors';
import { messageTextSchema } from '../../shared/messages/mail';
import { IconButton } from '../ui/controls/Button';
import { AttachArea } from '../attachments/AttachArea';
import { Notice } from '../ui/Notice';
import { useDraft } from '../ui/hooks/useDraft';
import styles from './Composer.module.css';

/** Enter, unless it makes a new line or confirms an input method's candidate. */
export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing;
}

interface ComposerProps {
  /** Names the draft. */
  place: string[];
  label: string;
  /** With one, the text may have attachments, which are stored with that team. */
  team?: string;
  /** If it throws, the text stays and the reason is shown. */
  onSend: (text: string) => Promise<unknown>;
  ref?: Ref<HTMLTextAreaElement>;
}

export function Composer({ place, label, team, onSend, ref }: ComposerProps): ReactNode {
  const [text, setText] = useDraft(...place);
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState<string>();
  const isEmpty = text.trim() === '';

  async function send(): Promise<void> {
    if (isEmpty || sending) return;
    const refusal = messageTextSchema.safeParse(text).error?.issues[0]?.message;
    setProblem(refusal);
    if (refusal) return;
    // Cleared at once, so that the next message can be typed while this one is on its way.
    setText('');
    setSending(true);
    try {
      await onSend(text);
    } catch (error) {
      setText((typedSince) => (typedSince ? `${text}\n${typedSince}` : text));
      setProblem(messageOf(error));
    } finally {
      setSending(false);
    }
  }

  return (
    <div className={styles.composer}>
      {problem && <Notice tone="danger">{problem}</Notice>}
      <AttachArea
        audience={team === undefined ? undefined : { team }}
        ref={ref}
        rows={2}
        aria-label={label}
        placeholder={`${label}…`}
        value={text}
        onChange={setText}
        onKeyDown={(event) => {
          if (!isSendKey(event)) return;
          event.preventDefault();
          void send();
        }}
      >
        <IconButton
          icon={ArrowUp}
          label="Send"
          keys="Enter"
          size="small"
          variant={isEmpty ? 'ghost' : 'primary'}
          disabled={isEmpty && !sending}
          busy={sending}
          onClick={() => void send()}
        />
      </AttachArea>
    </div>
  );
}
