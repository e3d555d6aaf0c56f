import { Ellipsis, List, Plus, Redo2, Search, Undo2, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { runAction, useRegistry } from '../state/actions';
import { Button, IconButton } from '../ui/controls/Button';
import { Menu, type MenuEntry } from '../ui/overlays/Menu';
import styles from './graph.module.css';
import { useBoard } from './state/board';
import { useEditable } from './state/editable';
import { usePreferences } from './state/preferences';

const MODES = [
  { mode: 'graph', label: 'Show as a graph', icon: Workflow },
  { mode: 'list', label: 'Show as a list', icon: List },
] as const;

const running = (id: string) => (): void => void runAction(id);

function MoreMenu(): ReactNode {
  const actions = useRegistry((state) => state.actions);
  const entry = (id: string): MenuEntry | false => {
    const action = actions.find((candidate) => candidate.id === id);
    if (!action) return false;
    return {
      label: action.title,
      keys: action.keys,
      disabled: action.enabled === false,
      run: action.run,
    };
  };
  return (
    <Menu
      trigger={<IconButton icon={Ellipsis} label="More for tasks" />}
      items={[
        entry('graph.tidy'),
        entry('task.fold'),
        'separator',
        ...['task.import', 'task.exportJson', 'task.exportMermaid', 'task.copyMermaid'].map(entry),
      ]}
    />
  );
}

export function Toolbar(): ReactNode {
  const shown = usePreferences((state) => state.mode);
  const hasTasks = useBoard(({ cards }) => cards.size > 0);
  const isEditable = useEditable();
  const { undo, redo } = useBoard((state) => state.history);
  const labelled = (verb: string, steps: typeof undo): string =>
    [verb, steps.at(-1)?.label].filter(Boolean).join(': ');
  return (
    <div className={styles.toolbar}>
      <Button
        icon={Plus}
        keys="N"
        aria-label="New task"
        disabled={!isEditable}
        onClick={running('task.new')}
      >
        Task
      </Button>
      {shown === 'graph' && (
        <Button className={styles.spare} disabled={!hasTasks} onClick={running('graph.tidy')}>
          Tidy
        </Button>
      )}
      <div className={styles.pair}>
        <IconButton
          icon={Undo2}
          label={labelled('Undo', undo)}
          keys="Mod+Z"
          disabled={undo.length === 0}
          onClick={running('edit.undo')}
        />
        <IconButton
          className={styles.spare}
          icon={Redo2}
          label={labelled('Redo', redo)}
          keys="Mod+Shift+Z"
          disabled={redo.length === 0}
          onClick={running('edit.redo')}
        />
      </div>
      <Button
        className={styles.find}
        icon={Search}
        keys="/"
        aria-label="Find a task"
        disabled={!hasTasks}
        onClick={running('task.find')}
      >
        <span>Find a task</span>
      </Button>
      <div className={styles.modes}>
        {MODES.map(({ mode, label, icon }) => (
          <IconButton
            key={mode}
            size="small"
            icon={icon}
            label={label}
            keys="V"
            aria-pressed={mode === shown}
            onClick={() => usePreferences.setState({ mode })}
          />
        ))}
      </div>
      <MoreMenu />
    </div>
  );
}
