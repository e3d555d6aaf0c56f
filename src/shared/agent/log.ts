import { z } from 'zod';

const entry = z.object({ id: z.string(), at: z.number() });

/** One item of a member's chat log, whichever program ran the member. */
export const logEntrySchema = z.discriminatedUnion('kind', [
  entry.extend({ kind: z.literal('text'), text: z.string() }),
  entry.extend({ kind: z.literal('thinking'), text: z.string() }),
  /** Mail that the member received, in words. What it sent shows as a `SendMessage` call. */
  entry.extend({
    kind: z.literal('message'),
    from: z.string(),
    text: z.string(),
    /** `prompt`, or a structured message's type, such as `task_assignment`. */
    type: z.string().optional(),
    requestId: z.string().optional(),
    taskId: z.string().optional(),
  }),
  entry.extend({
    kind: z.literal('call'),
    callId: z.string(),
    tool: z.string(),
    input: z.unknown(),
  }),
  entry.extend({
    kind: z.literal('result'),
    callId: z.string(),
    output: z.string(),
    isError: z.boolean(),
  }),
  /** Something that happened to the member: a compaction, an interruption, a failure. */
  entry.extend({ kind: z.literal('note'), text: z.string(), isError: z.boolean().optional() }),
]);
export type LogEntry = z.infer<typeof logEntrySchema>;

export const logPageSchema = z.object({
  /** Oldest first. */
  entries: z.array(logEntrySchema),
  /** Pass it back to get the page before; null at the start of the log. */
  before: z.string().nullable(),
});
export type LogPage = z.infer<typeof logPageSchema>;

/** In place of a call's id, for the output of the setup command. */
export const SETUP_CALL = 'setup';

/** What a member is writing or running right now. `outputs` are by call id. */
const liveSchema = z.object({
  text: z.string(),
  thinking: z.string(),
  outputs: z.record(z.string(), z.string()),
});
export type Live = z.infer<typeof liveSchema>;

/** Output on its way. It is never stored: the log entry that follows holds all of it. */
export const deltaSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('thinking'), text: z.string() }),
  z.object({ kind: z.literal('output'), callId: z.string(), text: z.string() }),
  /** Drop the text and thinking so far: the reply starts, or starts again. */
  z.object({ kind: z.literal('reset') }),
  /** A watcher's first: it replaces all that came before. */
  z.object({ kind: z.literal('so-far'), live: liveSchema }),
]);
export type Delta = z.infer<typeof deltaSchema>;
