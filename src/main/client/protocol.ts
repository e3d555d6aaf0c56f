/** What a client and `kumiki serve` say to each other, around the contract's commands. */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { version } from '../../../package.json';
import { apiCommands } from '../../shared/contract';

const commands = Object.entries(apiCommands).map(([name, { input }]) => [
  name,
  Object.keys(input.shape),
]);

/**
 * Both ends must have the same, since a runtime passes over a field that it does not know, such as
 * a limit. The digest tells builds apart between releases.
 */
export const VERSION = `${version}+${createHash('sha256').update(JSON.stringify(commands)).digest('hex').slice(0, 8)}`;

/** The server speaks first, so that what a shell printed before it can be told apart. */
export const GREETING = `\nkumiki-serve ${VERSION}\n`;
export const ANY_GREETING = /\nkumiki-serve ([\w.+-]{1,64})\n/;

/** How `kumiki serve --stdio --no-start` says that there is none to join. */
export const NOT_RUNNING_EXIT = 3;

/** Opens a session, or takes it up again. `outputs` is the last `output` event that it got. */
export const helloSchema = z.object({ session: z.uuid(), outputs: z.number() });
/** While `instance` stays the same, the server knows which of the session's commands it has done. */
export const welcomeSchema = z.object({ instance: z.string() });
/** `id` counts a session's calls, and stays the same when one is sent again. */
export const callSchema = z.object({ id: z.number(), name: z.string(), input: z.unknown() });
/** The answer to that call has arrived, and need not be kept. */
export const receivedSchema = z.object({ id: z.number() });
/** `output` numbers a session's `output` events. */
export const envelopeSchema = z.object({ event: z.unknown(), output: z.number().optional() });
/** Every version takes this. With `resume`, the teams go on when a server next starts. */
export const stopSchema = z.object({ resume: z.boolean() });
export const noParams = z.object({});
