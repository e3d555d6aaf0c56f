import { memo, type ReactNode } from 'react';
import { EVERYONE, SYSTEM, USER } from '../../../shared/names';
import { useMember } from '../../state/team';
import { memberColor } from '../../ui/theme/colors';
import { CopyButton } from '../../ui/controls/CopyButton';
import { formatClock } from '../../ui/format';
import { AttachedMarkdown } from '../../attachments/AttachmentList';
import { excerpt } from '../../ui/markdown/blocks';
import { Fold } from './Fold';
import type { ChatMessage } from './rows';
import styles from './rows.module.css';

const NAMES = new Map([
  [USER, 'you'],
  [SYSTEM, 'Kumiki'],
  [EVERYONE, 'everyone'],
]);

export const displayName = (name: string): string => NAMES.get(name) ?? name;

type MessageRowProps = ChatMessage & { revealed: boolean };

/** What Kumiki says for someone, such as an assignment: its first line, and the rest on request. */
function Structured({ from, type, text, revealed }: MessageRowProps): ReactNode {
  const [first = '', ...rest] = text.split('\n');
  const headline =
    from === SYSTEM || first.includes(from) ? first : `${displayName(from)}: ${first}`;
  if (rest.length === 0) return <p className={styles.note}>{headline}</p>;
  // The first line of these is always the same.
  const lastWords = type === 'idle_notification' && excerpt(rest.join('\n'));
  return (
    <Fold
      quiet
      open={revealed}
      summary={
        <span className="truncate">
          {headline} {lastWords}
        </span>
      }
    >
      <AttachedMarkdown text={text} />
    </Fold>
  );
}

export const MessageRow = memo(function MessageRow(props: MessageRowProps): ReactNode {
  const { from, to, at, text, type, delivery, problem } = props;
  const color = memberColor(from, useMember(from)?.color);
  if (type !== undefined && type !== 'prompt') return <Structured {...props} />;
  return (
    <div
      className={styles.message}
      data-mine={from === USER}
      data-delivery={delivery}
      style={{ borderLeftColor: color }}
    >
      <p className={styles.address}>
        <strong>{displayName(from)}</strong> → {displayName(to)} · {formatClock(at)} ·{' '}
        <span>{type === 'prompt' ? 'prompt' : delivery}</span>
      </p>
      <AttachedMarkdown text={text} />
      {problem && <p className={styles.danger}>{problem}</p>}
      <CopyButton className={styles.copy} text={text} label="Copy message" />
    </div>
  );
});
