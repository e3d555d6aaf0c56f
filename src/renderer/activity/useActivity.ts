import { useEffect, useState } from 'react';
import type { OutputOf } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import { hostOf } from '../../shared/hosts/host-teams';
import { callApi, onEvent } from '../state/bridge';
import { onOnline } from '../state/hosts';

type Activity = OutputOf<'activity.read'>;

/** All that has happened in a team, kept up to date. */
export function useActivity(team: string): { activity?: Activity; problem?: string } {
  const [activity, setActivity] = useState<Activity>();
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    // Events have no ids, and may come twice: during the first read, and after a lost connection.
    const events = new Map<string, Activity['events'][number]>();
    const mail = new Map<string, Activity['mail'][number]>();
    let early: Activity[] | undefined = [];

    function add(...news: Activity[]): void {
      for (const event of news.flatMap((it) => it.events)) events.set(JSON.stringify(event), event);
      for (const letter of news.flatMap((it) => it.mail)) {
        mail.set(`${letter.to} ${letter.id}`, letter);
      }
      setActivity({ events: [...events.values()], mail: [...mail.values()] });
    }

    const stop = onEvent('activity', (news) => {
      if (news.team !== team) return;
      if (early) early.push(news);
      else add(news);
    });
    const read = (): void =>
      void callApi('activity.read', { team }).then(
        (all) => {
          setProblem(undefined);
          add(all, ...(early ?? []));
          early = undefined;
        },
        (error: unknown) => setProblem(messageOf(error)),
      );
    read();
    const stopWaiting = onOnline(hostOf(team), () => early && read());
    return () => {
      stop();
      stopWaiting();
    };
  }, [team]);

  return { activity, problem };
}
