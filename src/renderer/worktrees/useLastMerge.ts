import type { PastMerge } from '../../shared/contract/git/merge';
import { useLoad } from '../ui/hooks/useLoad';
import { useFollow } from './refresh';

/** The merge that can be undone, if there is one. */
export function useLastMerge(repo: string): PastMerge | undefined {
  const last = useLoad('merge.last', { repo });
  useFollow('git', last);
  return last.data ?? undefined;
}
