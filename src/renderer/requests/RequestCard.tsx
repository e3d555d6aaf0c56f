import { memo, type ReactNode } from 'react';
import { can } from '../../shared/capabilities';
import { plural } from '../../shared/format';
import { USER } from '../../shared/names';
import { type Answer, type Request, requestTitle } from '../../shared/request';
import { Fold } from '../chat/rows/Fold';
import { useApp } from '../state/app';
import { callApi } from '../state/bridge';
import { MODE_LABELS } from '../ui/format';
import { Notice } from '../ui/Notice';
import { Answers } from './Answers';
import { Card } from './Card';
import styles from './Card.module.css';
import { kindOf, statusWords } from './kinds';
import { RequestBody } from './RequestBody';
import { useAnswering } from './useAnswering';

interface RequestCardProps {
  team: string;
  request: Request;
  /** Stands at the end of the title's line. */
  meta?: ReactNode;
  /** Unfolds a request that has been answered. */
  revealed?: boolean;
  /** The user's answer is on its way. */
  onAnswer?: () => void;
}

function Pending({ team, request, meta, onAnswer }: RequestCardProps): ReactNode {
  const answering = useAnswering();
  const isForeign = useApp(({ teams }) =>
    teams.some((one) => one.id === team && !can(one).control),
  );
  const { id, target, escalation } = request;
  const send = (answer: Answer): Promise<unknown> => {
    onAnswer?.();
    // The card is about to fold, and the focus would go with it.
    document.activeElement?.closest<HTMLElement>('[role=log]')?.focus({ preventScroll: true });
    return callApi('request.answer', { team, id, ...answer });
  };

  return (
    <Card
      icon={kindOf(request).icon}
      title={requestTitle(request)}
      tone={target === USER ? 'accent' : 'neutral'}
      meta={meta ?? <code className={styles.id}>{id}</code>}
    >
      {escalation && <p className="small">It came to you: {escalation.reason}</p>}
      <RequestBody team={team} request={request} />
      {target !== USER && !isForeign && (
        <p className="small">This waits for {target}. You can answer instead.</p>
      )}
      {answering.problem && <Notice tone="danger">{answering.problem}</Notice>}
      {isForeign ? (
        <p className="small">
          Answer this in Claude Code’s terminal: it takes no answers from outside.
        </p>
      ) : (
        <Answers team={team} request={request} answering={answering} send={send} />
      )}
    </Card>
  );
}

function Answered({ team, request, revealed }: RequestCardProps): ReactNode {
  const { icon: Icon, noun } = kindOf(request);
  const { feedback, permissionMode, comments = [] } = request.answer ?? {};
  const words = [feedback, comments.length > 0 && plural(comments.length, 'comment')].filter(
    Boolean,
  );
  const said = words.length > 0 && <p className={styles.said}>{words.join(' · ')}</p>;
  return (
    <Fold
      open={revealed}
      footnote={said}
      summary={
        <>
          <Icon size={13} aria-hidden className={styles[request.status]} />
          <span className="truncate">
            <span className={styles.noun}>{noun}</span> {statusWords(request)}
          </span>
        </>
      }
    >
      <div className={styles.answered}>
        <p className="small">
          {requestTitle(request)} · <code>{request.id}</code>
          {permissionMode && ` · ${MODE_LABELS[permissionMode]}`}
        </p>
        <RequestBody team={team} request={request} />
      </div>
      {said}
    </Fold>
  );
}

/** A request that is answered in place, and then folds into one line. */
export const RequestCard = memo(function RequestCard(props: RequestCardProps): ReactNode {
  const { id, status } = props.request;
  return status === 'pending' ? <Pending key={id} {...props} /> : <Answered {...props} />;
});
