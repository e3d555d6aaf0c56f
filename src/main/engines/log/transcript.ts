import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { Journal } from '../../store/journal';
import { commonLineSchema, type LineDraft, lineStamp, saidSchema } from '../../store/member-log';
import type { ToolContent } from '../tools/tool';

const isBlock = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && 'type' in value;

/** One line of a transcript. It says what happened; `history.ts` makes a valid request of it. */
export const entrySchema = z.discriminatedUnion('type', [
  ...commonLineSchema.options,
  lineStamp.extend({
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
  lineStamp.extend({ type: z.literal('start'), key: z.string() }),
  lineStamp.extend({
    type: z.literal('result'),
    key: z.string(),
    content: z.custom<ToolContent>(
      (value) => typeof value === 'string' || (Array.isArray(value) && value.every(isBlock)),
    ),
    isError: z.boolean(),
    /** The call has ended the turn. */
    said: saidSchema.optional(),
  }),
]);

export type TranscriptEntry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends TranscriptEntry['type']> = Extract<
  TranscriptEntry,
  { type: Type }
>;
export type Draft<Each = TranscriptEntry> = LineDraft<Each>;

export const openTranscript = (path: string): Journal<TranscriptEntry> =>
  new Journal(path, entrySchema);

/** The model's own ids are unique only as far as its server cares. */
export const keyOf = (reply: { id: string }, index: number): string => `${reply.id}-${index}`;
