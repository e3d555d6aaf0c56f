import { expect, test } from 'vitest';
import { allNeeds } from '../../src/shared/hosts/host-teams';

test('what somebody waits for comes before news, on whichever host', () => {
  const need = (key, kind, holdsUp, at) => ({ key, kind, holdsUp, at });
  const local = [need('stalled', 'outcome', 9, 1), need('comment', 'pull_request', 0, 2)];
  const there = [
    need('domain', 'request', 0, 4),
    need('failed', 'failure', 2, 5),
    need('finished', 'outcome', 0, 0),
  ];
  const keys = allNeeds([...local, need('older', 'request', 0, 3)], [{ needs: there }]);
  expect(keys.map(({ key }) => key)).toEqual([
    'failed',
    'older',
    'domain',
    'stalled',
    'comment',
    'finished',
  ]);
});
