import { plural } from '../../../shared/format';
import { LOCAL } from '../../../shared/hosts/host-teams';
import { fileKey } from '../../../shared/names';
import { callApi, callOn } from '../../state/bridge';
import { useTeam } from '../../state/team';
import { showDialog } from '../../ui/overlays/dialogs';
import { toast } from '../../ui/overlays/toast';
import { ImportDialog } from '../panel/ImportDialog';
import { board } from './board';
import { announce, inTurn, remember } from './steps';

async function addTasks(text: string): Promise<void> {
  await inTurn(async (target) => {
    const { tasks, undo } = await callApi('task.import', { team: target.team, text });
    const [first] = tasks;
    const what = plural(tasks.length, 'task');
    remember(target, { label: `Add ${what}`, edits: undo });
    target.store.setState({ reveal: first && { id: first.id } });
    announce(`Added ${what}`, { undoable: true });
  });
}

/** Makes tasks of a plan. The user sees them first if part is left out, or if they may start at once. */
export async function importText(text: string): Promise<void> {
  const preview = await callOn(LOCAL, 'task.previewImport', { text });
  const { view } = useTeam.getState();
  const isStarted = !view?.draft && view?.state !== 'new';
  if (preview.leftOut.length === 0 && !isStarted) return addTasks(text);
  showDialog((close) => (
    <ImportDialog
      preview={preview}
      isStarted={isStarted}
      onImport={() => addTasks(text)}
      onClose={close}
    />
  ));
}

export async function importFile(): Promise<void> {
  const text = await callApi('desktop.openText', {});
  if (text !== null) await importText(text);
}

export async function exportFile(format: 'json' | 'mermaid'): Promise<void> {
  const text = await callApi('task.export', { team: board().team, format });
  const stem = `${fileKey(useTeam.getState().view?.name ?? 'team')}-tasks`;
  const name = `${stem}.${format === 'json' ? 'json' : 'mmd'}`;
  if (await callApi('desktop.saveText', { name, text })) toast('Exported the task graph');
}

export async function copyMermaid(): Promise<void> {
  const text = await callApi('task.export', { team: board().team, format: 'mermaid' });
  await callApi('desktop.copy', { text });
  toast('Copied the graph as Mermaid');
}
