import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import type { PullRequest } from '../../../shared/git/pull-request';
import { paragraphs } from '../../lib/text';
import { type GitHub, Unavailable } from '../github/api';
import type { Found } from './news';

const LOG_LENGTH = 12_000;
const FAILURES = ['failure', 'error', 'timed_out', 'action_required', 'startup_failure'];

const words = z.string().nullish();
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: words,
  html_url: words,
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words }),
});
const statusSchema = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: words,
  target_url: words,
});
const runsSchema = z.object({ check_runs: z.array(runSchema) }).transform((all) => all.check_runs);
const statusesSchema = z
  .object({ statuses: z.array(statusSchema) })
  .transform((all) => all.statuses);

/** The end of a job's log, without colours, times, and the clean-up after its last error. */
export function endOfLog(log: string): string {
  const error = log.lastIndexOf('##[error]');
  const end = error < 0 ? -1 : log.indexOf('\n', error);
  const tail = (end < 0 ? log : log.slice(0, end)).slice(-10 * LOG_LENGTH);
  const plain = stripVTControlCharacters(tail)
    .replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '')
    .replaceAll('\r\n', '\n');
  return plain.length > LOG_LENGTH ? `…${plain.slice(-LOG_LENGTH).toWellFormed()}` : plain;
}

/** A log may have expired or be out of reach, and its failure is still news. */
async function logOf(github: GitHub, job: number): Promise<string> {
  try {
    return endOfLog((await github.jobLog(job)).toString());
  } catch (error) {
    const isLimited = error instanceof Unavailable && error.until !== undefined;
    if (isLimited || !(error instanceof KumikiError)) throw error;
    return `Its log cannot be read. ${error.message}`;
  }
}

/** The checks of a commit: those of GitHub Actions and other apps, and the older statuses. */
export async function readChecks(
  github: GitHub,
  commit: string,
  known: Set<string>,
): Promise<{ counts: PullRequest['checks']; failing: string[]; found: Found[] }> {
  const runs = await github.list(`commits/${commit}/check-runs`, runsSchema);
  const statuses = await github.list(`commits/${commit}/status`, statusesSchema);
  const checks = [
    ...runs.map(({ id, name, conclusion, html_url: url, app, output }) => {
      const said = paragraphs(...[output.title, output.summary, output.text].map((t) => t ?? ''));
      const job = app?.slug === 'github-actions' ? id : undefined;
      return { source: `check:${id}`, name, state: conclusion ?? 'pending', url, said, job };
    }),
    ...statuses.map(({ id, context: name, state, description, target_url: url }) => {
      return { source: `status:${id}`, name, state, url, said: description ?? '', job: undefined };
    }),
  ];
  const failed = checks.filter(({ state }) => FAILURES.includes(state));
  const found: Found[] = [];
  for (const { source, name, url, said, job } of failed) {
    if (known.has(source)) continue;
    const log = job !== undefined && (await logOf(github, job));
    found.push({
      kind: 'check',
      sources: [source],
      title: `The check ${JSON.stringify(name.slice(0, 200))} failed`,
      text: paragraphs(said.slice(0, LOG_LENGTH), log),
      url: url ?? github.url,
    });
  }
  const count = (state: string): number => checks.filter((one) => one.state === state).length;
  return {
    counts: { passed: count('success'), failed: failed.length, pending: count('pending') },
    failing: failed.map(({ source }) => source),
    found,
  };
}
