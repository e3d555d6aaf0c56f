import { memo, type ReactNode, useDeferredValue } from 'react';
import { type LogEntry, SETUP_CALL } from '../../../shared/agent/log';
import type { MemberView } from '../../../shared/views';
import { RequestCard } from '../../requests/RequestCard';
import { Code } from '../../ui/code/Code';
import { CopyButton } from '../../ui/controls/CopyButton';
import { cx } from '../../ui/cx';
import { Markdown } from '../../ui/markdown/Markdown';
import { Spinner } from '../../ui/Spinner';
import { CallRow } from './CallRow';
import { Fold } from './Fold';
import { unstored } from '../../../shared/agent/live';
import { MessageRow } from './MessageRow';
import type { ChatRow } from './rows';
import styles from './rows.module.css';
import { useLive } from '../log/useLive';

const Reply = memo(function Reply({ text }: { text: string }): ReactNode {
  return (
    <div className={styles.reply}>
      <Markdown text={text} />
      <CopyButton className={styles.copy} text={text} label="Copy reply" />
    </div>
  );
});

function Thinking(props: { text: string; streaming?: boolean; revealed?: boolean }): ReactNode {
  const { text, streaming, revealed } = props;
  return (
    <Fold quiet open={revealed} summary={streaming ? 'Thinking…' : 'Thought'}>
      <Markdown text={text} streaming={streaming} />
    </Fold>
  );
}

function pendingWord({ state, landing }: MemberView): 'running' | 'waiting' | 'no result' {
  if (state === 'working' || landing) return 'running';
  return state === 'waiting' ? 'waiting' : 'no result';
}

interface RowViewProps {
  team: string;
  member: MemberView;
  row: ChatRow;
  /** Search has found something in it, so it is unfolded. */
  revealed: boolean;
}

export function RowView({ team, member, row, revealed }: RowViewProps): ReactNode {
  switch (row.kind) {
    case 'text':
      return <Reply text={row.text} />;
    case 'thinking':
      return <Thinking text={row.text} revealed={revealed} />;
    case 'note':
      return <p className={cx(styles.note, row.isError && styles.danger)}>{row.text}</p>;
    case 'message':
      return <MessageRow {...row} revealed={revealed} />;
    case 'request':
      return <RequestCard team={team} request={row.request} revealed={revealed} />;
    case 'call':
      return (
        <CallRow
          member={member.name}
          worktree={member.worktree}
          call={row.call}
          result={row.result}
          pending={row.result ? undefined : pendingWord(member)}
          revealed={revealed}
        />
      );
  }
}

/** The reply that is being written. It is deferred, so that typing goes first. */
export function LiveRows(props: { team: string; member: string; entries: LogEntry[] }): ReactNode {
  const { team, member, entries } = props;
  const thinking = useLive(team, member, (live) => unstored(live, 'thinking', entries));
  const text = useLive(team, member, (live) => unstored(live, 'text', entries));
  const deferred = useDeferredValue(text);
  return (
    <>
      {thinking && <Thinking text={thinking} streaming />}
      {text && <Markdown text={deferred} streaming />}
    </>
  );
}

/** What the setup command has printed so far, while it prepares the member's worktree. */
export function SetupRow({ team, member }: { team: string; member: string }): ReactNode {
  const output = useLive(team, member, ({ outputs }) => outputs[SETUP_CALL]);
  const summary = (
    <>
      Setting up its worktree
      <span className={styles.end}>
        <Spinner label="Running" />
      </span>
    </>
  );
  return (
    <Fold open={output !== undefined} summary={summary}>
      <Code text={output ?? 'What it prints is shown in Activity once it ends.'} output />
    </Fold>
  );
}
