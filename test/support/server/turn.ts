import {
  type DemoTurn,
  type RequestBody,
  type SeenLetter,
  turnOf,
} from '../../../src/main/demo/turn';

/** One request as a script sees it. In a scene of a `story`, `task` is that of the scene's letter. */
export interface ScriptedTurn extends DemoTurn {
  /** How many replies the history holds. */
  step: number;
  /** The letter that the scene answers, in a `story`. Elsewhere the newest. */
  letter?: SeenLetter;
  /** The newest request id in a letter; in a scene that answers a request, that one. */
  requestId?: string;
  /** It asks for a summary of the conversation. */
  compaction: boolean;
  body: RequestBody;
}

export function scriptedTurnOf(body: RequestBody): ScriptedTurn {
  const turn = turnOf(body);
  const letters = turn.history.flatMap((exchange) => exchange.letters);
  return {
    ...turn,
    step: body.messages.filter(({ role }) => role === 'assistant').length,
    letter: letters.at(-1),
    requestId: letters.findLast(({ requestId }) => requestId)?.requestId,
    compaction: turn.letters.at(-1)?.type === 'compaction',
    body,
  };
}
