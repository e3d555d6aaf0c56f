import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/** Below the ports that systems hand out by themselves, and above those that dev servers like. */
const PORTS = { from: 20_000, to: 30_000 };

export async function freePort(taken: (number | undefined)[]): Promise<number> {
  for (;;) {
    const port = randomInt(PORTS.from, PORTS.to);
    if (taken.includes(port)) continue;
    const inUse = await new Promise<boolean>((resolve) => {
      const probe = createServer();
      probe.once('error', (error: NodeJS.ErrnoException) => resolve(error.code === 'EADDRINUSE'));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(false)));
    });
    if (!inUse) return port;
  }
}
