import { costOf } from '../engines/builtin/model/prices';
import { engineSource } from '../engines/registry';
import { Runner } from '../team/run/runner';
import type { Host } from '../team/run/host';
import type { Account } from './account';
import { once, type OnClose } from './lazy';

export function createRunner(
  host: Pick<Host, 'home' | 'claudeHome' | 'env' | 'label' | 'keepAwake'>,
  account: Account,
  onClose: OnClose,
): Runner {
  const demoModels = once(async () => {
    const models = new (await import('../demo/run')).DemoModels(host.env);
    onClose(() => models.close());
    return models;
  });
  return new Runner({
    ...host,
    enginesFor: (team, config) =>
      engineSource(team, async () =>
        config.demo ? (await demoModels()).credentials(config) : account.credentials(),
      ),
    costOf,
  });
}
