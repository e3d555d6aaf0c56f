/** The demo's script is a list of moves. Where it stands is read from the results so far. */
import { isDeepStrictEqual } from 'node:util';
import type { SeenResult } from './turn';

export interface Move {
  /** Said before the call. */
  words?: string;
  tool: string;
  input: Record<string, unknown>;
}

/** Once more covers an interruption. After that, the script has no other idea. */
const TRIES = 2;

export const TEST_COMMAND = 'node --test --test-reporter=spec';

export const read = (path: string, words?: string): Move => ({
  words,
  tool: 'read',
  input: { file_path: path },
});

export const write = (path: string, content: string, words?: string): Move => ({
  words,
  tool: 'write',
  input: { file_path: path, content },
});

export const edit = (path: string, before: string, after: string, words?: string): Move => ({
  words,
  tool: 'edit',
  input: { file_path: path, old_string: before, new_string: after },
});

export const tell = (to: string, summary: string, message: string): Move => ({
  tool: 'SendMessage',
  input: { to, summary, message },
});

export const runTests: Move = { tool: 'bash', input: { command: TEST_COMMAND } };

export function resultsOf({ tool, input }: Move, results: SeenResult[]): SeenResult[] {
  return results.filter((result) => result.name === tool && isDeepStrictEqual(result.input, input));
}

/** The first move still to be made, if there is one. */
export function nextMove(moves: Move[], results: SeenResult[]): Move | undefined {
  return moves.find((candidate) => {
    const tries = resultsOf(candidate, results);
    return tries.length < TRIES && tries.every((result) => result.isError);
  });
}
