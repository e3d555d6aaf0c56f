import type { Handlers } from '../../../shared/contract';
import type { memberContract } from '../../../shared/contract/runs';
import { USER } from '../../../shared/names';
import { findMember, updateMember, withMode } from '../../team/roster';
import { askToShutDown } from '../../team/member/shutdown';
import { addTeammate } from '../../team/member/spawn';
import type { TeamStore } from '../../store/team-store';
import { requireModeFor } from '../../team/allowed-mode';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import { defaultEngine } from '../../team/access';
import { requireInstalled } from '../engines';
import type { Runs } from '../runs';

export function memberHandlers(
  user: UserEnvironment,
  teams: Directory,
  runs: Runs,
): Handlers<typeof memberContract> {
  const find = async (input: {
    team: string;
    member: string;
  }): Promise<{ store: TeamStore; member: string }> => {
    const store = await teams.control(input.team);
    return { store, member: findMember(await store.config.read(), input.member).name };
  };

  return {
    'member.add': async ({ team, ...spawn }) => {
      const store = await teams.control(team);
      await requireInstalled(
        user,
        spawn.engine ?? defaultEngine((await store.config.read()).options),
      );
      await addTeammate(user, store, spawn);
      await runs.wake(store);
    },
    'member.configure': async ({ mode, model, ...input }) => {
      const { store, member } = await find(input);
      await requireModeFor(user, store, mode);
      await updateMember(store.config, member, (one) => ({
        ...(mode ? withMode(one, mode) : one),
        model: model ?? one.model,
      }));
    },
    'member.interrupt': async (input) => {
      const { store, member } = await find(input);
      await (await runs.runner()).order(store, { type: 'interrupt', member });
    },
    'member.retry': async (input) => {
      const { store, member } = await find(input);
      const runner = await runs.runner();
      const ended = runner.get(store.name)?.ending ?? !(await store.lease.holder());
      const isStopped = (await store.config.read()).outcome?.status === 'stopped';
      // A new run takes up every turn that did not end, and so would undo a Stop for everyone.
      if (ended && runs.wakesTeams && !isStopped) await runner.start(store);
      else await runner.order(store, { type: 'retry', member });
    },
    'member.shutdown': async ({ team, member, reason }) => {
      const store = await teams.control(team);
      const request = await askToShutDown(store, { by: USER, name: member, reason });
      await runs.wake(store);
      return request;
    },
    'member.stop': async (input) => {
      const { store, member } = await find(input);
      await (await runs.runner()).order(store, { type: 'force-stop', member });
    },
  };
}
