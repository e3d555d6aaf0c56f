// Builders for scripts. Nothing here imports Vitest, so end-to-end tests and benchmarks use it too.
import { createHash } from 'node:crypto';
import { call } from './server/script';

export { startScriptedServer } from './server';
export { call, cast, on, say, steps, stop, story, think } from './server/script';

export const write = (path, content) => call('write', { file_path: path, content });
export const bash = (command) => call('bash', { command });
export const send = (to, message) => call('SendMessage', { to, message });

export const spawn = (name, more = {}) =>
  call('SpawnTeammate', { name, role: 'developer', prompt: `Work as ${name}.`, ...more });

export const createTask = (subject, more = {}) =>
  call('TaskCreate', { subject, description: subject, ...more });

/** Completes the task that the member was assigned. */
export const complete =
  (note?) =>
  ({ task }) =>
    call('TaskUpdate', { taskId: task.id, status: 'completed', note });

/** Answers the request that the member was sent. */
export const respond =
  (approve, more = {}) =>
  ({ requestId }) =>
    call('Respond', { requestId, approve, ...more });

/** Keeps a reply back: the step `held.before(reply)` settles `reached`, then waits for `release`. */
export function hold() {
  let arrive, release;
  const reached = new Promise((resolve) => (arrive = resolve));
  const released = new Promise((resolve) => (release = resolve));
  const before = (reply) => async (turn) => {
    arrive(turn);
    await released;
    return reply;
  };
  return { reached, release: () => release(), before };
}

/** Holds each of the first `count` members that come to it until all have: they work at once. */
export function meeting(count) {
  const held = hold();
  const present = new Set();
  return (reply) => (turn) => {
    if (present.add(turn.member).size >= count) held.release();
    return held.before(reply);
  };
}

export const PASSING_FAULTS = [
  'rate_limit',
  'overloaded',
  'server_error',
  'bad_gateway',
  'reset',
  'dropped',
  'truncated',
  'stalled',
  'error_event',
];

/** For the server's `fault` option: fails a share of the requests, taking the faults in turn. */
export function flaky(share, seed, faults = PASSING_FAULTS) {
  let requests = 0;
  let failures = 0;
  return () => {
    const roll = createHash('sha256').update(`${seed} ${requests++}`).digest().readUInt32BE();
    return roll / 2 ** 32 < share ? faults[failures++ % faults.length] : undefined;
  };
}
