import { useMemo } from 'react';
import type { LineComment } from '../../shared/git/comments';
import { useDraft } from '../ui/hooks/useDraft';

/** The comments on a diff that have not been sent yet. */
export function useComments(...place: string[]): [LineComment[], (next: LineComment[]) => void] {
  const [json, setJson] = useDraft(...place, 'comments');
  const comments = useMemo(() => JSON.parse(json || '[]') as LineComment[], [json]);
  return [comments, (next) => setJson(next.length === 0 ? '' : JSON.stringify(next))];
}
