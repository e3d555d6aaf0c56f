import { CircleAlert, Info, Mail, Play, Square, SquareCheck, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { otherProgram } from '../../shared/capabilities';
import { SYSTEM, USER } from '../../shared/names';
import { requestTitle } from '../../shared/request';
import { displayName } from '../chat/rows/MessageRow';
import { kindOf, requestPreview, statusWords } from '../requests/kinds';
import { RequestCard } from '../requests/RequestCard';
import { useMember, useTeam, useTeamId } from '../state/team';
import { Avatar } from '../ui/Avatar';
import { Badge } from '../ui/Badge';
import { Code } from '../ui/code/Code';
import { formatDay, isToday, withoutFlags } from '../ui/format';
import { Markdown } from '../ui/markdown/Markdown';
import { excerpt } from '../ui/markdown/blocks';
import styles from './ActivityView.module.css';
import type { FeedItem } from './feed';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const LEVELS = { info: Info, warning: TriangleAlert, error: CircleAlert };

interface Parts {
  mark: ReactNode;
  headline: ReactNode;
  preview?: string;
  badge?: ReactNode;
  details?: ReactNode;
}

function Sender({ name }: { name: string }): ReactNode {
  const color = useMember(name)?.color;
  if (name === SYSTEM) return <Mail size={14} aria-hidden />;
  return <Avatar name={name} color={color} size={16} />;
}

function SenderName({ name }: { name: string }): ReactNode {
  const program = useTeam(({ view }) => view && otherProgram(view));
  return name === SYSTEM && program ? program : displayName(name);
}

function TaskTitle({ id }: { id: string }): ReactNode {
  const subject = useTeam(({ tasks }) => tasks.get(id)?.subject);
  return `#${id} ${subject ?? ''}`;
}

function requestParts({ request, step }: FeedItem & { kind: 'request' }, team: string): Parts {
  const { icon: Icon, noun } = kindOf(request);
  const { status, target, escalation, answer } = request;
  const details = <RequestCard team={team} request={request} revealed />;
  const mark = <Icon size={14} aria-hidden />;
  if (step === 'escalated') {
    return { mark, details, headline: `${noun} came to you`, preview: escalation?.reason };
  }
  const tone = {
    pending: target === USER ? 'accent' : 'info',
    approved: 'success',
    rejected: 'danger',
  } as const;
  const badge = <Badge tone={tone[status]}>{status}</Badge>;
  if (step === 'answered') {
    return {
      mark,
      details,
      badge,
      headline: `${noun} ${statusWords(request)}`,
      preview: answer?.feedback,
    };
  }
  return {
    mark,
    details,
    badge: status === 'pending' && badge,
    headline: requestTitle(request),
    preview: requestPreview(request),
  };
}

function eventParts({ event, text }: FeedItem & { kind: 'event' }): Parts {
  switch (event.type) {
    case 'run': {
      const Icon = event.phase === 'started' ? Play : Square;
      return { mark: <Icon size={13} aria-hidden />, headline: text };
    }
    case 'task':
      return {
        mark: <SquareCheck size={14} aria-hidden />,
        headline: <TaskTitle id={event.taskId} />,
        preview: `${displayName(event.by)} ${event.text}`,
        details: (
          <p>
            {displayName(event.by)} {event.text}
          </p>
        ),
      };
    case 'notice': {
      const Icon = LEVELS[event.level];
      return {
        mark: <Icon size={14} role="img" aria-label={event.level} data-level={event.level} />,
        headline: event.member ?? 'Kumiki',
        preview: withoutFlags(text),
        badge: event.output && <Badge>output</Badge>,
        details: (
          <>
            <p>{text}</p>
            {event.output && <Code text={event.output} output />}
          </>
        ),
      };
    }
  }
}

function mailParts({ mail, text }: FeedItem & { kind: 'mail' }): Parts {
  return {
    mark: <Sender name={mail.from} />,
    headline: (
      <>
        <SenderName name={mail.from} /> → {displayName(mail.to)}
      </>
    ),
    preview: excerpt(text),
    badge: mail.deliveredAt === undefined && <Badge>queued</Badge>,
    details: <Markdown text={text} />,
  };
}

function partsOf(item: FeedItem, team: string): Parts {
  switch (item.kind) {
    case 'request':
      return requestParts(item, team);
    case 'mail':
      return mailParts(item);
    case 'event':
      return eventParts(item);
  }
}

interface FeedRowProps {
  item: FeedItem;
  /** Shows only the steps of one request. */
  onFollow: (requestId: string) => void;
}

export function FeedRow({ item, onFollow }: FeedRowProps): ReactNode {
  const team = useTeamId();
  const [open, setOpen] = useState(false);
  const { mark, headline, preview, badge, details } = partsOf(item, team);
  const { requestId, at } = item;
  const line = (
    <>
      <time title={new Date(at).toLocaleString()}>
        {isToday(at) ? clock.format(at) : formatDay(at)}
      </time>
      <span className={styles.mark}>{mark}</span>
      <span className="truncate">
        <strong>{headline}</strong> <span className="muted">{preview?.slice(0, 300)}</span>
      </span>
      {badge}
    </>
  );

  return (
    <article className={styles.item}>
      {details ? (
        <button
          type="button"
          className={styles.line}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {line}
        </button>
      ) : (
        <div className={styles.line}>{line}</div>
      )}
      {requestId !== undefined && (
        <button
          type="button"
          className={styles.id}
          title="Follow this request"
          onClick={() => onFollow(requestId)}
        >
          {requestId}
        </button>
      )}
      {open && <div className={styles.details}>{details}</div>}
    </article>
  );
}
