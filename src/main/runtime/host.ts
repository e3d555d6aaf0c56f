import { KumikiError } from '../../shared/errors';
import { Runners } from '../team/run/runners';
import { hasWork } from '../team/run/has-work';
import type { ApiContext } from './context';

export function createRunners(context: ApiContext): Runners {
  const { home, claudeHome, env, label, keepAwake } = context;
  return new Runners({
    home,
    claudeHome,
    env,
    label,
    keepAwake,
    credentials: async (config) =>
      config.demo
        ? (await import('./handlers/demo')).demoCredentials(context, config)
        : context.credentials(),
    onDelta: (team, member, delta) => context.emit({ type: 'delta', team, member, delta }),
  });
}

/** What the user added is stored by now, so a run that cannot start is news, not their error. */
export async function wake(context: ApiContext, team: string): Promise<void> {
  const name = await context.home.findTeam(team);
  if (name === undefined) return;
  const store = context.home.team(name);
  const runners = await context.runners();
  const last = runners.get(name);
  if (last?.ending) await last.done;
  if ((await store.lease.holder()) || !(await hasWork(store))) return;
  try {
    await runners.start(store);
  } catch (error) {
    if (!(error instanceof KumikiError)) throw error;
    if (error.code === 'busy') return;
    await store.config.update((config) => ({
      ...config,
      outcome: {
        summary: '',
        unlanded: [],
        ...config.outcome,
        status: 'failed',
        reason: error.message,
        endedAt: Date.now(),
        seen: false,
      },
    }));
  }
}
