import type { Handlers, OutputOf } from '../../../shared/contract';
import { positionsSchema, type taskCommands, type TaskEdit } from '../../../shared/contract/tasks';
import { isReady, type Graph } from '../../../shared/graph';
import { toJsonExport, toMermaid } from '../../../shared/transfer/export';
import type * as Importer from '../../../shared/transfer/import';
import { DamagedFile } from '../../store/errors';
import { readJson, writeJson } from '../../store/files';
import type { TaskBatch } from '../../store/tasks/batch';
import { KeyedMutex } from '../../lib/concurrency';
import type { ApiContext } from '../context';
import { directoryOf } from '../../views/directory';
import { Editor } from '../../team/tasks/editor';

/** Loaded on first use, as it brings a Markdown parser. */
const importer = (): Promise<typeof Importer> => import('../../../shared/transfer/import');

/** Whether the batch adds a task, or gives a ready one to someone who could not take it before. */
function makesWork(batch: TaskBatch, before: Graph): boolean {
  return [...batch.changes.values()].some((task) => {
    if (task?.status !== 'pending') return false;
    const old = before.get(task.id);
    if (!old) return true;
    return isReady(task, batch.all) && (!isReady(old, before) || old.owner !== task.owner);
  });
}

export function taskHandlers(context: ApiContext): Handlers<typeof taskCommands> {
  const teams = directoryOf(context);
  const layoutWrites = new KeyedMutex();

  async function edit(id: string, edits: TaskEdit[]): Promise<OutputOf<'task.edit'>> {
    const team = await teams.open(id);
    const { store, rules } = await team.forEditing(edits);
    const { applied, madeWork } = await store.transact((batch) => {
      const applied = new Editor(batch, rules).applyAll(edits);
      return { applied, madeWork: makesWork(batch, store.current) };
    });
    const tasks = applied.map(({ task }) => store.current.get(task.id) ?? task);
    await team.edited(applied, madeWork);
    return { tasks, undo: applied.toReversed().flatMap(({ undo }) => undo) };
  }

  return {
    'task.list': async ({ team }) => (await teams.open(team)).tasks(),
    'task.get': async ({ team, id }) => (await teams.open(team)).task(id),
    'task.edit': ({ team, edits }) => edit(team, edits),
    'task.claim': async ({ team, as }) => (await teams.open(team)).claim(as),

    'task.import': async ({ team, text, tag }) => {
      const { edits, leftOut } = (await importer()).readImport(text, tag);
      return { ...(await edit(team, edits)), leftOut };
    },
    'task.previewImport': async ({ text, tag }) => (await importer()).previewImport(text, tag),
    'task.export': async ({ team, format }) => {
      const tasks = await (await teams.open(team)).tasks();
      return format === 'json' ? toJsonExport(tasks) : toMermaid(tasks);
    },

    'layout.read': async ({ team }) => {
      try {
        return (await readJson((await teams.open(team)).layoutFile, positionsSchema)) ?? {};
      } catch (error) {
        // Without it the graph is laid out afresh.
        if (error instanceof DamagedFile) return {};
        throw error;
      }
    },
    'layout.write': async ({ team, positions }) => {
      const { layoutFile } = await teams.open(team);
      await layoutWrites.take(() => writeJson(layoutFile, positions), layoutFile);
    },
  };
}
