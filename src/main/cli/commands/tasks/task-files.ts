import { type Command, Option } from '@commander-js/extra-typings';
import { createReadStream } from 'node:fs';
import type { ImportPreview } from '../../../../shared/contract/tasks';
import { KumikiError, messageOf } from '../../../../shared/errors';
import { plural } from '../../../../shared/format';
import { LIMITS } from '../../../../shared/limits';
import { decodeImport } from '../../../../shared/transfer/decode';
import type { Cli } from '../../cli';
import { commandInTeam } from '../../options';
import { printableJson, table } from '../../text';

/** Stops at the limit, since the input may be a pipe with no end. */
export async function readFileOrInput(file: string): Promise<string> {
  const input: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of input) {
      size += chunk.length;
      if (size > LIMITS.importBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new KumikiError('not_found', `Cannot read ${file} (${messageOf(error)}).`);
  }
  if (size > LIMITS.importBytes) {
    const limit = `${LIMITS.importBytes / 1_000_000} MB`;
    throw new KumikiError('invalid', `An import holds at most ${limit}: split it into parts.`);
  }
  return decodeImport(Buffer.concat(chunks));
}

function showPreview(tasks: ImportPreview['tasks']): string {
  const rows = tasks.map(({ id, blockedBy, subject }) => [id, blockedBy.join(', '), subject]);
  return `${table(rows, ['TASK', 'AFTER', 'SUBJECT'])}\nWould import ${plural(tasks.length, 'task')}.`;
}

export function taskFileCommands(group: Command, cli: Cli): void {
  commandInTeam(group, 'import', "add tasks from a Markdown plan, an export or Task Master's JSON")
    .argument('<file>', 'the file, or - for standard input')
    .option('--tag <tag>', 'the list of a Task Master file to read')
    .option('--dry-run', 'show the tasks, and add none')
    .action(async (file, { team, tag, dryRun }) => {
      const plan = { text: await readFileOrInput(file), tag };
      const warn = (leftOut: string[]): void => {
        for (const note of leftOut) cli.warn(`Left out. ${note}`);
      };
      if (dryRun) {
        const { tasks, leftOut } = await cli.call('task.previewImport', plan);
        warn(leftOut);
        cli.print(tasks, showPreview);
        return;
      }
      const { tasks, leftOut } = await cli.call('task.import', { team, ...plan });
      warn(leftOut);
      cli.print(tasks, () => `Imported ${plural(tasks.length, 'task')}.`);
    });

  commandInTeam(group, 'export', 'print the graph as JSON or Mermaid')
    .addOption(
      new Option('--format <format>', 'the format')
        .choices(['json', 'mermaid'] as const)
        .default('json' as const),
    )
    .action(async ({ team, format }) => {
      const text = await cli.call('task.export', { team, format });
      if (format === 'mermaid') {
        cli.print({ mermaid: text }, ({ mermaid }) => mermaid.trimEnd());
      } else {
        const graph = JSON.parse(text) as object;
        cli.print(graph, () => printableJson(graph));
      }
    });
}
