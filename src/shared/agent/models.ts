import { z } from 'zod';

export const DEFAULT_MODEL = 'claude-opus-5-6';

/** Claude Code's short names for models. */
const MODEL_ALIASES = new Map([
  ['opus', DEFAULT_MODEL],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', 'claude-haiku-5-5'],
]);

/** A model's id for a name that a user or an agent gave; undefined for the one already in use. */
export function resolveModel(name: string | null | undefined): string | undefined {
  // The suffix is Claude Code's switch for a long context, and no part of an id.
  const plain = name?.trim().replace(/\[1m\]$/i, '');
  if (!plain || ['inherit', 'default'].includes(plain.toLowerCase())) return undefined;
  return MODEL_ALIASES.get(plain.toLowerCase()) ?? plain;
}

/** The id for the first of these that names a model. */
export const firstModel = (...names: (string | undefined)[]): string =>
  names.map(resolveModel).find((id) => id !== undefined) ?? DEFAULT_MODEL;

/** How hard a model thinks, from the least to the most. */
export const effortSchema = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof effortSchema>;
