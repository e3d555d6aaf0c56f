import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { errorCodeSchema, KumikiError, messageOf } from '../../../shared/errors';
import { warn } from '../../store/errors';
import { Journal } from '../../store/journal';
import type { TeamStore } from '../../store/team-store';
import type { Stop } from '../../store/watch';
import type { Background } from '../background';

// Most commands only edit files. The few that need the agents themselves are passed to the process
// that runs them, through `orders.jsonl`.

const orderSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('stop-run') }),
  z.object({ type: z.enum(['interrupt', 'retry']), member: z.string() }),
  z.object({ type: z.literal('force-stop'), member: z.string() }),
  z.object({
    type: z.literal('land'),
    taskId: z.string(),
    note: z.string().optional(),
    commitMessage: z.string().optional(),
  }),
  z.object({
    type: z.literal('take-back'),
    key: z.string(),
    taskId: z.string(),
    delete: z.boolean(),
    reason: z.string().optional(),
  }),
  z.object({ type: z.literal('undo-take-back'), key: z.string() }),
]);
/** What the user can ask only of the process that holds the team's lease. */
export type Order = z.infer<typeof orderSchema>;

/** A process that dies writes nothing, so one that waits for it has to look. */
const LIVENESS_MS = 500;

const lineSchema = z.object({
  id: z.string(),
  /** The holder that it is meant for, so that a later run does not obey an old order. */
  pid: z.number().optional(),
  at: z.number().optional(),
  order: orderSchema.optional(),
  reply: z.object({ code: errorCodeSchema.optional(), message: z.string().optional() }).optional(),
});
type Line = z.infer<typeof lineSchema>;

const journalOf = (store: TeamStore): Journal<Line> =>
  new Journal(join(store.dir, 'orders.jsonl'), lineSchema);

/** Obeys the orders that other processes have sent this one from `since` on. */
export function serveOrders(
  store: TeamStore,
  background: Background,
  since: number,
  obey: (order: Order) => Promise<void>,
): Promise<Stop> {
  const journal = journalOf(store);
  const serve = async (id: string, order: Order): Promise<void> => {
    const reply = await obey(order).then(
      () => ({}),
      (error: unknown) => ({
        code: error instanceof KumikiError ? error.code : ('internal' as const),
        message: messageOf(error),
      }),
    );
    // With no reply, its sender waits for the lease and does it itself.
    if (!background.signal.aborted || order.type === 'stop-run') {
      await journal.append({ id, reply });
    }
  };
  return journal.watch((lines) => {
    for (const { id, pid, at = 0, order } of lines) {
      if (!order || pid !== process.pid || at < since) continue;
      const served = serve(id, order);
      // A stop is answered once the run has ended, so the run cannot wait for that.
      if (order.type === 'stop-run') served.catch(warn);
      else background.track(served);
    }
  }, 0);
}

/** False if the holder let go of the team, or died, without answering. */
export async function sendOrder(store: TeamStore, pid: number, order: Order): Promise<boolean> {
  const journal = journalOf(store);
  const id = randomUUID();
  let settle: (reply: Line['reply']) => void = () => undefined;
  const replied = new Promise<Line['reply']>((resolve) => (settle = resolve));
  const stop = await journal.watch((lines) => {
    for (const line of lines) if (line.id === id && line.reply) settle(line.reply);
  });
  const look = async (): Promise<void> => {
    if ((await store.lease.holder())?.pid !== pid) settle(undefined);
  };
  const timer = setInterval(() => void look().catch(() => settle(undefined)), LIVENESS_MS);
  try {
    await journal.append({ id, pid, at: Date.now(), order });
    const reply = await replied;
    if (reply?.code) throw new KumikiError(reply.code, reply.message ?? '');
    return reply !== undefined;
  } finally {
    clearInterval(timer);
    await stop();
  }
}
