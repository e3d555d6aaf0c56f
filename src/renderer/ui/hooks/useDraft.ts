import { create } from 'zustand';
import { LOCAL } from '../../../shared/hosts/host-teams';
import { useHost } from '../../state/hosts';

const useDrafts = create<Record<string, string>>(() => ({}));

type SetDraft = (change: string | ((text: string) => string)) => void;

/** Unsent text. It outlives its field and the window, and is the same wherever it is shown. */
export function useDraft(...place: string[]): [string, SetDraft] {
  const host = useHost();
  // Two hosts may have requests with one id.
  return useDraftOfAllHosts(...(host === LOCAL ? place : [host, ...place]));
}

export function useDraftOfAllHosts(...place: string[]): [string, SetDraft] {
  const key = `draft:${JSON.stringify(place)}`;
  const read = (drafts: Record<string, string>): string =>
    drafts[key] ?? localStorage.getItem(key) ?? '';

  const setDraft: SetDraft = (change) => {
    const text = typeof change === 'string' ? change : change(read(useDrafts.getState()));
    useDrafts.setState({ [key]: text });
    if (text === '') localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  };

  return [useDrafts(read), setDraft];
}
