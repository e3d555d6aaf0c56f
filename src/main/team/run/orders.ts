import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { errorCodeSchema, KumikiError, messageOf } from '../../../shared/errors';
import { Journal } from '../../store/journal';
import type { TeamStore } from '../../store/team-store';
import { carryOut, orderSchema, type Order } from './carry-out';
import type { Run } from './run';

// Most commands only edit files. The few that need the agents themselves are passed to the process
// that runs them, through `orders.jsonl`.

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

export async function serveOrders(run: Run): Promise<void> {
  const journal = journalOf(run.store);
  const serve = async ({ id, order }: Line): Promise<void> => {
    if (!order) return;
    const reply = await carryOut(run, order).then(
      () => ({}),
      (error: unknown) => ({
        code: error instanceof KumikiError ? error.code : ('internal' as const),
        message: messageOf(error),
      }),
    );
    // With no reply, its sender waits for the lease and does it itself.
    if (!run.signal.aborted || order.type === 'stop-run') await journal.append({ id, reply });
  };
  const stop = await journal.watch((lines) => {
    for (const line of lines) {
      if (line.pid === process.pid && (line.at ?? 0) >= run.context.startedAt) {
        run.track(serve(line));
      }
    }
  }, 0);
  run.signal.addEventListener('abort', () => run.track(stop()));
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
