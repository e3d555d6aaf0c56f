import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ByHand, MergePreview } from '../../../shared/contract/git/merge';
import { LEAD } from '../../../shared/names';
import type { TeamView } from '../../../shared/views';
import { callOn } from '../../state/bridge';
import { useHost } from '../../state/hosts';
import { Button, IconButton } from '../../ui/controls/Button';
import { Field, Select } from '../../ui/controls/Field';
import { Folder } from '../Folder';
import { showRemove } from '../RemoveDialog';
import type { MergeDraft } from './draft';
import styles from './merge.module.css';
import { Options } from './Options';

const BY_HAND =
  'The conflict opens in your editor, in a scratch worktree. Your checkout never holds a marker.';

interface ConflictProps {
  preview: MergePreview;
  team?: TeamView;
  draft: MergeDraft;
  onDraft: (change: Partial<MergeDraft>) => void;
}

/** The two ways out of a conflict. Without a team of Kumiki's there is only one. */
export function Conflict({ preview, team, draft, onDraft }: ConflictProps): ReactNode {
  if (!team) return <p className={styles.hint}>{BY_HAND}</p>;
  const { resolver = 'team', owner = '' } = draft;
  const writers = team.members.filter(({ name, readOnly }) => name !== LEAD && !readOnly);
  const sides = preview.branch === team.branch ? preview.into : `this branch and ${preview.into}`;
  const byTeam = `A teammate merges ${sides} into the team branch and resolves the conflict there. Then you merge the team branch.`;
  return (
    <>
      <Options
        label="Who resolves it"
        options={[
          { value: 'team', title: 'A teammate' },
          { value: 'user', title: 'Me, by hand' },
        ]}
        value={resolver}
        hint={resolver === 'team' ? byTeam : BY_HAND}
        onChange={(chosen) => onDraft({ resolver: chosen })}
      />
      {resolver === 'team' && (
        <Field
          label="Teammate"
          hint={
            writers.length === 0 && 'No teammate can write now. The task waits until one is added.'
          }
        >
          <Select
            value={owner}
            onChange={(event) => onDraft({ owner: event.target.value || undefined })}
          >
            <option value="">Whoever is free first</option>
            {writers.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
    </>
  );
}

const ADVICE: Record<ByHand['stage'], string> = {
  open: 'Take out the markers, ======= too, and save. Where a file has none, choose with git add or git rm.',
  resolved: 'The preview and the check cover all that is in this folder.',
  overtaken: 'What you have resolved is kept. Only the new conflicts are opened here.',
  void: 'Giving up moves this folder to the trash, with what you have resolved.',
};

interface ResolvingProps {
  stage: ByHand['stage'];
  repo: string;
  path: string;
  onReload: () => void;
  onError: (error: unknown) => void;
}

/** The button that leads here is disabled on arrival, and would take the focus with it. */
function catchFocus(section: HTMLElement | null): void {
  if (document.activeElement?.matches('body, :disabled')) section?.focus();
}

export function Resolving({ stage, repo, path, onReload, onError }: ResolvingProps): ReactNode {
  const host = useHost();
  async function giveUp(): Promise<void> {
    const inspection = await callOn(host, 'worktree.inspect', { repo, path });
    showRemove(host, { repo, name: 'the scratch worktree', inspection });
  }
  return (
    <section
      className={styles.resolving}
      aria-label="Resolving by hand"
      tabIndex={-1}
      ref={catchFocus}
    >
      <header>
        <h3>Resolving by hand</h3>
        <IconButton size="small" icon={RefreshCw} label="Look again" onClick={onReload} />
        <Button size="small" variant="ghost" onClick={() => void giveUp().catch(onError)}>
          Give up…
        </Button>
      </header>
      <p className="muted">{ADVICE[stage]}</p>
      <Folder path={path} onError={onError} />
    </section>
  );
}
