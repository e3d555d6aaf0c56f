import { LOCAL } from '../../shared/hosts/host-teams';
import { placeForEditor } from '../../shared/hosts/remote-editor';
import { useHosts } from '../state/hosts';

/** Whether to offer it. Of a host's folder, only an editor can make anything, and not by every way in. */
export function canOpenIn(host: string, program: 'editor' | 'terminal' | 'files'): boolean {
  if (host === LOCAL) return true;
  const view = useHosts.getState().hosts.find(({ name }) => name === host);
  return program === 'editor' && view !== undefined && placeForEditor(view) !== undefined;
}
