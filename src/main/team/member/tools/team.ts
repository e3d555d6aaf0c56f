import { z } from 'zod';
import { spawnSchema, type Spawn } from '../../../../shared/contract/runs';
import { KumikiError } from '../../../../shared/errors';
import { messageTextSchema } from '../../../../shared/messages/mail';
import { BUILTIN } from '../../../../shared/agent/engines';
import { resolveModel } from '../../../../shared/agent/models';
import { LEAD, USER } from '../../../../shared/names';
import { type TeamTool, teamTool } from '../../../engines/engine';
import { LOOP_LIMIT, type LoopGuard } from '../../mail/loop-guard';
import type { Mailer } from '../../mail/mailer';
import { recipientsOf, sendText } from '../../mail/send';
import { defaultEngine } from '../../access';
import { allowedEngines } from '../engine-choice';
import { describeMembers } from './describe';
import type { LiveConfig } from '../../live-config';
import type { Statuses } from '../../statuses';
import type { TeamStore } from '../../../store/team-store';
import type { LiveMember } from '../member';
import type { Reports } from '../reports';
import type { Member } from '../../../../shared/team';

const GIST_LENGTH = 120;

export const teamList = (config: LiveConfig, statuses: Statuses): TeamTool =>
  teamTool({
    name: 'TeamList',
    description: 'Lists the team’s members with their roles and states.',
    input: z.object({}),
    readOnly: true,
    run: () => describeMembers(config.current, statuses),
  });

interface Sending {
  store: TeamStore;
  config: LiveConfig;
  mailer: Mailer;
  loopGuard: LoopGuard;
}

export const sendMessage = (
  member: LiveMember,
  reports: Reports,
  { store, config, mailer, loopGuard }: Sending,
): TeamTool =>
  teamTool({
    name: 'SendMessage',
    description:
      'Sends text to another member, and wakes it if it is idle. An answer comes as a message: end your turn or go on working, and do not wait for it.',
    input: z.object({
      to: z
        .string()
        .describe('A member’s name, "user", or "*" for every member, which wakes them all.'),
      message: messageTextSchema,
      summary: z.string().max(500).optional().describe('The gist, in a few words.'),
    }),
    readOnly: false,
    async run({ to, message, summary }, { key }) {
      const caller = member.name;
      const recipients = recipientsOf(config.current, caller, to);
      const looping = recipients.find((name) => name !== USER && !loopGuard.admit(caller, name));
      if (looping) {
        const reason = `${caller} and ${looping} have only answered each other for ${LOOP_LIMIT} messages, so ${caller} was stopped.`;
        loopGuard.reset(caller);
        member.stopAsFailed(reason);
        throw new KumikiError('refused', reason);
      }
      const unsent = recipients.filter((name) => !mailer.hasSeen(name, `${key}:${name}`));
      await sendText(store, unsent, { from: caller, text: message, summary, key });
      await member.log.record([{ type: 'wrote', to: recipients }]);
      if (recipients.some((name) => name !== LEAD)) {
        reports.peerMessages.push(`[to ${to}] ${summary ?? message.slice(0, GIST_LENGTH)}`);
      }
      return `Sent to ${recipients.join(', ')}.`;
    },
  });

export const spawnTeammate = (
  config: LiveConfig,
  add: (spawn: Spawn & { engine: string }, key: string) => Promise<Member>,
): TeamTool =>
  teamTool({
    name: 'SpawnTeammate',
    description:
      'Starts a teammate in a worktree of its own. It gets its prompt when your turn ends, with its first task if one is ready. It sees none of your conversation.',
    input: z.object({
      name: spawnSchema.shape.name.describe('Short and unique, such as "alice" or "api".'),
      role: spawnSchema.shape.role.describe(
        'A few words, or the name of one of the project’s roles.',
      ),
      prompt: spawnSchema.shape.prompt.describe(
        'The goal, its part in that, and conventions to keep.',
      ),
      engine: spawnSchema.shape.engine.describe(
        `The agent that runs it. Leave it out unless the user named one. Allowed, the default first: ${allowedEngines(config.current.options).join(', ')}.`,
      ),
      model: spawnSchema.shape.model.describe('Leave it out unless the user named one.'),
      planRequired: spawnSchema.shape.planRequired.describe(
        'It can change nothing until its plan for each task is approved.',
      ),
      readOnly: spawnSchema.shape.readOnly.describe(
        'It can read, but not change files or run the project.',
      ),
    }),
    readOnly: false,
    async run(spawn, { key }) {
      const { options } = config.current;
      const { engine = defaultEngine(options) } = spawn;
      const allowed = allowedEngines(options);
      if (!allowed.includes(engine)) {
        throw new KumikiError(
          'refused',
          `The user has not allowed ${engine} for this team. Choose from: ${allowed.join(', ')}.`,
        );
      }
      const model = engine === BUILTIN ? resolveModel(spawn.model) : spawn.model;
      const { name } = await add({ ...spawn, engine, model }, key);
      return `Spawned ${name}.`;
    },
  });
