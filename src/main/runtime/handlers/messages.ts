import type { Handlers } from '../../../shared/contract';
import type { messageContract } from '../../../shared/contract/runs';
import { USER } from '../../../shared/names';
import type { Directory } from '../../views/directory';
import type { Runs } from '../runs';

export function messageHandlers(teams: Directory, runs: Runs): Handlers<typeof messageContract> {
  return {
    'message.send': async ({ team, to, text }) => (await teams.open(team)).send(to, text),
    'request.list': async ({ team, all }) => {
      const requests = await (await teams.open(team)).requests();
      return requests.filter(({ status }) => all === true || status === 'pending');
    },
    'request.answer': async ({ team, id, ...answer }) => {
      const store = await teams.control(team);
      const request = await store.requests.answer({ id, by: USER, answer });
      await runs.wake(store);
      return request;
    },
  };
}
