import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { plural } from '../../shared/format';
import { USER } from '../../shared/names';
import type { Answer, Request } from '../../shared/request';
import { isSendKey } from '../chat/Composer';
import { Button } from '../ui/controls/Button';
import { TextArea } from '../ui/controls/Field';
import { useDraft } from '../ui/hooks/useDraft';
import styles from './Card.module.css';
import { Choice } from './Choice';
import { kindOf } from './kinds';
import type { Answering } from './useAnswering';
import { useComments } from './useComments';

export interface AnswerProps<Kind extends Request = Request> {
  team: string;
  request: Kind;
  answering: Answering;
  send: (answer: Answer) => Promise<unknown>;
}

interface VerdictProps extends AnswerProps {
  /** What an approval carries; null while it cannot be given. */
  approval?: Partial<Answer> | null;
  /** Stands between approving and rejecting. */
  children?: ReactNode;
}

/** Approve, or reject with words where the request takes any. */
export function RequestVerdict(props: VerdictProps): ReactNode {
  const { request, answering, send, approval = {}, children } = props;
  const { approve, reject, feedback: asked } = kindOf(request);
  const [feedback, setFeedback] = useDraft(request.id, 'feedback');
  const [comments, setComments] = useComments(request.id);
  const [rejecting, setRejecting] = useState(feedback !== '');
  const row = useRef<HTMLDivElement>(null);

  const hasComments = comments.length > 0;
  const canReject = !asked?.required || hasComments || feedback.trim() !== '';
  const rejectLabel = hasComments
    ? `${reject[0]} with ${plural(comments.length, 'comment')}`
    : reject[0];

  function answer(given: Answer): void {
    answering.run(async () => {
      await send(given);
      setFeedback('');
      setComments([]);
    });
  }

  function sendRejection(): void {
    if (!canReject) return;
    answer({
      approve: false,
      feedback: feedback.trim() || undefined,
      comments: hasComments ? comments : undefined,
    });
  }

  function cancel(): void {
    row.current?.closest<HTMLElement>('[data-card]')?.focus();
    setRejecting(false);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isSendKey(event)) sendRejection();
    else if (event.key === 'Escape' && !event.nativeEvent.isComposing) cancel();
    else return;
    event.preventDefault();
  }

  if (asked && rejecting) {
    const label = hasComments ? 'Anything else? (optional)' : asked.label;
    return (
      <>
        <TextArea
          // A card that comes back with its draft must not take the focus.
          autoFocus={answering.ready}
          rows={2}
          aria-label={label}
          placeholder={label}
          value={feedback}
          onChange={(event) => setFeedback(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div ref={row} className={styles.choices}>
          <Choice
            variant="primary"
            answering={answering}
            disabled={!canReject}
            onClick={sendRejection}
          >
            {rejectLabel}
          </Choice>
          <Button variant="ghost" onClick={cancel}>
            Cancel
          </Button>
        </div>
      </>
    );
  }

  return (
    <div className={styles.choices}>
      <Choice
        variant={request.target === USER && !hasComments ? 'accent' : 'default'}
        keys="A"
        answering={answering}
        disabled={!approval}
        onClick={() => answer({ approve: true, ...approval })}
      >
        {hasComments ? `${approve[0]} without the comments` : approve[0]}
      </Choice>
      {children}
      <Choice
        variant={hasComments ? 'accent' : 'default'}
        keys="R"
        answering={answering}
        onClick={asked ? () => setRejecting(answering.ready) : sendRejection}
      >
        {rejectLabel}
        {asked && '…'}
      </Choice>
    </div>
  );
}
