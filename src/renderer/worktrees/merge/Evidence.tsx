import { RotateCw } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { shortRef } from '../../../shared/git/commit';
import type { MergePreview } from '../../../shared/contract/merge';
import type { FileDiff } from '../../../shared/git/diff';
import { GrantOffer } from '../../requests/GrantOffer';
import { useMember } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { Badge } from '../../ui/Badge';
import { Button } from '../../ui/controls/Button';
import { Code } from '../../ui/code/Code';
import { DiffView } from '../../ui/diff/DiffView';
import { Markdown } from '../../ui/markdown/Markdown';
import { Marks } from '../../ui/Marks';
import { Notice } from '../../ui/Notice';
import { Spinner } from '../../ui/Spinner';
import { attempt } from '../../ui/overlays/toast';
import { Working } from '../Working';
import styles from './merge.module.css';
import type { MergeCheckState } from './useCheck';

function TaskItem({ task }: { task: MergePreview['tasks'][number] }): ReactNode {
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

/** Conflicting files come first, and their markers name the branches in place of their commits. */
function filesOf(preview: MergePreview): FileDiff[] {
  const { files, conflicts, base, into, tip, branch, byHand } = preview;
  const conflicting = new Set(conflicts);
  const names = new Map([
    [base, into],
    [tip, shortRef(branch)],
  ]);
  const other = byHand?.stage === 'overtaken' ? 'your resolution' : undefined;
  const named = (patch: string): string =>
    patch.replace(/(?<=<<< |>>> )[\da-f]{40,64}/g, (id) => names.get(id) ?? other ?? id);
  return [
    ...files
      .filter(({ path }) => conflicting.has(path))
      .map((file) => ({ ...file, patch: file.patch && named(file.patch) })),
    ...files.filter(({ path }) => !conflicting.has(path)),
  ];
}

/** What the merge brings. */
export function Evidence({
  preview,
  check,
}: {
  preview: MergePreview;
  check: MergeCheckState;
}): ReactNode {
  const { files, tasks, commitCount } = preview;
  const [chosen, setChosen] = useState('Changes');

  const tabs = [
    {
      name: 'Changes',
      mark: <Badge>{files.length}</Badge>,
      content: <DiffView files={filesOf(preview)} />,
    },
    tasks.length > 0 && {
      name: 'Tasks',
      mark: <Badge>{tasks.length}</Badge>,
      content: (
        <ul className={styles.entries}>
          {tasks.map((task) => (
            <TaskItem key={task.id} task={task} />
          ))}
        </ul>
      ),
    },
    { name: 'Commits', mark: <Badge>{commitCount}</Badge>, content: <Commits {...preview} /> },
    check.state !== 'none' && {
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
