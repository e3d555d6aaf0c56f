import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import { Link } from '../../lib/link';
import { openRuntime, type RuntimeOptions } from '../../runtime';
import { Home } from '../../store/home';
import { listenAt } from '../../store/sockets';
import { GREETING, helloSchema, stopSchema } from '../protocol';
import { type ResumeLog, resumeInterrupted } from '../resume';
import { serverPlace } from './place';
import { Session } from './session';

/** A client that is dropped loses nothing, but there is no hurry. */
const MOST_SILENT_BEATS = 12;
const RESUME_WAIT_MS = 20_000;
const FAREWELL_WAIT_MS = 1000;

interface Server {
  /** A client has asked it to stop. */
  asked: Promise<void>;
  /** The runs that it cuts off are resumed at its next start. */
  close: () => Promise<void>;
}

/** Hosts the home's runtime on its socket, and resumes the teams that were interrupted. */
export async function startServer(
  options: Pick<RuntimeOptions, 'env' | 'keepAwake'>,
  log: ResumeLog,
): Promise<Server> {
  const place = serverPlace(options.env);
  await new Home(place.root).makeRoot();
  const lock = await place.lock.take();
  if (!('release' in lock)) {
    throw new KumikiError(
      'busy',
      `kumiki serve is already running for ${place.root} (process ${lock.pid}): use that one, or end it with kumiki serve --stop.`,
    );
  }

  const runtime = openRuntime({
    ...options,
    label: 'kumiki serve',
    wakeTeams: true,
    onKey: () => void resumeWaiting(),
  });
  const own = runtime.connect();
  const sessions = new Map<string, Session>();
  const links = new Set<Link>();
  let onAsked = (): void => undefined;
  const asked = new Promise<void>((resolve) => (onAsked = resolve));

  /** Those that could not be resumed, perhaps for want of a key. At first, all. */
  let waiting: string[] | undefined;
  async function resumeWaiting(): Promise<void> {
    try {
      const teams = await own.call('team.list', {});
      const due = teams.filter(({ id }) => waiting?.includes(id) ?? true);
      waiting = await resumeInterrupted(own, due, log);
      await own.call('pullRequest.followAll', {});
    } catch (error) {
      log.error(`Could not read the teams: ${String(error)}`);
    }
  }
  // A client that comes back after a crash finds its team running, and not interrupted.
  const resumed = Promise.race([resumeWaiting(), sleep(RESUME_WAIT_MS, null, { ref: false })]);

  function accept(socket: Socket): void {
    socket.write(GREETING);
    const link = new Link(socket, socket);
    links.add(link);
    void link.ended.then(() => links.delete(link));
    link.keepAlive(MOST_SILENT_BEATS);
    link.answer('hello', helloSchema, async ({ session: id, outputs }) => {
      await resumed;
      if (!links.has(link)) return undefined;
      const session = sessions.get(id) ?? new Session(runtime.connect(), () => sessions.delete(id));
      sessions.set(id, session);
      session.attach(link, outputs);
      return { instance: session.instance };
    });
    link.answer('stop', stopSchema, async ({ resume }) => {
      await resumed;
      const teams = resume ? [] : await own.call('runtime.running', {});
      await Promise.all(teams.map((team) => own.call('team.stop', { team })));
      onAsked();
    });
  }

  const shut = (): Promise<void> => runtime.close().finally(lock.release);
  const stopListening = await listenAt(place.socket, accept).catch(async (error: unknown) => {
    await shut();
    throw error;
  });
  return {
    asked,
    async close() {
      // Otherwise each client would connect again, and so start another server.
      const told = Promise.allSettled([...links].map((link) => link.request('stopping', {})));
      await Promise.race([told, sleep(FAREWELL_WAIT_MS, null, { ref: false })]);
      await stopListening();
      await shut();
    },
  };
}
