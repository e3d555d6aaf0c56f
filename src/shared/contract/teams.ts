import { z } from 'zod';
import { teamEventSchema } from '../activity';
import { logPageSchema } from '../agent/log';
import { mailSchema } from '../messages/mail';
import { nameSchema } from '../names';
import { taskSchema } from '../task';
import { needSchema, teamSummarySchema, teamViewSchema } from '../views';
import { command, nothing, query, team } from './define';

/** Looking at teams of either source. */
export const teamContract = {
  'team.list': query({}, z.array(teamSummarySchema)),
  /** One team as `team.list` has it, for which no transcript is read. */
  'team.summary': query({ team }, teamSummarySchema),
  'team.show': query({ team }, teamViewSchema),
  /** The view's `damaged` alone, for which no transcript is read. */
  'team.damaged': query({ team }, teamViewSchema.shape.damaged),
  /** Starts the `teams` and `needs` events. */
  'teams.watch': query(
    {},
    z.object({ teams: z.array(teamSummarySchema), needs: z.array(needSchema) }),
  ),
  /** Starts this team's `team`, `tasks` and `activity` events. */
  'team.watch': query({ team }, z.object({ view: teamViewSchema, tasks: z.array(taskSchema) })),
  'team.unwatch': query({ team }, nothing),
  /** Takes a finished run's summary off the needs. */
  'team.dismiss': command({ team }, nothing),
  /** Drops what Kumiki kept of a Claude Code team. */
  'team.forget': command({ team }, nothing),
  /** Copies a Claude Code team's unfinished tasks and its teammates into a new draft team. */
  'team.continue': command(
    { team, name: nameSchema.optional(), repo: z.string().min(1).optional() },
    z.object({ team: z.string(), warnings: z.array(z.string()) }),
  ),
  'log.read': query(
    {
      team,
      member: z.string(),
      before: z.string().optional(),
      limit: z.number().int().positive().optional(),
    },
    logPageSchema,
  ),
  /** Gives the last page, and starts this member's `log` events. */
  'log.watch': query({ team, member: z.string() }, logPageSchema),
  'log.unwatch': query({ team, member: z.string() }, nothing),
  /** Starts this member's `delta` events, whichever process runs the team, now or later. */
  'stream.watch': query({ team, member: z.string() }, nothing),
  'stream.unwatch': query({ team, member: z.string() }, nothing),
  'activity.read': query(
    { team },
    z.object({ events: z.array(teamEventSchema), mail: z.array(mailSchema) }),
  ),
};
