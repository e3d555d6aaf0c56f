import { execa } from 'execa';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEAD, USER } from '../../shared/names';
import { lead } from './lead';
import { type DemoJob, JOBS } from './plan';
import { type DemoModel, type DemoReply, serveScript } from './server';
import type { DemoTurn } from './turn';
import { type Stage, teammate } from './teammate';

/** At a pace of 1. */
const MS_PER_PIECE = 45;
const MS_BEFORE_REPLY = 450;
/** The other teammate may have been stopped, or its task deleted. */
const MEETING_WAIT_MS = 20_000;

const CANNOT_READ =
  'I am a scripted model, so I cannot act on what you wrote. With an API key, a real one would.';

/** The packaged app brings no `node`, and its own binary refuses to act as one. */
export async function canRunTests(env: NodeJS.ProcessEnv): Promise<boolean> {
  const { stdout } = await execa('node', ['--version'], { env, extendEnv: false, reject: false });
  return Number(/^v(\d+)/.exec(stdout)?.[1]) >= 20;
}

/** Makes sure that neither of the conflicting jobs lands before the other has begun. */
function meetingPlace(): Stage['meet'] {
  const absent = new Set<DemoJob>(JOBS.filter((job) => job.checkout !== undefined));
  const over = new AbortController();
  return async (job) => {
    absent.delete(job);
    if (absent.size > 0) {
      const waiting = { signal: over.signal, ref: false };
      await sleep(MEETING_WAIT_MS, undefined, waiting).catch(() => undefined);
    }
    over.abort();
  };
}

async function replyTo(turn: DemoTurn, stage: Stage): Promise<DemoReply> {
  const shutdown = turn.letters.find(({ type }) => type === 'shutdown_request');
  if (shutdown) return { tool: 'Respond', input: { requestId: shutdown.requestId, approve: true } };
  if (turn.result?.name === 'Respond') return { words: 'Goodbye.' };

  const reply = turn.member === LEAD ? lead(turn) : await teammate(turn, stage);
  const addressed = turn.letters.some(({ from, type }) => from === USER && type === undefined);
  return addressed ? { ...reply, words: `${CANNOT_READ}\n\n${reply.words ?? ''}` } : reply;
}

/** One demo team's model. */
export async function startDemoModel(pace: number, env: NodeJS.ProcessEnv): Promise<DemoModel> {
  const stage = { canTest: await canRunTests(env), meet: meetingPlace() };
  return serveScript(async (turn) => {
    await sleep(pace * MS_BEFORE_REPLY);
    return replyTo(turn, stage);
  }, pace * MS_PER_PIECE);
}
