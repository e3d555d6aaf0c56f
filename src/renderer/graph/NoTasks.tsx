import { Import, Plus, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { LEAD } from '../../shared/names';
import { runAction } from '../state/actions';
import { useTeam } from '../state/team';
import { Button } from '../ui/controls/Button';
import { EmptyState } from '../ui/EmptyState';
import styles from './graph.module.css';
import { usePreferences } from './state/preferences';

/** What to do while there are no tasks. Double clicks go through it, to the canvas. */
export function NoTasks(): ReactNode {
  const isPlanning = useTeam(({ view }) =>
    view?.members.some(({ name, state }) => name === LEAD && state === 'working'),
  );
  const isGraph = usePreferences(({ mode }) => mode === 'graph');
  return (
    <div className={styles.empty}>
      <EmptyState
        icon={Workflow}
        title={isPlanning ? 'The lead is planning' : 'No tasks yet'}
        actions={
          <>
            <Button icon={Plus} keys="N" onClick={() => void runAction('task.new')}>
              Add a task
            </Button>
            <Button icon={Import} onClick={() => void runAction('task.import')}>
              Import…
            </Button>
          </>
        }
      >
        {isPlanning && 'Its tasks appear here as it makes them. '}
        {isGraph
          ? 'Double-click anywhere to add a task, or paste a Markdown list. Then drag from the bottom of a card to a task that comes after it.'
          : 'Add a task, or paste a Markdown list.'}
      </EmptyState>
    </div>
  );
}
