import { type Delta, type Live, type LogEntry, SETUP_CALL } from './log';

export const NOTHING_LIVE: Live = { text: '', thinking: '', outputs: {} };

/** A running command shows only its last lines. Its result holds the rest. */
const OUTPUT_TAIL = 8_000;

export function applyDelta(live: Live, delta: Delta): Live {
  switch (delta.kind) {
    case 'so-far':
      return delta.live;
    case 'reset': {
      // The setup runs beside the first reply, and outlasts it.
      const setup = live.outputs[SETUP_CALL];
      return { ...NOTHING_LIVE, outputs: setup === undefined ? {} : { [SETUP_CALL]: setup } };
    }
    case 'output': {
      const output = ((live.outputs[delta.callId] ?? '') + delta.text).slice(-OUTPUT_TAIL);
      return { ...live, outputs: { ...live.outputs, [delta.callId]: output } };
    }
    default:
      return { ...live, [delta.kind]: live[delta.kind] + delta.text };
  }
}

/**
 * The streamed text, unless the log now holds it. Deltas and entries come by different roads, so
 * their order says nothing.
 */
export function unstored(live: Live, kind: 'text' | 'thinking', entries: LogEntry[]): string {
  const streamed = live[kind].trim();
  const last = entries.findLast((entry) => entry.kind === kind);
  const stored = last?.kind === kind ? last.text.trim() : '';
  return stored !== '' && (streamed.endsWith(stored) || stored.endsWith(streamed)) ? '' : streamed;
}
