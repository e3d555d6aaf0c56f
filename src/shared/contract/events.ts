import { z } from 'zod';
import { teamEventSchema } from '../activity';
import { deltaSchema, logEntrySchema } from '../agent/log';
import { mailSchema } from '../messages/mail';
import { taskSchema } from '../task';
import { needSchema, teamSummarySchema, teamViewSchema } from '../views';
import { team } from './define';

export const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('teams'), teams: z.array(teamSummarySchema) }),
  z.object({ type: z.literal('needs'), needs: z.array(needSchema) }),
  z.object({ type: z.literal('team'), team, view: teamViewSchema }),
  z.object({
    type: z.literal('tasks'),
    team,
    changed: z.array(taskSchema),
    removed: z.array(z.string()),
  }),
  /** New events, and newly delivered mail. */
  z.object({
    type: z.literal('activity'),
    team,
    events: z.array(teamEventSchema),
    mail: z.array(mailSchema),
  }),
  z.object({ type: z.literal('log'), team, member: z.string(), entries: z.array(logEntrySchema) }),
  /** After `stream.watch`. */
  z.object({ type: z.literal('delta'), team, member: z.string(), delta: deltaSchema }),
  /** After `worktree.watch`: git's refs, an index or a worktree changed. */
  z.object({ type: z.literal('repo'), repo: z.string(), trash: z.boolean() }),
  /** What a setup, check or teardown prints, for the call that named this `job`. */
  z.object({ type: z.literal('output'), job: z.string(), text: z.string() }),
]);
export type ApiEvent = z.infer<typeof eventSchema>;
