import { deferred } from '../ui/deferred';
import { hostInFront, showDialog } from '../ui/overlays/dialogs';
import type { Tab } from './SettingsDialog';

const SettingsDialog = deferred(async () => (await import('./SettingsDialog')).SettingsDialog);

export function showSettings(tab: Tab = 'Account', host = hostInFront()): void {
  showDialog((close) => <SettingsDialog tab={tab} onClose={close} />, host);
}
