import { memo, type ReactNode, useMemo } from 'react';
import { useTeamId } from '../../state/team';
import { Code } from '../../ui/code/Code';
import { languageOf } from '../../ui/code/useHighlight';
import { DiffStat } from '../../ui/diff/DiffLines';
import { Spinner } from '../../ui/Spinner';
import { CallInput } from './CallInput';
import { Fold } from './Fold';
import { readOutputOf } from './read-output';
import type { LogEntryOf } from './rows';
import styles from './rows.module.css';
import { diffOf } from './tool-diff';
import { pathOf } from './tool-input';
import { summarize } from './tool-summary';
import { useLive } from '../log/useLive';

/** An edit of up to this many lines shows without being asked for. */
const SMALL_EDIT = 14;

interface CallRowProps {
  member: string;
  worktree?: string;
  call: LogEntryOf<'call'>;
  result?: LogEntryOf<'result'>;
  /** What to say while it has no result; `running` shows a spinner. */
  pending?: 'running' | 'waiting' | 'no result';
  /** Search has found something in it. */
  revealed: boolean;
}

export const CallRow = memo(function CallRow(props: CallRowProps): ReactNode {
  const { member, worktree, call, result, pending, revealed } = props;
  const team = useTeamId();
  const live = useLive(team, member, ({ outputs }) => (result ? undefined : outputs[call.callId]));
  const diff = useMemo(() => diffOf(call.tool, call.input), [call]);
  const failed = result?.isError ?? false;
  const { verb, subject, isCode, outcome } = summarize(
    call,
    failed ? undefined : result?.output,
    worktree,
  );
  const isSmallEdit =
    result && !failed && diff?.change === 'modified' && diff.added + diff.removed <= SMALL_EDIT;
  const output = result?.output ?? live;
  const readPath = call.tool === 'read' && !failed ? pathOf(call.input) : undefined;
  const Subject = isCode ? 'code' : 'span';

  return (
    <Fold
      open={revealed || live !== undefined || isSmallEdit}
      footnote={failed && <p className={styles.failure}>{result?.output.slice(0, 400)}</p>}
      summary={
        <>
          <span className={styles.keep}>{verb}</span>{' '}
          <Subject className={styles.subject} title={subject}>
            {subject}
          </Subject>{' '}
          {outcome && <span className={styles.outcome}>· {outcome}</span>}
          <span className={styles.end}>
            {diff && !failed && <DiffStat added={diff.added} removed={diff.removed} />}
            {failed && <span className={styles.danger}>failed</span>}
            {pending === 'running' ? <Spinner label="Running" /> : pending}
          </span>
        </>
      }
    >
      {readPath === undefined && <CallInput tool={call.tool} input={call.input} />}
      {output && readPath !== undefined && <FileRead path={readPath} output={output} />}
      {output && readPath === undefined && (failed || !diff) && <Code text={output} output />}
    </Fold>
  );
});

function FileRead({ path, output }: { path: string; output: string }): ReactNode {
  const { code, notes } = readOutputOf(output);
  return (
    <>
      <Code text={code} language={languageOf(path)} scrolls />
      {notes && <Code text={notes} scrolls />}
    </>
  );
}
