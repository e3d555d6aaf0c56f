import type Anthropic from '@anthropic-ai/sdk';
import type { SeenLetter } from '../../../src/main/demo/turn';
import type { ScriptedTurn } from './turn';

export type ReplyPart =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'redacted_thinking' }
  | { type: 'tool_use'; name: string; input: object }
  | { type: 'stop'; reason: Anthropic.StopReason };

/** One reply. A string is said; an array is one reply of many parts. */
type ScriptedReply = string | ReplyPart | ScriptedReply[];

/** A reply, or a function that makes one, or another script, from the request. */
export type ModelScript =
  ScriptedReply | ((turn: ScriptedTurn) => ModelScript | Promise<ModelScript>);

export const say = (text: string): ReplyPart => ({ type: 'text', text });
export const think = (thinking: string): ReplyPart => ({ type: 'thinking', thinking });
export const call = (name: string, input: object = {}): ReplyPart => ({
  type: 'tool_use',
  name,
  input,
});
/** Without it, a reply stops for `tool_use` if it has a call, and else for `end_turn`. */
export const stop = (reason: Anthropic.StopReason): ReplyPart => ({ type: 'stop', reason });

const NOTHING_TO_DO = 'Done.';

export async function play(script: ModelScript, turn: ScriptedTurn): Promise<ReplyPart[]> {
  return typeof script === 'function' ? play(await script(turn), turn) : partsOf(script);
}

function partsOf(reply: ScriptedReply): ReplyPart[] {
  if (Array.isArray(reply)) return reply.flatMap(partsOf);
  return [typeof reply === 'string' ? say(reply) : reply];
}

/** A script for each member, by name. `*` plays everyone else. */
export function cast(scripts: Record<string, ModelScript>): ModelScript {
  const byName = new Map(Object.entries(scripts));
  return ({ member }) => byName.get(member) ?? byName.get('*') ?? NOTHING_TO_DO;
}

/** One reply after another, whatever the member is told. */
export function steps(...replies: ModelScript[]): ModelScript {
  return ({ step }) => replies[step] ?? NOTHING_TO_DO;
}

/** A string is a letter's type, or else a part of its text. */
type Cue = string | RegExp | ((letter: SeenLetter) => boolean);

interface Scene {
  cue: Cue;
  replies: ModelScript[];
}

/** A scene of a `story`: these replies, one after another, for each letter that fits the cue. */
export const on = (cue: Cue, ...replies: ModelScript[]): Scene => ({ cue, replies });

function fits(cue: Cue, letter: SeenLetter): boolean {
  if (typeof cue === 'function') return cue(letter);
  if (typeof cue !== 'string') return cue.test(letter.text);
  // A prompt may well mention a type, such as "prompt", without being of it.
  return letter.type === cue || (!/^(prompt|\w+_\w+)$/.test(cue) && letter.text.includes(cue));
}

const onlyTalks = (script: ModelScript): boolean =>
  typeof script !== 'function' && partsOf(script).every(({ type }) => type !== 'tool_use');

/**
 * Each letter starts the first scene that it fits, after the scenes before it have been played.
 * A scene's closing words are skipped when another waits, since they would end the turn. The place
 * in the story is worked out from the history, so a client may crash and come back.
 */
export function story(...scenes: Scene[]): ModelScript {
  return (turn) => {
    const queue: { letter: SeenLetter; reply: ModelScript; closing: boolean }[] = [];
    let due: (typeof queue)[number] | undefined;
    for (const { letters } of turn.history) {
      for (const letter of letters) {
        const replies = scenes.find(({ cue }) => fits(cue, letter))?.replies ?? [];
        for (const [index, reply] of replies.entries()) {
          queue.push({ letter, reply, closing: index === replies.length - 1 && onlyTalks(reply) });
        }
      }
      do due = queue.shift();
      while (due?.closing && queue.length > 0);
    }
    if (!due) return NOTHING_TO_DO;
    const { letter, reply } = due;
    const { task = turn.task, requestId = turn.requestId } = letter;
    return play(reply, { ...turn, letter, task, requestId });
  };
}
