import type { Handlers } from '../../../shared/contract';
import { positionsSchema, type taskContract } from '../../../shared/contract/tasks';
import { toJsonExport, toMermaid } from '../../../shared/transfer/export';
import type * as Importer from '../../../shared/transfer/import';
import { DamagedFile } from '../../store/errors';
import { readJson, writeJson } from '../../store/files';
import { KeyedMutex } from '../../lib/concurrency';
import type { Directory } from '../../views/directory';
import { editTasks } from '../../views/edit-tasks';

/** Loaded on first use, as it brings a Markdown parser. */
const importer = (): Promise<typeof Importer> => import('../../../shared/transfer/import');

export function taskHandlers(teams: Directory): Handlers<typeof taskContract> {
  const layoutWrites = new KeyedMutex();

  return {
    'task.list': async ({ team }) => (await teams.open(team)).tasks(),
    'task.get': async ({ team, id }) => (await teams.open(team)).task(id),
    'task.edit': async ({ team, edits }) => editTasks(await teams.open(team), edits),
    'task.claim': async ({ team, as }) => (await teams.open(team)).claim(as),

    'task.import': async ({ team, text, tag }) => {
      const { edits, leftOut } = (await importer()).readImport(text, tag);
      return { ...(await editTasks(await teams.open(team), edits)), leftOut };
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
