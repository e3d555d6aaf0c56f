import { CircleAlert, CircleCheck, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MergePreview } from '../../../shared/contract/merge';
import { plural } from '../../../shared/format';
import { Button } from '../../ui/Button';
import { Spinner } from '../../ui/Spinner';
import { Items } from '../Verdict';
import styles from './merge.module.css';
import type { Check } from './useCheck';

const ICONS = {
  good: <CircleCheck size={15} aria-hidden />,
  bad: <CircleAlert size={15} aria-hidden />,
  plain: <Info size={15} aria-hidden />,
  busy: <Spinner />,
};
type Mood = keyof typeof ICONS;

const CHECKS: Record<Check['state'], [Mood, string]> = {
  none: ['plain', 'Not checked: no check is set and trusted'],
  running: ['busy', 'Checking the merged tree…'],
  passed: ['good', 'The check passes on the merged tree'],
  failed: ['bad', 'The check fails on the merged tree'],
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
  check: Check;
  uncommitted?: number;
  onReload: () => void;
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

/** All that decides whether the merge is safe, a line for each. */
export function Status(props: StatusProps): ReactNode {
  const { preview, check, uncommitted = 0 } = props;
  const { conflicts, upToDate, into } = preview;
  const [mood, text] = CHECKS[check.state];
  return (
    <ul className={styles.status} aria-label="Status" aria-live="polite">
      {upToDate && <Line mood="good" text={`${into} has all of this already`} />}
      {conflicts.length > 0 && (
        <Line mood="bad" text={`Conflicts in ${plural(conflicts.length, 'file')}`}>
          <Items items={conflicts} />
        </Line>
      )}
      {!upToDate && conflicts.length === 0 && (
        <>
          <Line mood="good" text="No conflicts" />
          <Line mood={mood} text={text} />
        </>
      )}
      {!upToDate && <Checkout {...props} />}
      {uncommitted > 0 && (
        <Line
          mood="plain"
          text={`${plural(uncommitted, 'uncommitted file')} in that worktree will not be merged`}
        />
      )}
    </ul>
  );
}
