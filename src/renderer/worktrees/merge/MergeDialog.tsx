import { type ReactNode, useState } from 'react';
import { useHost } from '../../state/hosts';
import { useDraft } from '../../ui/hooks/useDraft';
import { Dialog } from '../../ui/overlays/Dialog';
import { useLoad } from '../../ui/hooks/useLoad';
import { useReturnFocus } from '../../ui/hooks/useReturnFocus';
import { useReloadOnChange } from '../refresh';
import { Working } from '../Working';
import type { MergeEnding, MergeDraft, MergeTarget } from './draft';
import { Merged, Published } from './Merged';
import { Review } from './Review';

/** The guided merge: review, merge, then undo or clean up. */
export function MergeDialog(props: { target: MergeTarget; onClose: () => void }): ReactNode {
  const { target, onClose } = props;
  const { repo, branch } = target;
  const { data: known, error, reload } = useLoad('repo.inspect', { repo });
  useReloadOnChange(reload);
  useReturnFocus();
  // What was typed outlives the dialog until it is merged, and an undo gives it back.
  const [stored, store] = useDraft('merge', useHost(), repo, branch, 'message');
  const [draft, setDraft] = useState<MergeDraft>(() => ({
    way: 'merge',
    ...(JSON.parse(stored || '{}') as Partial<MergeDraft>),
  }));
  const change = (changes: Partial<MergeDraft>): void => {
    const { title, body } = { ...draft, ...changes };
    setDraft((last) => ({ ...last, ...changes }));
    store((title ?? body) === undefined ? '' : JSON.stringify({ title, body }));
  };
  const [ending, setEnding] = useState<MergeEnding>();
  const [isUndone, setUndone] = useState(false);

  if (ending && 'url' in ending) return <Published url={ending.url} onClose={onClose} />;
  if (ending) {
    const back = (): void => {
      change({});
      setUndone(true);
      setEnding(undefined);
    };
    return <Merged repo={repo} {...ending} onUndone={back} onClose={onClose} />;
  }

  const branches = known?.branches.filter((name) => name !== branch && !name.startsWith('kumiki/'));
  const into = [draft.into, target.into, known?.branch, branches?.[0]].find(
    (name) => name !== undefined && branches?.includes(name),
  );
  if (!branches || into === undefined) {
    const problem = branches && 'This repository has no other branch to merge into: make one.';
    return (
      <Dialog title="Merge" size="full" error={error ?? problem} onClose={onClose}>
        {!branches && error === undefined && <Working>Reading the repository…</Working>}
      </Dialog>
    );
  }
  return (
    <Review
      target={{ ...target, into }}
      branches={branches}
      draft={draft}
      isUndone={isUndone}
      onDraft={change}
      onEnd={(end) => {
        store('');
        setEnding(end);
        if ('result' in end) target.onMerged?.();
      }}
      onClose={onClose}
    />
  );
}
