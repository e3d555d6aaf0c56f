import { messageOf } from '../../../../shared/errors';
import { fileKey, USER } from '../../../../shared/names';
import type { TeamConfig } from '../../../../shared/team';
import { QUIT } from '../../../engines/engine';
import { coalesced } from '../../../lib/concurrency';
import type { TeamStore } from '../../../store/team-store';
import { type Stop, watchAll } from '../../../store/watch';
import { TakeBackJournal } from '../../landing/take-back/journal';
import type { SetupTemplate } from '../../landing/check/setup-template';
import { Inbox, userMailReader } from '../../member/inbox';
import { unreadMailReturner } from '../../member/retire';
import type { Worktrees } from '../../worktree/worktrees';
import type { Host } from '../host';
import { type BaseParts, openBaseParts } from './base-parts';
import { type LandingParts, wireCheck, wireLanding, wireWorktrees } from './landing';
import { followBase, watchBase } from '../follow-base';
import { recover } from '../recovery';

/** A team whose lease this process holds. It can land work; only a `Supervisor` adds agents. */
export interface LeasedTeam extends BaseParts {
  setupTemplate: SetupTemplate;
  worktrees: Worktrees;
  landing: LandingParts;
  /** Ends all that it started, and gives up the lease. */
  close: () => Promise<void>;
}

/**
 * Takes the lease, wires the parts, starts to follow the team's files, and mends what a crash left.
 * The parts see the config as `change` would leave it.
 */
export async function leaseTeam(
  host: Host,
  store: TeamStore,
  change: (config: TeamConfig) => TeamConfig = (same) => same,
): Promise<LeasedTeam> {
  const stops = [await store.lease.acquire(host.label)];
  const close = async (): Promise<void> => {
    for (const stop of stops.splice(0).reverse()) await stop().catch(() => undefined);
  };
  try {
    const stored = change(await store.config.read());
    const base = await openBaseParts(host, store, stored, (stop) => stops.push(stop));
    const { config, background, branch, board } = base;
    const check = wireCheck(base);
    const { template: setupTemplate } = check;
    stops.push(() => setupTemplate.settled());
    const worktrees = wireWorktrees(base, setupTemplate);
    const landing = wireLanding(base, worktrees, check);
    const team = { ...base, setupTemplate, worktrees, landing, close };
    await landing.landedWork.recover();
    await new TakeBackJournal(store).dropPending();
    stops.push(await followFiles(team), () => {
      background.abort(QUIT);
      return background.drain();
    });
    config.current = change(await store.config.read());
    await recover(branch.repo, config.current, board, store.tasks, landing.records);
    await landing.landedWork.verify();
    stops.push(await keepUpWithBase(team));
    return team;
  } catch (error) {
    await close();
    throw error;
  }
}

/** A fault here only leaves the team on its own branch, so it is news and no reason to stop. */
async function keepUpWithBase(team: LeasedTeam): Promise<Stop> {
  const { store, branch, config, activity, background } = team;
  const follow = coalesced(() =>
    followBase(store, branch.repo).catch((error: unknown) => {
      const text = `The team branch could not follow the base. ${messageOf(error)}`;
      activity.notice({ level: 'warning', text });
    }),
  );
  const stop = await watchBase(branch.repo, config.current.base, () => background.track(follow()));
  await follow();
  return stop;
}

/** Has each part hear of the changes to the files that concern it. */
async function followFiles(team: LeasedTeam): Promise<Stop> {
  const { store, config, board, activity, background, changes, dispatcher } = team;
  const { queue, landedWork } = team.landing;
  const readUserMail = userMailReader(new Inbox(USER, store, board, activity), activity);
  const returnUnreadMail = unreadMailReturner(store.mail, config, activity);
  const toUser = (): void => background.track(readUserMail());
  const returnUnread = (): void => background.track(returnUnreadMail());
  const settingsChanged = (): void => {
    team.grantOffers.withdrawCoveredBy(team.inEffect.grants);
    queue.review();
  };
  const stop = await watchAll([
    store.config.watch((stored) => {
      config.current = stored;
      returnUnread();
      settingsChanged();
      dispatcher.review();
      changes.poke();
    }),
    store.tasks.watch(() => {
      board.invalidate();
      changes.poke();
    }),
    store.mail.watch((key) => {
      if (key === USER) toUser();
      if (config.current.formerMembers.some(({ name }) => fileKey(name) === key)) returnUnread();
    }),
    team.inEffect.watch(
      () => {
        settingsChanged();
        changes.changed();
      },
      (text) => activity.notice({ level: 'warning', text }),
    ),
    dispatcher.watch(),
    landedWork.watch(() => background.track(landedWork.verify())),
  ]);
  toUser();
  returnUnread();
  return stop;
}
