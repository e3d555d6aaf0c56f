/** Fetches Electron and what it needs of the system, then prints Electron's path. */
import { ensureAgents } from './setup/agents';
import { ensureElectron } from './setup/electron';
import { ensureSystem } from './setup/system';
import { KumikiError } from '../src/shared/errors';

try {
  const electron = await ensureElectron();
  const forTests = process.argv.includes('--tests');
  await ensureSystem({ electron, forTests, say: console.error });
  if (forTests) await ensureAgents('main', console.error);
  if (process.argv.includes('--engines')) await ensureAgents('more', console.error);
  console.log(electron);
} catch (error) {
  if (!(error instanceof KumikiError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
