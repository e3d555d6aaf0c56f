import { startBuiltinEngine } from '../engines/builtin/builtin-engine';
import { Runners } from '../team/run/runners';
import type { ApiEvent } from '../../shared/contract';
import type { Host } from '../team/run/run';
import type { Account } from './account';
import { once, type OnClose } from './lazy';

export function createRunners(
  host: Pick<Host, 'home' | 'claudeHome' | 'env' | 'label' | 'keepAwake'>,
  account: Account,
  emit: (event: ApiEvent) => void,
  onClose: OnClose,
): Runners {
  const demoModels = once(async () => {
    const models = new (await import('../demo/run')).DemoModels(host.env);
    onClose(() => models.close());
    return models;
  });
  return new Runners({
    ...host,
    startEngine: (team, config) =>
      startBuiltinEngine(team, async () =>
        config.demo ? (await demoModels()).credentials(config) : account.credentials(),
      ),
    onDelta: (team, member, delta) => emit({ type: 'delta', team, member, delta }),
  });
}
