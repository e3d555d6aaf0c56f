import { SYSTEM } from '../../../../shared/names';
import { disarm, envelope } from '../../envelope';
import { letterBlock, type ApiMessage } from './history';
import { isModelError, ModelError } from '../model/errors';
import { outputTextOf } from '../../tools/output';
import {
  type Params,
  paramsFor,
  replyRoom,
  type Setup,
  type ModelChoice,
  withBreakpoints,
} from '../request';
import { replyText } from '../../log/stop';
import { lengthFor } from '../../../lib/text';
import type { Model } from '../types';

const WHAT_TO_KEEP = `Write notes from which you can carry on as if nothing had been lost. Keep:
- what you were asked to do and by whom, with every constraint in its own words, and what was refused;
- what is done, what you were in the middle of, and your next steps;
- the files that you changed or still need, with exact paths and names, and the commands that matter;
- what you learned, what you tried that failed, and what the latest results said;
- what you promised to others, and the messages and requests, with their ids, that you have yet to answer.
Answer with the notes alone, and call no tool.`;

const IN_PLACE = `Your context is nearly full, so the conversation above is about to be replaced by a summary. ${WHAT_TO_KEEP}`;

const IN_PARTS = `Your conversation is too long for your context, so it is being summarised a part at a time. Above are your notes on the earlier parts, if any, and a record of the next part. ${WHAT_TO_KEEP}`;

const SMALLEST_PART_TOKENS = 500;

export interface Summarising extends ModelChoice {
  client: Model;
  setup: Setup;
  signal: AbortSignal;
}

const instruction = (text: string): ApiMessage['content'][number] =>
  letterBlock({ from: SYSTEM, type: 'compaction', text });

async function ask({ client, signal }: Summarising, params: Params): Promise<string> {
  const reply = await client.send({ purpose: 'compaction', params, signal });
  // Notes that ran into the output limit are still notes; words before a call are not.
  const usable = reply.stop_reason === 'end_turn' || reply.stop_reason === 'max_tokens';
  return usable ? replyText(reply.content) : '';
}

/** The conversation's own request with one more message, so nearly all of it is read from cache. */
async function inPlace(job: Summarising, history: ApiMessage[]): Promise<string> {
  const last = history.at(-1);
  if (!last) return '';
  const asking = { ...last, content: [...last.content, instruction(IN_PLACE)] };
  try {
    const messages = withBreakpoints(history.with(-1, asking), false);
    return await ask(job, paramsFor(job, job.setup, messages));
  } catch (error) {
    if (isModelError(error, 'context') || isModelError(error, 'rejected')) return '';
    throw error;
  }
}

function recordOf(history: ApiMessage[]): string {
  const lines = history.flatMap(({ role, content }) =>
    content.flatMap((block) => {
      switch (block.type) {
        case 'text':
          return role === 'user' ? block.text : `You said: ${disarm(block.text)}`;
        case 'tool_use':
          return `You called ${block.name}: ${disarm(JSON.stringify(block.input))}`;
        case 'tool_result':
          return `${block.is_error ? 'Error' : 'Result'}: ${outputTextOf(block.content ?? '')}`;
        default:
          return [];
      }
    }),
  );
  return lines.join('\n\n');
}

/** Reads the history as plain text, a part at a time, and carries the notes from part to part. */
async function inParts(job: Summarising, history: ApiMessage[], room: number): Promise<string> {
  const setup = { system: job.setup.system, tools: [] };
  let partTokens = Math.max(SMALLEST_PART_TOKENS, room - replyRoom(job.limits));
  let rest = recordOf(history);
  let notes = '';
  while (rest !== '') {
    const length = lengthFor(rest, partTokens);
    const content = [
      ...(notes ? [envelope({ from: SYSTEM, text: `Your notes so far:\n${notes}` })] : []),
      `The record:\n${rest.slice(0, length)}`,
    ].map((text) => ({ type: 'text' as const, text }));
    const message: ApiMessage = { role: 'user', content: [...content, instruction(IN_PARTS)] };
    try {
      notes = await ask(job, paramsFor(job, setup, [message]));
    } catch (error) {
      if (!isModelError(error, 'context') || partTokens <= SMALLEST_PART_TOKENS) throw error;
      partTokens = Math.min(partTokens, (partTokens * rest.length) / length) / 2;
      continue;
    }
    if (notes === '') {
      throw new ModelError(
        'rejected',
        'The context is full, and the model wrote no summary of it: retry, or choose another model.',
      );
    }
    rest = rest.slice(length);
  }
  return notes;
}

/** The model's notes on a history. `room` is how many tokens of it one request can take. */
export async function summarise(
  job: Summarising,
  history: ApiMessage[],
  { fits, room }: { fits: boolean; room: number },
): Promise<string> {
  return (fits ? await inPlace(job, history) : '') || inParts(job, history, room);
}
