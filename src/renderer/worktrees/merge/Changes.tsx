import type { ReactNode } from 'react';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { plural } from '../../../shared/format';
import type { LineComment } from '../../../shared/git/comments';
import { shortRef } from '../../../shared/git/commit';
import type { FileDiff } from '../../../shared/git/diff';
import { Select } from '../../ui/controls/Field';
import type { Commenting } from '../../ui/diff/DiffLines';
import { DiffView } from '../../ui/diff/DiffView';
import { useLoad } from '../../ui/hooks/useLoad';
import { Notice } from '../../ui/Notice';
import { Working } from '../Working';
import styles from './merge.module.css';

/** Conflicting files come first, and their markers name the branches in place of their commits. */
function filesOf({ files, conflicts, into, tip, branch, byHand }: MergePreview): FileDiff[] {
  const conflicting = new Set(conflicts);
  const other = byHand?.stage === 'overtaken' ? 'your resolution' : into;
  const named = (patch: string): string =>
    patch
      .replace(/(?<=<<< |>>> )[\da-f]{40,64}/g, (id) => (id === tip ? shortRef(branch) : id))
      .replace(/(?<=<<< )[\da-f]{40,64}/g, () => into)
      .replace(/(?<=>>> )[\da-f]{40,64}/g, () => other);
  return [
    ...files
      .filter(({ path }) => conflicting.has(path))
      .map((file) => ({ ...file, patch: file.patch && named(file.patch) })),
    ...files.filter(({ path }) => !conflicting.has(path)),
  ];
}

interface ChangesProps extends Commenting {
  preview: MergePreview;
  /** The id of the team whose branch it is. */
  team?: string;
  /** The task whose diff is shown in place of the whole. */
  taskId?: string;
  onTask: (id: string | undefined) => void;
}

/** The merge's diff, whole or task by task. */
export function Changes(props: ChangesProps): ReactNode {
  const { preview, team, comments = [], onCommentsChange, onTask } = props;
  const tasks = team === undefined ? [] : preview.tasks;
  const listed = (id?: string): string | undefined => tasks.find((task) => task.id === id)?.id;
  const id = listed(props.taskId);
  const own = useLoad('task.diff', team && id ? { team, id } : undefined);
  const files = id ? own.data : filesOf(preview);

  // A comment on a task that is no longer listed shows with the whole, so that none is out of sight.
  const on = (shown?: string): LineComment[] =>
    comments.filter(({ taskId }) => listed(taskId) === shown);
  const counted = (title: string, shown?: string): string =>
    on(shown).length > 0 ? `${title} (${plural(on(shown).length, 'comment')})` : title;
  const change = (next: LineComment[]): void =>
    onCommentsChange?.([
      ...comments.filter((one) => !on(id).includes(one)),
      ...next.map((one) => ({ ...one, taskId: id })),
    ]);

  return (
    <>
      {tasks.length > 0 && (
        <div className={styles.chooser}>
          <Select
            aria-label="Changes of"
            value={id ?? ''}
            onChange={(event) => onTask(event.target.value || undefined)}
          >
            <option value="">{counted('All tasks together')}</option>
            {tasks.map((task) => (
              <option key={task.id} value={task.id}>
                {counted(`#${task.id} ${task.subject}`, task.id)}
              </option>
            ))}
          </Select>
          {onCommentsChange && <p className="muted">Choose a line’s number to comment on it.</p>}
        </div>
      )}
      {own.error !== undefined && <Notice tone="danger">{own.error}</Notice>}
      {!files && own.loading && <Working>Reading the diff…</Working>}
      {files && (
        <DiffView
          key={id}
          files={files}
          comments={on(id)}
          onCommentsChange={onCommentsChange && change}
        />
      )}
    </>
  );
}
