import { useEffect } from 'react';
import { can } from '../../shared/capabilities';
import { useActions, type UiAction } from '../state/actions';
import { useTeam, useTeamView } from '../state/team';
import { attempt } from '../ui/overlays/toast';
import { findTask, pickBlocker, pickOwner } from './parts/pickers';
import { setBoard, useBoard } from './state/board';
import { useEditable } from './state/editable';
import { removeSelection, startTask } from './state/edits';
import { toggleFold, usePreferences } from './state/preferences';
import { onlyOf, select } from './state/selection';
import { go } from './state/steps';
import { copyMermaid, exportFile, importFile, importText } from './state/transfer';
import { showTakeBackDialog } from './take-back/TakeBackDialog';

export function useHistoryActions(): void {
  const canUndo = useBoard(({ history }) => history.undo.length > 0);
  const canRedo = useBoard(({ history }) => history.redo.length > 0);
  useActions([
    {
      id: 'edit.undo',
      title: 'Undo task edit',
      group: 'Edit',
      keys: 'Mod+Z',
      enabled: canUndo,
      run: () => go('undo'),
    },
    {
      id: 'edit.redo',
      title: 'Redo task edit',
      group: 'Edit',
      keys: 'Mod+Shift+Z',
      enabled: canRedo,
      run: () => go('redo'),
    },
  ]);
}

export function useTaskActions(): void {
  const selected = useBoard((state) => state.selected);
  const hasEdges = useBoard(({ selectedEdges }) => selectedEdges.size > 0);
  const hasTasks = useBoard(({ cards }) => cards.size > 0);
  const { mode, folded } = usePreferences();
  const ids = [...selected];
  const only = onlyOf(selected);
  const [canAdd, canEdit] = [useEditable(), useEditable(only)];
  const team = useTeamView();
  const isLanded = useTeam(({ tasks }) => tasks.get(only ?? '')?.status === 'completed');

  const onOne = (run: (id: string) => void): Pick<UiAction, 'enabled' | 'run'> => ({
    enabled: canEdit && only !== undefined,
    run: () => only !== undefined && run(only),
  });
  const onAny = (run: () => unknown): Pick<UiAction, 'enabled' | 'run'> => ({
    enabled: canEdit && ids.length > 0,
    run,
  });
  const rename = (id: string): void => {
    select(id);
    setBoard({ renaming: id });
  };

  const tasks: Omit<UiAction, 'group'>[] = [
    { id: 'task.new', title: 'New task', keys: 'N', enabled: canAdd, run: () => startTask() },
    {
      id: 'task.newAfter',
      title: 'New task after this',
      keys: 'Shift+N',
      ...onAny(() => startTask({ after: ids })),
    },
    { id: 'task.rename', title: 'Rename', keys: 'F2', ...onOne(rename) },
    { id: 'task.blockers', title: 'Blockers…', keys: 'B', ...onOne(pickBlocker) },
    { id: 'task.owner', title: 'Owner…', keys: 'O', ...onAny(() => pickOwner(ids)) },
    {
      id: 'task.takeBack',
      title: 'Take back…',
      enabled: isLanded && can(team).land,
      run: () => only !== undefined && showTakeBackDialog(team.id, only),
    },
    {
      id: 'task.delete',
      title: 'Delete',
      keys: 'Delete',
      enabled: canEdit && (ids.length > 0 || hasEdges),
      run: removeSelection,
    },
    { id: 'task.find', title: 'Find a task', keys: '/', enabled: hasTasks, run: findTask },
  ];
  const files: Omit<UiAction, 'group'>[] = [
    { id: 'task.import', title: 'Import tasks…', enabled: canAdd, run: importFile },
    {
      id: 'task.exportJson',
      title: 'Export tasks as JSON…',
      enabled: hasTasks,
      run: () => exportFile('json'),
    },
    {
      id: 'task.exportMermaid',
      title: 'Export tasks as Mermaid…',
      enabled: hasTasks,
      run: () => exportFile('mermaid'),
    },
    { id: 'task.copyMermaid', title: 'Copy tasks as Mermaid', enabled: hasTasks, run: copyMermaid },
  ];
  const views: Omit<UiAction, 'group'>[] = [
    {
      id: 'task.mode',
      title: mode === 'graph' ? 'Show tasks as a list' : 'Show tasks as a graph',
      keys: 'V',
      run: () => usePreferences.setState({ mode: mode === 'graph' ? 'list' : 'graph' }),
    },
    {
      id: 'task.fold',
      title: `${folded ? 'Unfold' : 'Fold'} landed tasks`,
      keys: 'L',
      run: toggleFold,
    },
  ];
  useActions([
    ...tasks.map((action): UiAction => ({ ...action, group: 'Tasks' })),
    ...files.map((action): UiAction => ({ ...action, group: 'File' })),
    ...views.map((action): UiAction => ({ ...action, group: 'View' })),
  ]);
}

/** Text that is pasted outside any field or dialog becomes tasks, unless a log is open to take it. */
export function usePasteAsTasks(): void {
  useEffect(() => {
    function paste(event: ClipboardEvent): void {
      const isTaken = document.activeElement?.closest('input, textarea, [role$="dialog"]');
      const text = event.clipboardData?.getData('text/plain') ?? '';
      if (isTaken || document.querySelector('[data-chat]') || text.trim() === '') return;
      event.preventDefault();
      attempt(importText(text));
    }
    document.addEventListener('paste', paste);
    return () => document.removeEventListener('paste', paste);
  }, []);
}
