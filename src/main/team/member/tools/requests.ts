import { z } from 'zod';
import { messageTextSchema } from '../../../../shared/messages/mail';
import { LEAD, USER } from '../../../../shared/names';
import { answerSchema } from '../../../../shared/request';
import { type TeamTool, teamTool } from '../../../engines/engine';
import { paragraphs } from '../../../lib/text';
import { grantedMode } from '../../requests/granted-mode';
import { accessOf } from '../../access';
import { askToShutDown } from '../shutdown';
import type { LiveConfig } from '../../live-config';
import type { Requests } from '../../requests/requests';
import type { TeamStore } from '../../../store/team-store';
import type { Inbox } from '../inbox';
import type { LiveMember } from '../member';
import type { RequestRegistry } from '../../../store/requests/registry';

export const respond = (caller: string, registry: RequestRegistry, config: LiveConfig): TeamTool =>
  teamTool({
    name: 'Respond',
    description:
      'Answers a request that was sent to you: a plan for approval, or a request to shut down.',
    input: z.object({
      requestId: z.string().describe('It starts with "req_".'),
      approve: z.boolean(),
      feedback: answerSchema.shape.feedback.describe('With a rejection: why, and what to change.'),
      permissionMode: answerSchema.shape.permissionMode.describe(
        'With a plan: the mode to carry it out in, at most the team’s. Usually left out.',
      ),
    }),
    readOnly: false,
    async run({ requestId: id, ...answer }, { key }) {
      const known = await registry.get(id);
      const request =
        known?.answer?.key === key ? known : await registry.answer({ id, by: caller, answer, key });
      const sender = config.member(request.sender);
      const granted =
        request.type === 'plan_approval' &&
        sender &&
        grantedMode(request, sender, config.current.options);
      const capped =
        granted && answer.approve && answer.permissionMode && granted !== answer.permissionMode;
      return `${id} is ${request.status}.${capped ? ` It runs in ${granted}: only the user can grant more.` : ''}`;
    },
  });

export const askUser = ({ name: caller, assignment }: LiveMember, requests: Requests): TeamTool =>
  teamTool({
    name: 'AskUser',
    description:
      'Asks the user a question and waits for the answer, which may take hours. Only for what you cannot find out or sensibly decide.',
    input: z.object({
      question: messageTextSchema,
      options: z
        .array(z.string().max(500))
        .max(10)
        .optional()
        .describe('Likely answers, the best first.'),
    }),
    readOnly: false,
    async run(payload, { key, signal }) {
      const taskId = assignment.toldTaskId;
      const { status, answer } = await requests.ask(
        { type: 'question', key, sender: caller, target: USER, taskId, payload },
        signal,
        'Question needs you',
      );
      if (status === 'approved') return `The user answered: ${answer?.feedback || 'Yes.'}`;
      return paragraphs('The user declined.', answer?.feedback);
    },
  });

/**
 * A call that is taken up after a restart may be about a task that has gone meanwhile. Its plan must
 * not pass for one made outside any task, which would cover the next.
 */
async function lostTaskIn(inbox: Inbox): Promise<string | undefined> {
  const unheard = await inbox.read();
  return unheard.findLast(({ type, taskId }) => type === 'notice' && taskId)?.taskId;
}

export const submitPlan = (
  { name: caller, assignment, inbox }: LiveMember,
  requests: Requests,
  config: LiveConfig,
): TeamTool =>
  teamTool({
    name: 'SubmitPlan',
    description:
      'Submits your plan for approval and waits for the answer. Needed only if you are told so. An approval covers one task.',
    input: z.object({
      plan: messageTextSchema.describe(
        'In Markdown: what you will change, in which files, and how you will test it.',
      ),
    }),
    readOnly: false,
    async run(payload, { key, signal }) {
      const { plans, mode } = config.current.options;
      // The lead of a plan team has no power to give.
      const target = plans === 'lead' && mode !== 'plan' && config.member(LEAD) ? LEAD : USER;
      const taskId = assignment.toldTaskId ?? (await lostTaskIn(inbox));
      const { id, status, answer } = await requests.ask(
        { type: 'plan_approval', key, sender: caller, target, taskId, payload },
        signal,
        target === USER ? 'Plan needs you' : 'Plan waits for the lead',
      );
      const verdict = `${answer?.by ?? target} ${status} your plan (${id}).`;
      return status === 'approved'
        ? paragraphs(
            `${verdict} Carry it out; your mode is ${accessOf(config.current, caller, assignment.toldTaskId).mode}.`,
            answer?.feedback,
          )
        : paragraphs(verdict, answer?.feedback, 'Revise it, and call SubmitPlan again.');
    },
  });

export const requestShutdown = (caller: string, store: TeamStore): TeamTool =>
  teamTool({
    name: 'RequestShutdown',
    description:
      'Asks a teammate to leave the team for good. Its work is kept, and its unfinished task goes back to pending. The answer comes as a message.',
    input: z.object({ name: z.string(), reason: z.string().max(2000).optional() }),
    readOnly: false,
    async run({ name, reason }, { key }) {
      const { id, target } = await askToShutDown(store, { by: caller, name, reason, key });
      return `Sent shutdown request ${id} to ${target}.`;
    },
  });
