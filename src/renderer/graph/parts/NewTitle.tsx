import type { ReactNode } from 'react';
import { attempt } from '../../ui/overlays/toast';
import type { Point } from '../layout/geometry';
import { idList } from '../model/words';
import type { NewTask } from '../state/board';
import { NEW } from '../state/drafts';
import { cancelTask, finishTask } from '../state/edits';
import { focusTasks } from '../state/selection';
import { TitleInput } from './TitleInput';

export function describeNewTask({ after = [], before }: NewTask): string {
  if (before !== undefined) return `New task before #${before}`;
  return after.length > 0 ? `New task after ${idList(after)}` : 'New task';
}

/** Takes the title of a task that does not exist yet. */
export function NewTitle({ shownAt }: { shownAt?: Point }): ReactNode {
  return (
    <TitleInput
      aria-label="Title of the new task"
      placeholder="What is to be done?"
      task={NEW}
      value=""
      autoFocus
      onCommit={(byKey) => {
        attempt(finishTask(shownAt));
        if (byKey) focusTasks();
      }}
      onAbandon={() => {
        cancelTask();
        focusTasks();
      }}
    />
  );
}
