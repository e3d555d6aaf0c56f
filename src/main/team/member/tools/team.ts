import { z } from 'zod';
import { spawnSchema } from '../../../../shared/contract/runs';
import { KumikiError } from '../../../../shared/errors';
import { messageTextSchema } from '../../../../shared/mail';
import { resolveModel } from '../../../../shared/models';
import { LEAD, USER } from '../../../../shared/names';
import { type TeamTool, teamTool } from '../../../engines/engine';
import { LOOP_LIMIT } from '../../mail/loop-guard';
import { recipientsOf, sendText } from '../../mail/send';
import type { Run } from '../../run/run';
import { addTeammate } from '../spawn';
import { describeMembers } from './describe';

const GIST_LENGTH = 120;

export const teamList = (run: Run): TeamTool =>
  teamTool({
    name: 'TeamList',
    description: 'Lists the team’s members with their roles and states.',
    input: z.object({}),
    readOnly: true,
    run: () => describeMembers(run),
  });

export const sendMessage = (run: Run, caller: string): TeamTool =>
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
      const recipients = recipientsOf(run.config, caller, to);
      const looping = recipients.find(
        (name) => name !== USER && !run.loopGuard.admit(caller, name),
      );
      if (looping) {
        const reason = `${caller} and ${looping} have only answered each other for ${LOOP_LIMIT} messages, so ${caller} was stopped.`;
        run.loopGuard.reset(caller);
        run.members.get(caller)?.stopAsFailed(reason);
        throw new KumikiError('refused', reason);
      }
      const unsent = recipients.filter((name) => !run.members.get(name)?.hasSeen(`${key}:${name}`));
      await sendText(run.store, unsent, { from: caller, text: message, summary, key });
      if (recipients.some((name) => name !== LEAD)) {
        run.members
          .get(caller)
          ?.peerMessages.push(`[to ${to}] ${summary ?? message.slice(0, GIST_LENGTH)}`);
      }
      return `Sent to ${recipients.join(', ')}.`;
    },
  });

export const spawnTeammate = (run: Run): TeamTool =>
  teamTool({
    name: 'SpawnTeammate',
    description:
      'Starts a teammate in a worktree of its own. It gets its prompt at once, and tasks as they become ready. It sees none of your conversation.',
    input: z.object({
      name: spawnSchema.shape.name.describe('Short and unique, such as "alice" or "api".'),
      role: spawnSchema.shape.role.describe(
        'A few words, or the name of one of the project’s roles.',
      ),
      prompt: spawnSchema.shape.prompt.describe(
        'The goal, its part in that, and conventions to keep.',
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
      const model = resolveModel(spawn.model);
      const { name } = await addTeammate(run.context.host, run.store, { ...spawn, model }, key);
      return `Spawned ${name}.`;
    },
  });
