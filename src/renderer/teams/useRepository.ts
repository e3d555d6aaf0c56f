import { useEffect, useState } from 'react';
import type { OutputOf } from '../../shared/contract';
import { useLoad } from '../ui/hooks/useLoad';

const TYPING_PAUSE_MS = 250;

export interface RepositoryState {
  data?: OutputOf<'repo.inspect'>;
  error?: string;
}

/** What is known of the repository at `path`, asked once the user pauses in typing it. */
export function useRepository(path: string): RepositoryState {
  const repo = path.trim();
  const [settled, setSettled] = useState(repo);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(repo), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [repo]);

  const found = useLoad('repo.inspect', settled === '' ? undefined : { repo: settled });
  return settled === repo ? found : {};
}
