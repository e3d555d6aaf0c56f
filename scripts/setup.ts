/** Fetches Electron and what it needs of the system, then prints Electron's path. */
import { ensureElectron } from './setup/electron';
import { ensureSystem } from './setup/system';
import { KumikiError } from '../src/shared/errors';

try {
  const electron = await ensureElectron();
  await ensureSystem({ electron, forTests: process.argv.includes('--tests'), say: console.error });
  console.log(electron);
} catch (error) {
  if (!(error instanceof KumikiError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
