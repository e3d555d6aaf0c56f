import { type Move, nextMove, read, resultsOf } from './moves';
import { CHECKOUT, type DemoJob, JOBS, SUMMARY, TEAMMATES } from './plan';
import type { DemoReply } from './server';
import type { SeenResult, DemoTurn } from './turn';

const APPROACH =
  'Three pieces of groundwork can start at once. Discounts and tax then go side by side, and the receipt needs both.';
const STILL_OPEN = 'Some tasks are still open. The graph shows what each waits for.';

/** The user may add tasks meanwhile, so ids are taken from the answers. */
function creation(job: DemoJob, results: SeenResult[]): Move {
  const { subject, description, activeForm, owner } = job;
  const blockedBy = job.after.flatMap((blocker) =>
    resultsOf(creation(blocker, results), results).flatMap(
      ({ text }) => /^Created task #(\d+)/.exec(text)?.[1] ?? [],
    ),
  );
  return {
    words: job === JOBS[0] ? APPROACH : undefined,
    tool: 'TaskCreate',
    input: { subject, description, activeForm, owner, blockedBy },
  };
}

export function lead({ history, letters, result }: DemoTurn): DemoReply {
  const results = history.flatMap((exchange) => exchange.results);
  const planning = nextMove(
    [
      read(CHECKOUT, 'I will look at the checkout before I split the work.'),
      ...JOBS.map((job) => creation(job, results)),
      ...TEAMMATES.map((input) => ({ tool: 'SpawnTeammate', input })),
    ],
    results,
  );
  if (planning) return planning;

  if (result?.name === 'SpawnTeammate') {
    return {
      words: 'alice, bob and carol have their tasks. I will sum up once all of it has landed.',
    };
  }
  if (result?.name !== 'TaskList' || letters.length > 0) return { tool: 'TaskList' };
  const isOpen = /\b(pending|in_progress)\b/.test(result.text);
  return { words: isOpen ? STILL_OPEN : SUMMARY };
}
