import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandEnvironment } from '../environment/environment';
import { Ledger, removeFolder } from '../shell/ledger';
import { openSandbox, type SandboxStatus } from './sandbox';

/** Whether a team that started now would get a sandbox. */
export async function probeSandbox(
  isWanted: boolean,
  env: NodeJS.ProcessEnv,
): Promise<SandboxStatus> {
  const stateDir = await mkdtemp(join(tmpdir(), 'kumiki-probe-'));
  try {
    const ledger = await Ledger.open(stateDir);
    const mayReach = (): Promise<boolean> => Promise.resolve(false);
    const layout = { private: [], needed: [] };
    const options = { env: commandEnvironment(env), ledger, layout, ports: () => [], mayReach };
    const { sandbox, status } = await openSandbox(isWanted, options);
    await sandbox?.close();
    await ledger.close();
    return status;
  } finally {
    await removeFolder(stateDir);
  }
}
