import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { LEAD } from '../../shared/names';
import { DamagedFile, type Damage } from '../store/errors';
import { readJson, statOf } from '../store/files';

/** The format is not published, so a field of another type is passed over, not refused. */
export const lenient = <T>(schema: z.ZodType<T>): z.ZodCatch<z.ZodOptional<z.ZodType<T>>> =>
  schema.optional().catch(undefined);
export const text = lenient(z.string());

/** The items that fit; the others are passed over. */
export const lenientListOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(lenient(item))
    .catch([])
    .transform((items) => items.filter((one) => one !== undefined));

export const claudeMemberSchema = z.object({
  name: z.string(),
  agentType: text,
  model: text,
  color: text,
  prompt: text,
  cwd: text,
  mode: text,
  backendType: text,
  joinedAt: lenient(z.number()),
  planModeRequired: lenient(z.boolean()),
  isActive: lenient(z.boolean()),
});
export type ClaudeMember = z.infer<typeof claudeMemberSchema>;

export const claudeConfigSchema = z.object({
  name: text,
  description: text,
  createdAt: z.number().catch(0),
  leadSessionId: lenient(z.string().regex(/^[\w-]+$/)),
  leadProcess: lenient(z.object({ pid: z.number().int().positive(), procStart: text })),
  members: lenientListOf(claudeMemberSchema),
});
export type ClaudeConfig = z.infer<typeof claudeConfigSchema>;

export const leadOf = (config: ClaudeConfig): ClaudeMember | undefined =>
  config.members.find(({ name }) => name === LEAD) ?? config.members[0];

const REREADS_MS = [10, 40];
const YOUNG_MS = 1000;

/** Neither if there is no such file. Claude Code writes it in place, so it may be half written. */
export async function readConfig(
  path: string,
): Promise<{ config?: ClaudeConfig; damage?: Damage }> {
  for (let tries = 0; ; tries++) {
    try {
      return { config: await readJson(path, claudeConfigSchema) };
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
      const changedAt = (await statOf(path).catch(() => undefined))?.ctimeMs ?? 0;
      const pause = Date.now() - changedAt < YOUNG_MS ? REREADS_MS[tries] : undefined;
      if (pause === undefined) return { damage: error.damage };
      await sleep(pause);
    }
  }
}
