import type { z } from 'zod';
import type { runContract, Started } from '../../../../shared/contract/runs';
import { KumikiError } from '../../../../shared/errors';
import { LEAD } from '../../../../shared/names';
import type { TeamConfig } from '../../../../shared/team';
import { openAndRecover } from '../../../git/open';
import { exists } from '../../../store/files';
import type { Home } from '../../../store/home';
import { createTeam } from './create';
import { configured } from './options';
import { newMember, teammatesOf } from '../../roster';
import { undoGoal, undoNewTeam } from './undo-start';
import type { Runner } from '../runner';
import { attachmentIdsIn } from '../../../../shared/messages/attachments';
import { warn } from '../../../store/errors';

type RunInput = z.output<(typeof runContract)['team.run']['input']> & { goal: string };

/** Gives a team its goal. If the model never answers, the team is left as it was, or not made. */
export async function runTeam(
  place: { home: Home; claudeHome: string },
  runner: Runner,
  input: RunInput,
  extra?: Partial<TeamConfig>,
): Promise<Started> {
  const { home } = place;
  const { goal, draft } = input;
  const earlier = await unusedTeam(home, input);
  const { store, warnings } = earlier
    ? { store: home.team(earlier.name), warnings: [] }
    : await createTeam(place, { ...input, lead: true, extra: { ...extra, draft } });

  const giveGoal = (stored: TeamConfig): TeamConfig => {
    const config = configured(stored, input.options);
    const lead = { ...newMember(home, config, LEAD), prompt: goal };
    return { ...config, goal, issue: extra?.issue, draft, members: [lead, ...teammatesOf(config)] };
  };
  const attached = attachmentIdsIn(goal);
  let started = false;
  try {
    await store.attachments.copyFrom(home.uploads, attached);
    const run = await runner.start(store, giveGoal);
    started = true;
    await run.firstAnswer();
    // Only now, so that a start which fails can be tried again with the same goal.
    await home.uploads.remove(attached).catch(warn);
    return { team: store.name, warnings: [...warnings, ...run.warnings] };
  } catch (error) {
    if (!earlier) await undoNewTeam(home, store);
    else if (started) await undoGoal(store, earlier);
    throw error;
  }
}

/** A team of that name that still waits for its goal. Any other is `taken`, by `createTeam`. */
async function unusedTeam(home: Home, input: RunInput): Promise<TeamConfig | undefined> {
  const name = await home.findTeam(input.name);
  if (name === undefined) return undefined;
  const store = home.team(name);
  const config = await store.config.read();
  await store.lease.requireFree();
  if (config.goal !== undefined || config.outcome || (await exists(store.transcriptPath(LEAD)))) {
    return undefined;
  }
  if (config.repo !== (await openAndRecover(input.repo)).root) return undefined;
  if ((input.base && input.base !== config.base) || input.includeChanges) {
    throw new KumikiError(
      'taken',
      `${name} already starts from ${config.base}: choose another name to start from something else.`,
    );
  }
  return config;
}
