import { CircleAlert, CircleCheck, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { plural } from '../../../shared/format';
import { groupMarks } from '../../../shared/git/marks';
import { isFetchedBranch } from '../../../shared/names';
import { useHost } from '../../state/hosts';
import { askTrust } from '../../teams/trust';
import { Button } from '../../ui/controls/Button';
import { Spinner } from '../../ui/Spinner';
import { Items } from '../WorktreeVerdict';
import styles from './merge.module.css';
import type { MergeCheckState } from './useCheck';

const ICONS = {
  good: <CircleCheck size={15} aria-hidden />,
  bad: <CircleAlert size={15} aria-hidden />,
  plain: <Info size={15} aria-hidden />,
  busy: <Spinner />,
};
type Mood = keyof typeof ICONS;

const CHECKS: Record<MergeCheckState['state'], [Mood, string]> = {
  none: ['plain', 'Not checked: no check is set'],
  offered: ['plain', 'Not checked on this computer'],
  running: ['busy', 'Checking the merged tree…'],
  passed: ['good', 'The check passes on the merged tree'],
  failed: ['bad', 'The check fails on the merged tree'],
  'setup-failed': ['bad', 'Setup fails on the merged tree, so the check did not run'],
  broken: ['bad', 'The check could not be run'],
};

function Line(props: { mood: Mood; text: string; children?: ReactNode }): ReactNode {
  return (
    <li data-mood={props.mood}>
      <span className={styles.mood}>{ICONS[props.mood]}</span>
      <div>
        <p>{props.text}</p>
        {props.children}
      </div>
    </li>
  );
}

interface StatusProps {
  preview: MergePreview;
  check: MergeCheckState;
  uncommitted?: number;
  onReload: () => void;
  onError: (error: unknown) => void;
}

function Conflicts({ preview: { conflicts, into, byHand } }: StatusProps): ReactNode {
  if (byHand?.stage === 'void') return null;
  if (conflicts.length === 0) {
    return <Line mood="good" text={byHand ? 'Every conflict is resolved' : 'No conflicts'} />;
  }
  const files = plural(conflicts.length, 'file');
  const text =
    byHand?.stage === 'overtaken'
      ? `${into} has moved, and conflicts with your resolution in ${files}`
      : `Conflicts in ${files}`;
  return (
    <Line mood="bad" text={text}>
      <Items items={conflicts} />
    </Line>
  );
}

function Checked({ preview, check, onReload, onError }: StatusProps): ReactNode {
  const host = useHost();
  if (preview.untrustedCheck === undefined) {
    const [mood, text] = CHECKS[check.state];
    return (
      <Line mood={mood} text={text}>
        {check.state === 'offered' && (
          <p className={styles.advice}>
            Your check would run the host’s code.
            <Button size="small" onClick={check.runAgain}>
              Run the check
            </Button>
          </p>
        )}
      </Line>
    );
  }
  return (
    <Line mood="plain" text="Not checked">
      <p className={styles.advice}>
        The check is not trusted.
        <Button
          size="small"
          onClick={() => void askTrust(host, preview.checkout).then(onReload, onError)}
        >
          Review it…
        </Button>
      </p>
    </Line>
  );
}

function Checkout({ preview, onReload }: StatusProps): ReactNode {
  const { inTheWay, obstacle, untouched } = preview;
  if (obstacle === undefined && inTheWay.length === 0) {
    const text =
      untouched > 0
        ? `Your ${plural(untouched, 'uncommitted file stays as it is', 'uncommitted files stay as they are')}`
        : 'No file of yours is in the way';
    return <Line mood="good" text={text} />;
  }
  const text =
    obstacle ?? `${plural(inTheWay.length, 'file of yours is', 'files of yours are')} in the way`;
  return (
    <Line mood="bad" text={text}>
      <Items items={inTheWay} />
      <p className={styles.advice}>
        {obstacle === undefined && 'Commit or move what is listed.'}
        <Button size="small" onClick={onReload}>
          Look again
        </Button>
      </p>
    </Line>
  );
}

const hookWarning = ({ branch }: MergePreview): string =>
  isFetchedBranch(branch)
    ? 'Your git hooks or filters may run the host’s code here, outside the sandbox'
    : 'The team changed what your git hooks or filters run, outside the sandbox';

/** All that decides whether the merge is safe, a line for each. */
export function MergeStatus(props: StatusProps): ReactNode {
  const { preview, uncommitted = 0 } = props;
  const { conflicts, upToDate, into, byHand } = preview;
  return (
    <ul className={styles.status} aria-label="Status" aria-live="polite">
      {upToDate ? (
        <Line mood="good" text={`${into} has all of this already`} />
      ) : (
        <>
          <Conflicts {...props} />
          {conflicts.length === 0 && <Checked {...props} />}
          <Checkout {...props} />
          {preview.hookChanges.length > 0 && (
            <Line mood="bad" text={hookWarning(preview)}>
              <Items items={preview.hookChanges} />
              <p className={styles.advice}>Read these changes before you merge.</p>
            </Line>
          )}
        </>
      )}
      {groupMarks(preview.tasks.flatMap(({ marks = [] }) => marks)).map(
        ({ kind, label, paths }) => (
          <Line key={kind} mood="plain" text={label}>
            <Items items={paths} />
          </Line>
        ),
      )}
      {byHand?.outdated && (
        <Line
          mood="plain"
          text="The branch has changed since you began. Merge it again for the rest"
        />
      )}
      {uncommitted > 0 && (
        <Line
          mood="plain"
          text={`${plural(uncommitted, 'uncommitted file')} in that worktree will not be merged`}
        />
      )}
    </ul>
  );
}
