import { z } from 'zod';
import { progressOf, type Task } from '../task';

/** A project's setup and check. An empty one means none. */
export const commandsSchema = z.object({ setup: z.string(), check: z.string() }).partial();
export type Commands = z.infer<typeof commandsSchema>;

/** The team's own win over the repository's. */
export function commandsInEffect(project: Commands = {}, options: Commands = {}): Commands {
  const of = (kind: keyof Commands): string | undefined =>
    (options[kind] ?? project[kind])?.trim() || undefined;
  return { setup: of('setup'), check: of('check') };
}

export type CommandSource = 'remembered' | 'configured' | 'proposed';

/** What a new team gets if the user says nothing, and where that is from. */
export function defaultCommand(
  kind: keyof Commands,
  found: Partial<Record<CommandSource, Commands>>,
): { command: string; source: CommandSource } | undefined {
  for (const source of ['remembered', 'configured', 'proposed'] as const) {
    const command = found[source]?.[kind];
    if (command !== undefined) return { command, source };
  }
  return undefined;
}

/** Its changes landed with no check to judge them. */
export function isUnchecked(task: Task): boolean {
  const { stat, check } = progressOf(task);
  return task.status === 'completed' && Boolean(stat?.files) && !check?.passed;
}
