import type { Handlers } from '../../../shared/contract';
import type { runCommands, RunResult, Started } from '../../../shared/contract/runs';
import { failedWith, KumikiError } from '../../../shared/errors';
import { EVERYONE, LEAD, USER } from '../../../shared/names';
import type { Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { createTeam } from '../../team/run/create';
import { recipientsOf, sendText } from '../../team/mail/send';
import { createMergeTask } from '../../team/tasks/merge-task';
import { configured } from '../../team/run/options';
import { requireModeFor } from '../allowed-mode';
import { deleteTeam } from '../../repo/delete-team';
import { runTeam } from '../../team/run/first-run';
import { released } from '../../team/tasks/attempt';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';
import type { Runs } from '../runs';

export function runHandlers(
  user: UserEnvironment,
  teams: Directory,
  runs: Runs,
  label: string,
): Handlers<typeof runCommands, Caller> {
  const start = async (
    team: string,
    change: (config: TeamConfig) => TeamConfig,
    ready?: () => Promise<unknown>,
  ): Promise<Started> => {
    const store = await teams.control(team);
    const { warnings } = await (await runs.runners()).start(store, change, ready);
    return { team: store.name, warnings };
  };

  return {
    'team.create': async ({ draft, ...team }) => {
      const { store, warnings } = await createTeam(user, {
        ...team,
        lead: !draft,
        extra: { draft },
      });
      return { team: store.name, warnings };
    },
    'team.run': async (input) => runTeam(user, await runs.runners(), input),
    'team.demo': async ({ pace }) =>
      (await import('../../demo/run')).runDemo(user, await runs.runners(), pace),

    'team.resume': async ({ team, message, options }) => {
      const store = await teams.control(team);
      const stored = await store.config.read();
      const to = stored.members.some(({ name }) => name === LEAD) ? LEAD : EVERYONE;
      const listeners = message ? recipientsOf(stored, USER, to) : [];
      // With a message, a draft's lead goes on drafting.
      return start(
        team,
        (config) => ({
          ...configured(config, options),
          paused: undefined,
          draft: message ? config.draft : undefined,
        }),
        async () => message && sendText(store, listeners, { from: USER, text: message }),
      );
    },
    'team.start': async ({ team }) => {
      const store = await teams.control(team);
      const begin = (config: TeamConfig): TeamConfig => ({
        ...config,
        draft: undefined,
        paused: undefined,
      });
      if (await store.lease.holder()) {
        await store.config.update(begin);
        const runner = (await runs.runners()).get(store.name);
        if (!runner?.ending) return { team: store.name, warnings: [] };
      }
      return start(team, begin);
    },
    'team.wait': async ({ team }): Promise<RunResult> => {
      const store = await teams.control(team);
      const ended = await (await runs.runners()).get(store.name)?.done;
      const { branch, outcome = ended } = await store.config.read();
      const result = ended ?? outcome;
      if (!result) throw new KumikiError('refused', `${store.name} is not run by this process.`);
      return { ...result, team: store.name, branch, tasks: await store.tasks.list() };
    },
    'team.pause': async ({ team, paused }) => {
      const store = await teams.control(team);
      await store.config.update((config) => ({ ...config, paused: paused || undefined }));
    },
    'team.stop': async ({ team }) => {
      const store = await teams.control(team);
      const runners = await runs.runners();
      await runners.order(store, { type: 'stop-run' }, 'refuse');
    },
    'team.configure': async ({ team, options, clear }) => {
      const store = await teams.control(team);
      await requireModeFor(user, store, options.mode);
      await store.config.update((stored) => {
        const config = configured(stored, options);
        for (const field of clear) config.options[field] = undefined;
        return config;
      });
    },

    'team.delete': ({ team }, { jobs }) =>
      jobs.run(undefined, async (job) => deleteTeam(user, await teams.control(team), label, job)),

    'team.mergeBase': async ({ team }) => {
      const store = await teams.control(team);
      const { id } = await createMergeTask(store, (await store.config.read()).base, USER);
      try {
        await (await runs.runners()).order(store, { type: 'land', taskId: id }, 'do it');
      } catch (error) {
        const untrusted = failedWith(error, 'untrusted');
        if (untrusted) await store.tasks.delete(id);
        if (untrusted || !(error instanceof KumikiError)) throw error;
        // A conflict or a failed check is work for a teammate.
        await store.tasks.update(id, (task): Task => ({
          ...released(task),
          description: `${task.description}\n\n${error.message}`,
        }));
        await runs.wake(store);
      }
      return store.tasks.get(id);
    },
    'team.handOver': async ({ team, ref, owner }) => {
      const store = await teams.control(team);
      const task = await createMergeTask(store, ref, owner);
      await runs.wake(store);
      return task;
    },
    'task.done': async ({ team, id, note }) => {
      const store = await teams.control(team);
      await (await runs.runners()).order(store, { type: 'land', taskId: id, note }, 'do it');
      await runs.wake(store);
      return store.tasks.get(id);
    },
  };
}
