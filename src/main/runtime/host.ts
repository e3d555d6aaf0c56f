import { Runners } from '../team/run/runners';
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
