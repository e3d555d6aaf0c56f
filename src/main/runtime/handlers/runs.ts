import type { Handlers } from '../../../shared/contract';
import type { runContract, RunResult } from '../../../shared/contract/runs';
import { KumikiError } from '../../../shared/errors';
import { createTeam } from '../../team/run/commands/create';
import { createMergeTask } from '../../team/tasks/merge-task';
import { configured } from '../../team/run/commands/options';
import { requireModeFor } from '../../team/allowed-mode';
import { deleteTeam } from '../../repo/delete-team';
import { runTeam } from '../../team/run/commands/first-run';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import { judgeEngines } from '../../team/member/engine-choice';
import type { Account } from '../account';
import { engineForKeyless } from '../engines';
import type { Caller } from '../caller';
import type { Runs } from '../runs';
import { endDraft, landBaseBranch, resumeTeam } from '../../team/run/commands/steering';
import { markStopped } from '../../team/run/stop';
import type { Follower } from '../../repo/pull-request/follower';
import { warn } from '../../store/errors';
import { goalOf } from '../../repo/github/issue';

export function runHandlers(
  user: UserEnvironment,
  account: Account,
  teams: Directory,
  runs: Runs,
  label: string,
  follower: () => Promise<Follower>,
): Handlers<typeof runContract, Caller> {
  return {
    'team.create': async ({ draft, lead, ...team }) => {
      const { store, warnings } = await createTeam(user, {
        ...team,
        lead: lead && !draft,
        extra: { draft },
      });
      return { team: store.name, warnings };
    },
    'team.run': async (input) => {
      const { goal, issue, warnings } = await goalOf(user.home, input);
      const found = account.keySource === 'none' ? await engineForKeyless(user, input) : undefined;
      const options = { ...input.options, ...(found && { engine: found.engine }) };
      const run = await runTeam(user, await runs.runner(), { ...input, goal, options }, { issue });
      return {
        ...run,
        warnings: [...(found ? [found.warning] : []), ...warnings, ...run.warnings],
      };
    },
    'team.demo': async ({ pace }) =>
      (await import('../../demo/run')).runDemo(user, await runs.runner(), pace),

    'team.resume': async ({ team, message, options }) =>
      resumeTeam(await runs.runner(), await teams.control(team), options, message),
    'team.start': async ({ team }) => endDraft(await runs.runner(), await teams.control(team)),
    'team.wait': async ({ team }): Promise<RunResult> => {
      const store = await teams.control(team);
      const ended = await (await runs.runner()).get(store.name)?.done;
      if (!ended) await store.lease.untilFree();
      const { branch, pushed, outcome = ended } = await store.config.read();
      // This process may be about to end, and no other may be following the pull request.
      if (pushed) await (await follower()).pushWhenLanded(store).catch(warn);
      const result = ended ?? outcome;
      if (!result) {
        throw new KumikiError(
          'refused',
          `${store.name} is not running: it has not started, or what ran it was closed. Resume it to go on.`,
        );
      }
      return { ...result, team: store.name, branch, tasks: await store.tasks.list() };
    },
    'team.pause': async ({ team, paused }) => {
      const store = await teams.control(team);
      await store.config.update((config) => ({ ...config, paused: paused || undefined }));
    },
    'team.stop': async ({ team }) => {
      const store = await teams.control(team);
      const runner = await runs.runner();
      await runner.order(store, { type: 'stop-run' });
      const { state } = await (await teams.open(team)).summary();
      if (state === 'interrupted') await markStopped(store);
    },
    'team.configure': async ({ team, options, clear }) => {
      const store = await teams.control(team);
      await requireModeFor(user, store, options.mode);
      const settings = await user.home.readSettings();
      await store.config.update((stored) => {
        const config = configured(stored, options, clear);
        judgeEngines(config, settings);
        return config;
      });
    },

    'team.delete': ({ team }, { jobs }) =>
      jobs.run(undefined, async (job) => deleteTeam(user, await teams.control(team), label, job)),

    'team.mergeBase': async ({ team }) => {
      const store = await teams.control(team);
      const { id, needsTeammate } = await landBaseBranch(await runs.runner(), store);
      if (needsTeammate) await runs.wake(store);
      return store.tasks.get(id);
    },
    'team.handOver': async ({ team, ref, owner }) => {
      const store = await teams.control(team);
      const task = await createMergeTask(store, ref, owner);
      await runs.wake(store);
      return task;
    },
    'task.done': async ({ team, id, ...words }) => {
      const store = await teams.control(team);
      await (await runs.runner()).order(store, { type: 'land', taskId: id, ...words });
      await runs.wake(store);
      return store.tasks.get(id);
    },
  };
}
