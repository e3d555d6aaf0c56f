import { RotateCw } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { shortRef } from '../../../shared/git/commit';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { GrantOffer } from '../../requests/GrantOffer';
import { useMember } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { Badge } from '../../ui/Badge';
import { Button } from '../../ui/controls/Button';
import { Code } from '../../ui/code/Code';
import type { Commenting } from '../../ui/diff/DiffLines';
import { Markdown } from '../../ui/markdown/Markdown';
import { Marks } from '../../ui/Marks';
import { Notice } from '../../ui/Notice';
import { Spinner } from '../../ui/Spinner';
import { attempt } from '../../ui/overlays/toast';
import { Working } from '../Working';
import { Changes } from './Changes';
import styles from './merge.module.css';
import type { MergeCheckState } from './useCheck';

interface TaskProps {
  task: MergePreview['tasks'][number];
  onDiff?: (id: string) => void;
}

function TaskItem({ task, onDiff }: TaskProps): ReactNode {
  const { id, subject, owner, note, completed, marks } = task;
  const member = useMember(owner);
  return (
    <li>
      <div className={styles.entry}>
        <span className="muted">#{id}</span>
        <strong>{subject}</strong>
        {!completed && <Badge>Unfinished</Badge>}
        {owner !== undefined && (
          <span className={styles.author}>
            <Avatar name={owner} color={member?.color} size={16} />
            <span className="truncate">{owner}</span>
          </span>
        )}
        {onDiff && (
          <Button
            size="small"
            variant="ghost"
            aria-label={`Diff of #${id}`}
            onClick={() => onDiff(id)}
          >
            Diff
          </Button>
        )}
      </div>
      <Marks marks={marks} />
      {note && (
        <div className="muted">
          <Markdown text={note} />
        </div>
      )}
    </li>
  );
}

function Commits({ commits, commitCount }: MergePreview): ReactNode {
  if (commitCount === 0) return <p className="muted">No new commits.</p>;
  return (
    <ul className={styles.entries}>
      {commits.map(({ id, subject, author }) => (
        <li key={id} className={styles.entry}>
          <code className="muted">{shortRef(id)}</code>
          <span>{subject}</span>
          <span className={styles.author}>
            <span className="truncate">{author}</span>
          </span>
        </li>
      ))}
      {commitCount > commits.length && (
        <li className="muted">and {commitCount - commits.length} older</li>
      )}
    </ul>
  );
}

function CheckOutput({ check }: { check: MergeCheckState }): ReactNode {
  const { state, output, grant, runAgain, allow } = check;
  const allowing = (
    <Button size="small" onClick={() => attempt(allow())}>
      Allow for this repository
    </Button>
  );
  return (
    <div className={styles.check}>
      {grant && (
        <Notice tone="accent" actions={allowing}>
          <GrantOffer lead="The sandbox is why it failed. Allowing" grant={grant} />
        </Notice>
      )}
      {output ? <Code text={output} output /> : <Working>Making a scratch worktree…</Working>}
      <Button size="small" icon={RotateCw} busy={state === 'running'} onClick={runAgain}>
        {state === 'running' ? 'Running…' : 'Run it again'}
      </Button>
    </div>
  );
}

function CheckMark({ state }: Pick<MergeCheckState, 'state'>): ReactNode {
  if (state === 'running') return <Spinner />;
  return state === 'passed' ? (
    <Badge tone="success">Passed</Badge>
  ) : (
    <Badge tone="danger">Failed</Badge>
  );
}

interface EvidenceProps extends Commenting {
  preview: MergePreview;
  check: MergeCheckState;
  /** The id of the team whose branch it is. */
  team?: string;
}

/** What the merge brings. */
export function Evidence({ check, ...props }: EvidenceProps): ReactNode {
  const { preview, team } = props;
  const { files, tasks, commitCount } = preview;
  const [chosen, setChosen] = useState('Changes');
  const [taskId, setTaskId] = useState<string>();
  const showDiff = (id: string): void => {
    setTaskId(id);
    setChosen('Changes');
  };

  const tabs = [
    {
      name: 'Changes',
      mark: <Badge>{files.length}</Badge>,
      content: <Changes {...props} taskId={taskId} onTask={setTaskId} />,
    },
    tasks.length > 0 && {
      name: 'Tasks',
      mark: <Badge>{tasks.length}</Badge>,
      content: (
        <ul className={styles.entries}>
          {tasks.map((task) => (
            <TaskItem
              key={task.id}
              task={task}
              onDiff={team === undefined ? undefined : showDiff}
            />
          ))}
        </ul>
      ),
    },
    { name: 'Commits', mark: <Badge>{commitCount}</Badge>, content: <Commits {...preview} /> },
    check.state !== 'none' &&
      check.state !== 'offered' && {
        name: 'Check',
        mark: <CheckMark state={check.state} />,
        content: <CheckOutput check={check} />,
      },
  ].filter((tab) => tab !== false);

  return (
    <Tabs.Root
      className={styles.evidence}
      value={tabs.some(({ name }) => name === chosen) ? chosen : 'Changes'}
      onValueChange={setChosen}
    >
      <Tabs.List className={styles.tabs} aria-label="What the merge brings">
        {tabs.map(({ name, mark }) => (
          <Tabs.Trigger key={name} value={name}>
            {name} {mark}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ name, content }) => (
        <Tabs.Content key={name} value={name} className={styles.pane}>
          <div>{content}</div>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
