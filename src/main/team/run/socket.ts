/**
 * Most commands only edit files. What needs the agents themselves, an order or a reply as it
 * streams, goes over the socket on which a run listens while it holds the team's lease.
 */
import { dirname } from 'node:path';
import { z } from 'zod';
import { type Delta, deltaSchema } from '../../../shared/agent/log';
import { messageOf } from '../../../shared/errors';
import { coalesced } from '../../lib/concurrency';
import { Link, LinkClosed } from '../../lib/link';
import { warn } from '../../store/errors';
import { dial, listenAt } from '../../store/sockets';
import type { TeamStore } from '../../store/team-store';
import { type Stop, thenLook, watchFolder } from '../../store/watch';
import type { ActivityLog } from '../activity-log';
import type { Background } from '../background';
import type { Streams } from '../streams';
import { type Order, orderSchema } from './orders';

type Reachable = Pick<TeamStore, 'socket'>;

/** A run goes on without its socket, as on a file system that has none. */
export async function serveRun(
  run: { store: Reachable; background: Background; streams: Streams; activity: ActivityLog },
  obey: (order: Order) => Promise<void>,
): Promise<Stop> {
  const { store, background, streams, activity } = run;
  const take = async (order: Order): Promise<boolean> => {
    try {
      await obey(order);
      return true;
    } catch (error) {
      // Its sender then waits for the lease, and does it itself.
      if (background.signal.aborted) return false;
      throw error;
    }
  };
  const links = new Set<Link>();
  try {
    const stopListening = await listenAt(store.socket, (socket) => {
      const link = new Link(socket, socket);
      links.add(link);
      void link.ended.then(() => links.delete(link));
      link.answer('order', orderSchema, take);
      link.answer('stream', z.object({ member: z.string() }), ({ member }) => {
        void link.ended.then(streams.watch(member, (delta) => link.emit(delta)));
      });
    });
    return () => Promise.all([...links].map((link) => link.finish())).then(stopListening);
  } catch (error) {
    const text = `Replies show only once they are whole, and no other process can stop this run, since ${store.socket} cannot be opened: ${messageOf(error)}`;
    activity.notice({ level: 'warning', text });
    return () => Promise.resolve();
  }
}

/** False if no run took it: none listens yet, or it ended first. */
export async function sendOrder(store: Reachable, order: Order): Promise<boolean> {
  const socket = await dial(store.socket);
  if (!socket) return false;
  const link = new Link(socket, socket);
  try {
    return (await link.request('order', order)) === true;
  } catch (error) {
    if (error instanceof LinkClosed) return false;
    throw error;
  } finally {
    link.close();
  }
}

/** Follows a member's output through this run and later ones, whichever process has them. */
export async function watchStream(
  store: Reachable,
  member: string,
  listener: (delta: Delta) => void,
): Promise<Stop> {
  let link: Link | undefined;
  let stopped = false;
  const join = coalesced(async () => {
    const socket = link || stopped ? undefined : await dial(store.socket);
    if (!socket) return;
    if (stopped) return void socket.destroy();
    link = new Link(socket, socket);
    link.onEvent((delta) => listener(deltaSchema.parse(delta)));
    link.request('stream', { member }).catch(() => undefined);
    void link.ended.then(() => {
      link = undefined;
      // The run drops a reader that has fallen behind.
      join().catch(warn);
    });
  });
  const watched = watchFolder(dirname(store.socket), () => void join().catch(warn));
  const unwatch = await thenLook(watched, join);
  return () => {
    stopped = true;
    link?.close();
    return unwatch();
  };
}
