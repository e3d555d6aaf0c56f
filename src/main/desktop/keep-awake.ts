import { powerSaveBlocker } from 'electron';

/** The screen may still turn off. */
export function keepAwake(): () => void {
  const id = powerSaveBlocker.start('prevent-app-suspension');
  return () => void powerSaveBlocker.stop(id);
}
