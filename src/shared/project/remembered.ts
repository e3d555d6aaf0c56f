import { z } from 'zod';
import type { Commands } from './commands';
import { describeGrants, GRANT_KINDS, someGrantsSchema } from './sandbox';

const keptCommand = z.object({
  /** Empty for none. */
  command: z.string(),
  /** What the repository's settings said then. Once they say something else, they win. */
  insteadOf: z.string().optional(),
});

/** What the user chose to keep for one repository. */
export const rememberedSchema = z.object({
  repo: z.string(),
  /** By the folder that a team works in. The repository's own is `.`. */
  commands: z
    .record(z.string(), z.object({ setup: keptCommand, check: keptCommand }).partial())
    .optional(),
  grants: someGrantsSchema.optional(),
  /** Ignored files of the checkout, to copy into every team's worktrees. */
  copied: z.array(z.string()).optional(),
});
export type Remembered = z.infer<typeof rememberedSchema>;

const KINDS = ['setup', 'check'] as const;

/** The kept commands that still count, given those of the repository's settings. */
export function keptCommands(kept: Remembered, folder = '', configured: Commands): Commands {
  const entries = KINDS.flatMap((kind) => {
    const one = kept.commands?.[folder || '.']?.[kind];
    return one && one.insteadOf === configured[kind] ? [[kind, one.command] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** Each thing that is kept, as a line, and what would be left without it. */
export function itemsOf(kept: Remembered): { text: string; rest: Remembered }[] {
  const commands = Object.entries(kept.commands ?? {}).flatMap(([folder, both]) =>
    KINDS.flatMap((kind) => {
      if (!both[kind]) return [];
      const label = kind === 'setup' ? 'Setup' : 'Check';
      return {
        text: `${label}${folder === '.' ? '' : ` in ${folder}`}: ${both[kind].command || 'none'}`,
        rest: { ...kept, commands: { ...kept.commands, [folder]: { ...both, [kind]: undefined } } },
      };
    }),
  );
  const grants = GRANT_KINDS.flatMap((kind) => {
    const all: unknown[] = kept.grants?.[kind] ?? [];
    return all.map((one) => ({
      text: `Commands may ${describeGrants({ [kind]: [one] }).join()}`,
      rest: { ...kept, grants: { ...kept.grants, [kind]: all.filter((other) => other !== one) } },
    }));
  });
  const copied = (kept.copied ?? []).map((path, _, all) => ({
    text: `Worktrees get a copy of ${path}`,
    rest: { ...kept, copied: all.filter((other) => other !== path) },
  }));
  return [...commands, ...grants, ...copied];
}
