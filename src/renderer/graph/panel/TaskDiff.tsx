import { Maximize2, RefreshCw } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import type { FileDiff } from '../../../shared/git/diff';
import { progressOf, type CheckResult, type Task } from '../../../shared/task';
import { useTeam, useTeamId } from '../../state/team';
import { Badge } from '../../ui/Badge';
import { IconButton } from '../../ui/controls/Button';
import { Code } from '../../ui/code/Code';
import { Dialog } from '../../ui/overlays/Dialog';
import { showDialog } from '../../ui/overlays/dialogs';
import { DiffStat } from '../../ui/diff/DiffLines';
import { DiffView } from '../../ui/diff/DiffView';
import { formatClock } from '../../ui/format';
import { Notice } from '../../ui/Notice';
import { useLoad } from '../../ui/hooks/useLoad';
import styles from './panel.module.css';
import { PanelSection } from './PanelSection';

export function CheckOutput({ check }: { check: CheckResult }): ReactNode {
  return (
    <PanelSection
      title="Check"
      summary={
        <Badge tone={check.passed ? 'success' : 'danger'}>
          {check.passed ? 'Passed' : check.step ? 'Setup failed' : 'Failed'}
        </Badge>
      }
      tools={<span className={styles.aside}>{formatClock(check.at)}</span>}
    >
      <Code text={`$ ${check.command}\n${check.output}`} output />
    </PanelSection>
  );
}

function showWide({ id, subject }: Task, files: FileDiff[]): void {
  showDialog((close) => (
    <Dialog title={`#${id} ${subject}`} size="full" onClose={close}>
      <DiffView files={files} />
    </Dialog>
  ));
}

function Diff({ task }: { task: Task }): ReactNode {
  const {
    data: files,
    error,
    loading,
    reload,
  } = useLoad('task.diff', { team: useTeamId(), id: task.id });
  // Each model call for the task follows work that may have changed files.
  useEffect(
    () =>
      useTeam.subscribe(({ view }, before) => {
        if (view?.taskUsage[task.id] !== before.view?.taskUsage[task.id]) reload();
      }),
    [task.id, reload],
  );
  const isEmpty = files?.length === 0;
  // A task that has not started has changes only if it was released.
  if (task.status === 'pending' && !files?.length) return null;
  const total = (side: 'added' | 'removed'): number =>
    files?.reduce((sum, file) => sum + file[side], 0) ?? 0;
  return (
    <PanelSection
      title="Changes"
      summary={files && !isEmpty && <DiffStat added={total('added')} removed={total('removed')} />}
      tools={
        <>
          {(task.status === 'in_progress' || error !== undefined) && (
            <IconButton
              size="small"
              icon={RefreshCw}
              label="Refresh the changes"
              busy={loading}
              onClick={reload}
            />
          )}
          {files && !isEmpty && (
            <IconButton
              size="small"
              icon={Maximize2}
              label="Show the changes wide"
              onClick={() => showWide(task, files)}
            />
          )}
        </>
      }
    >
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
      {!files && loading && <p className="muted">Loading…</p>}
      {isEmpty && <p className="muted">{task.status === 'completed' ? 'None' : 'None so far'}</p>}
      {files && !isEmpty && <DiffView files={files} />}
    </PanelSection>
  );
}

/** What the task landed, or has so far. It is read again at each step towards landing. */
export function TaskDiff({ task }: { task: Task }): ReactNode {
  return <Diff key={`${task.status} ${progressOf(task).stage ?? ''}`} task={task} />;
}
