import type { Readable } from 'node:stream';
import { ANY_GREETING } from './protocol';

const MOST_NOISE_BYTES = 100_000;

interface Greeting {
  /** Absent if the stream ended, or went on and on, with no greeting. */
  version?: string;
  /** What came first. */
  noise: string;
}

/** Leaves the stream paused, just after the server's first line. */
export function readGreeting(input: Readable): Promise<Greeting> {
  return new Promise((resolve) => {
    let seen = Buffer.alloc(0);
    const giveUp = (): void => finish(seen.length);
    function finish(noiseBytes: number, version?: string): void {
      input.off('data', take).off('close', giveUp).pause();
      resolve({ version, noise: seen.subarray(0, noiseBytes).toString().trim() });
    }
    function take(chunk: Buffer): void {
      seen = Buffer.concat([seen, chunk]);
      // In Latin-1 a character is a byte.
      const found = ANY_GREETING.exec(seen.toString('latin1'));
      if (found) {
        finish(found.index, found[1]);
        input.unshift(seen.subarray(found.index + found[0].length));
      } else if (seen.length > MOST_NOISE_BYTES) giveUp();
    }
    if (input.destroyed) giveUp();
    else input.on('data', take).on('close', giveUp);
  });
}
