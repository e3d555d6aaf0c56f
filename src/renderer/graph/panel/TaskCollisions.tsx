import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { progressOf, type Task } from '../../../shared/task';
import { Notice } from '../../ui/Notice';
import styles from './panel.module.css';

export function TaskCollisions({ task }: { task: Task }): ReactNode {
  if (task.status !== 'in_progress') return null;
  return progressOf(task).collisions?.map(({ taskId, files }) => (
    <Notice key={taskId} tone="danger" icon={TriangleAlert}>
      <p>Collides with #{taskId}. The one that lands second has conflicts to resolve in:</p>
      <ul className={styles.files}>
        {files.map((file) => (
          <li key={file}>
            <code>{file}</code>
          </li>
        ))}
      </ul>
    </Notice>
  ));
}
