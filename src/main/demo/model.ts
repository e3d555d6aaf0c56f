import { execa } from 'execa';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEAD, USER } from '../../shared/names';
import { lead } from './lead';
import { type DemoJob, JOBS } from './plan';
import { startScriptedServer } from './server';
import { call, type ScriptedReply } from './server/script';
import type { ScriptedTurn } from './server/turn';
import { type Stage, teammate } from './teammate';

/** At a pace of 1. */
const MS_PER_PIECE = 45;
const MS_BEFORE_REPLY = 450;
/** The other teammate may have been stopped, or its task deleted. */
const MEETING_PATIENCE_MS = 20_000;

const CANNOT_READ =
  'I am a scripted model, so I cannot act on what you wrote. With an API key, a real one would.';

export interface DemoModel {
  baseUrl: string;
  apiKey: string;
  close: () => Promise<void>;
}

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
      await sleep(MEETING_PATIENCE_MS, undefined, waiting).catch(() => undefined);
    }
    over.abort();
  };
}

async function replyTo(turn: ScriptedTurn, stage: Stage): Promise<ScriptedReply> {
  const shutdown = turn.letters.find(({ type }) => type === 'shutdown_request');
  if (shutdown) return call('Respond', { requestId: shutdown.requestId, approve: true });
  if (turn.result?.name === 'Respond') return 'Goodbye.';

  const reply = turn.member === LEAD ? lead(turn) : await teammate(turn, stage);
  const addressed = turn.letters.some(({ from, type }) => from === USER && type === undefined);
  return addressed ? [`${CANNOT_READ}\n\n`, reply] : reply;
}

/** One demo team's model: a Messages server on loopback, with a key of its own. */
export async function startDemoModel(pace: number, env: NodeJS.ProcessEnv): Promise<DemoModel> {
  const stage = { canTest: await canRunTests(env), meet: meetingPlace() };
  const apiKey = `demo-${randomUUID()}`;
  const { url, close } = await startScriptedServer({
    key: apiKey,
    keepRequests: false,
    pace: pace * MS_PER_PIECE,
    script: async (turn) => {
      await sleep(pace * MS_BEFORE_REPLY);
      return replyTo(turn, stage);
    },
  });
  return { baseUrl: url, apiKey, close };
}
