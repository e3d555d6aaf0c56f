import type { Handlers } from '../../../shared/contract';
import type { messageCommands } from '../../../shared/contract/runs';
import { USER } from '../../../shared/names';
import { recipientsOf, sendText } from '../../team/mail/send';
import type { ApiContext } from '../context';
import { findClaudeTeam, openOwnTeam } from '../open-team';

export function messageHandlers(context: ApiContext): Handlers<typeof messageCommands> {
  return {
    'message.send': async ({ team, to, text }) => {
      const claude = await findClaudeTeam(context, team);
      if (claude) return claude.send(to, text);
      const store = await openOwnTeam(context, team);
      const recipients = recipientsOf(await store.config.read(), USER, to);
      const sent = await sendText(store, recipients, { from: USER, text });
      await context.wake(store.name);
      return sent;
    },
    'request.list': async ({ team, all }) => {
      const claude = await findClaudeTeam(context, team);
      const requests = claude
        ? await claude.requests()
        : await (await openOwnTeam(context, team)).requests.list();
      return requests.filter(({ status }) => all === true || status === 'pending');
    },
    'request.answer': async ({ team, id, ...answer }) => {
      const store = await openOwnTeam(context, team);
      const request = await store.requests.answer({ id, by: USER, answer });
      await context.wake(store.name);
      return request;
    },
  };
}
