/** What the user does to a team that exists. */
import type { Started } from '../../../../shared/contract/runs';
import { failedWith, KumikiError } from '../../../../shared/errors';
import { EVERYONE, LEAD, USER } from '../../../../shared/names';
import type { Task } from '../../../../shared/task';
import type { OptionChanges, TeamConfig } from '../../../../shared/team';
import { recipientsOf, sendText } from '../../mail/send';
import { createMergeTask } from '../../tasks/merge-task';
import { configured } from './options';
import { released } from '../../tasks/attempt';
import type { TeamStore } from '../../../store/team-store';
import type { Runner } from '../runner';

/** With a message, a draft's lead goes on drafting. */
export async function resumeTeam(
  runner: Runner,
  store: TeamStore,
  options: OptionChanges,
  message?: string,
): Promise<Started> {
  const stored = await store.config.read();
  const to = stored.members.some(({ name }) => name === LEAD) ? LEAD : EVERYONE;
  const listeners = message ? recipientsOf(stored, USER, to) : [];
  const { warnings } = await runner.start(
    store,
    (config) => ({
      ...configured(config, options),
      paused: undefined,
      draft: message ? config.draft : undefined,
    }),
    async () => message && sendText(store, listeners, { from: USER, text: message }),
  );
  return { team: store.name, warnings };
}

/** A run that is under way goes on to the tasks. Otherwise one starts. */
export async function endDraft(runner: Runner, store: TeamStore): Promise<Started> {
  const begin = (config: TeamConfig): TeamConfig => ({
    ...config,
    draft: undefined,
    paused: undefined,
  });
  if (await store.lease.holder()) {
    await store.config.update(begin);
    if (!runner.get(store.name)?.ending) return { team: store.name, warnings: [] };
  }
  return { team: store.name, warnings: (await runner.start(store, begin)).warnings };
}

/** Lands the base branch's new commits on the team branch, as a task. */
export async function landBaseBranch(
  runner: Runner,
  store: TeamStore,
): Promise<{ id: string; needsTeammate: boolean }> {
  const { id } = await createMergeTask(store, (await store.config.read()).base, USER);
  try {
    await runner.order(store, { type: 'land', taskId: id });
    return { id, needsTeammate: false };
  } catch (error) {
    const untrusted = failedWith(error, 'untrusted');
    if (untrusted) await store.tasks.delete(id);
    if (untrusted || !(error instanceof KumikiError)) throw error;
    // A conflict or a failed check is work for a teammate.
    await store.tasks.update(id, (task): Task => ({
      ...released(task),
      description: `${task.description}\n\n${error.message}`,
    }));
    return { id, needsTeammate: true };
  }
}
