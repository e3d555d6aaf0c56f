import type { Handlers } from '../../../shared/contract';
import type { rememberContract } from '../../../shared/contract/repos';
import { itemsOf } from '../../../shared/project/remembered';
import { listRemembered } from '../../project/remembered';
import { forgetOfProject, rememberForProject } from '../../repo/project';
import type { UserEnvironment } from '../../repo/user-environment';

export function rememberHandlers(user: UserEnvironment): Handlers<typeof rememberContract> {
  return {
    'repo.remembered': async () =>
      (await listRemembered(user.home)).filter((kept) => itemsOf(kept).length > 0),
    'repo.remember': (input) => rememberForProject(user, input),
    'repo.forget': ({ repo, item }) => forgetOfProject(user.home, repo, item),
  };
}
