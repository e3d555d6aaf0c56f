import type Anthropic from '@anthropic-ai/sdk';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { letterSchema } from '../../../../shared/letter';
import { Journal } from '../../../store/journal';
import type { ToolContent } from '../types';

const isBlock = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && 'type' in value;

const stamp = z.object({ id: z.string(), at: z.number() });

/** One line of a transcript. It says what happened; `history.ts` makes a valid request of it. */
const entrySchema = z.discriminatedUnion('type', [
  stamp.extend({ type: z.literal('letter'), letter: letterSchema }),
  stamp.extend({
    type: z.literal('reply'),
    model: z.string(),
    content: z.array(z.custom<Anthropic.ContentBlock>(isBlock)),
    stop: z.string().nullable(),
    /** Of the request and the reply together. */
    tokens: z.number(),
    /** A digest of the system prompt and the tools, to which its thinking is bound. */
    setup: z.string(),
    /** Its request left out all earlier thinking and media, so later ones must too. */
    bare: z.boolean().optional(),
  }),
  /** The call has passed the gate and is about to run. */
  stamp.extend({ type: z.literal('start'), key: z.string() }),
  stamp.extend({
    type: z.literal('result'),
    key: z.string(),
    content: z.custom<ToolContent>(
      (value) => typeof value === 'string' || (Array.isArray(value) && value.every(isBlock)),
    ),
    isError: z.boolean(),
  }),
  /** Stands for everything before it, so an agent never reads further back. */
  stamp.extend({
    type: z.literal('compaction'),
    letters: z.array(letterSchema),
    seen: z.array(z.string()),
    lastText: z.string(),
    turnId: z.string(),
  }),
  /** A turn that ended without the model's last word. */
  stamp.extend({ type: z.literal('halt'), text: z.string(), isError: z.boolean() }),
  stamp.extend({ type: z.literal('note'), text: z.string(), isError: z.boolean().optional() }),
]);

export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
export type Draft<Each = Entry> = Each extends Entry ? Omit<Each, 'id' | 'at'> : never;

const PAGE = 500;

export const openTranscript = (path: string): Journal<Entry> => new Journal(path, entrySchema);

export const stamped = (draft: Draft): Entry => ({ id: randomUUID(), at: Date.now(), ...draft });

/** The model's own ids are unique only as far as its server cares. */
export const keyOf = (reply: EntryOf<'reply'>, index: number): string => `${reply.id}-${index}`;

export async function readSinceCompaction(transcript: Journal<Entry>): Promise<Entry[]> {
  const pages: Entry[][] = [];
  let offset: number | undefined;
  do {
    const { items, start } = await transcript.readBefore(offset, PAGE);
    const compaction = items.findLastIndex(({ type }) => type === 'compaction');
    pages.unshift(items.slice(Math.max(0, compaction)));
    offset = compaction < 0 ? start : 0;
  } while (offset > 0);
  // A write that was cut short is made again whole.
  return [...new Map(pages.flat().map((entry) => [entry.id, entry])).values()];
}
