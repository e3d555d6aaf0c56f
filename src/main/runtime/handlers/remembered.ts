import type { Handlers } from '../../../shared/contract';
import type { rememberCommands } from '../../../shared/contract/repos';
import { itemsOf } from '../../../shared/remembered';
import { listRemembered } from '../../project/remembered';
import type { ApiContext } from '../context';
import { forgetOfProject, rememberForProject } from '../../repo/project';

export function rememberHandlers(context: ApiContext): Handlers<typeof rememberCommands> {
  return {
    'repo.remembered': async () =>
      (await listRemembered(context.home)).filter((kept) => itemsOf(kept).length > 0),
    'repo.remember': (input) => rememberForProject(context, input),
    'repo.forget': ({ repo, item }) => forgetOfProject(context.home, repo, item),
  };
}
