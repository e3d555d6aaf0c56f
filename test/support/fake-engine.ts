import { randomUUID } from 'node:crypto';
import { QUIT } from '../../src/main/engines/engine';

/**
 * An engine with no model and no HTTP. `play` is one turn of a member, and returns its last word:
 *
 *     fakeEngine(async ({ name, letters, call }) => {
 *       const taskId = letters.find(({ type }) => type === 'task_assignment')?.taskId;
 *       if (taskId) await call('TaskUpdate', { taskId, status: 'completed' });
 *     });
 *
 * `letters` are those that it has not answered. `call` runs a team tool, through the gate, and
 * rejects as the tool does. A throw fails the turn. `seat` and `signal` are there for the rest.
 */
export function fakeEngine(play) {
  /** Every turn that has begun, as `{ name, letters }`. */
  const turns = [];

  async function open(seat) {
    const { name, log, mail } = seat;
    let letters = [];
    log.follow((line) => {
      if (line.type === 'letter') letters = [...letters, line.letter];
      if (line.said?.endsTurn) letters = [];
    });

    async function callTool(tool, input, signal) {
      const key = randomUUID();
      const call = { id: key, key, name: tool, input };
      const actionWith = (given) => ({ kind: 'unknown', tool, input: given });
      const permit = await seat.permit({ ...call, resumed: false, actionWith }, signal);
      if (!permit.allowed) throw new Error(permit.reason);
      const found = seat.tools.find((each) => each.name === tool);
      const context = { ...call, signal, onOutput: () => undefined };
      const output = await found.run(found.input.parse(permit.input), context);
      return (await permit.after(output)).replacement ?? output;
    }

    async function work(signal) {
      signal.throwIfAborted();
      await mail.take(async (text) => text);
      if (!log.owesReply) return;
      await seat.maySpend(signal);
      seat.report({ type: 'answered' });
      turns.push({ name, letters });
      const call = (tool, input = {}) => callTool(tool, input, signal);
      const text = (await play({ name, letters, call, seat, signal })) ?? 'Done.';
      signal.throwIfAborted();
      await log.record([{ type: 'reply', said: { text, endsTurn: true } }]);
    }

    async function runTurn(signal) {
      try {
        await work(signal).finally(mail.finish);
        return { kind: 'done', text: log.lastText };
      } catch (error) {
        const isError = !signal.aborted;
        if (signal.reason !== QUIT && log.owesReply) {
          const text = isError ? error.message : 'Interrupted.';
          await log.record([{ type: 'halt', text, isError }]);
        }
        return isError ? { kind: 'failed', reason: error.message, error } : { kind: 'interrupted' };
      }
    }

    return { runTurn, close: async () => undefined };
  }

  const nothing = async () => undefined;
  const rest = { requireReady: nothing, hookModel: () => nothing, close: nothing };
  return { turns, open, readable: [], ...rest };
}
