import { type ReactNode, useRef, useState } from 'react';
import { messageOf } from '../../shared/errors';
import { formatSize, plural } from '../../shared/format';
import type { WorktreeView } from '../../shared/git/worktree';
import type { TeamView } from '../../shared/views';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Code } from '../ui/code/Code';
import { Dialog } from '../ui/overlays/Dialog';
import { Checkbox } from '../ui/controls/Field';
import { useLoad } from '../ui/hooks/useLoad';
import { useJob } from './jobs';
import styles from './parts.module.css';
import { changing, useReloadOnChange } from './refresh';
import { announceRemoval, removeBranches, type RemovedWorktree } from './removal';
import { useMerged } from './useMerged';
import { Findings, WorktreeVerdict } from './WorktreeVerdict';
import { nameOf } from './words';
import { Working } from './Working';

const BRANCHES_NAMED = 6;

interface CleanUpProps {
  repo: string;
  title: string;
  /** Which worktrees are on offer. */
  includes: (worktree: WorktreeView) => boolean;
  /** Its merged branches are on offer too. */
  team?: TeamView;
  /** Stands above the list. */
  children?: ReactNode;
  onClose: () => void;
}

/** Worktrees with their verdicts, the safe ones ticked. */
export function CleanUp({
  repo,
  title,
  includes,
  team,
  children,
  onClose,
}: CleanUpProps): ReactNode {
  const host = useHost();
  const list = useLoad('worktree.list', { repo });
  const sizes = useLoad('worktree.sizes', list.data && { repo }).data;
  useReloadOnChange(list.reload);
  // A tick holds the digest that it was given to, so it lapses when what is at stake changes.
  const [ticks, setTicks] = useState<ReadonlyMap<string, string | false>>(new Map());
  const [teardowns, setTeardowns] = useState('');
  const [removing, setRemoving] = useState<string>();
  const { output, run, stop } = useJob('worktree.stop');
  const round = useRef<AbortController>(undefined);

  const worktrees = list.data?.filter((one) => !one.main && includes(one));
  const isTicked = ({ path, verdict, digest }: WorktreeView): boolean =>
    ticks.has(path) ? ticks.get(path) === digest : verdict === 'safe';
  const ticked = worktrees?.filter(isTicked) ?? [];

  const merged = useMerged(team)?.branches ?? [];
  const [takesBranches, setTakesBranches] = useState(true);
  const branches = takesBranches ? merged : [];

  async function removeOne(worktree: WorktreeView): Promise<RemovedWorktree> {
    const { path, digest: confirm } = worktree;
    setRemoving(nameOf(worktree));
    const removal = await run((job) =>
      callOn(host, 'worktree.remove', { repo, path, confirm, job }),
    );
    const printed = removal.teardown?.output.trimEnd();
    if (printed) setTeardowns((earlier) => `${earlier}# ${nameOf(worktree)}\n${printed}\n`);
    if (removal.status === 'removed') return removal;
    throw new Error(
      removal.teardown?.status === 'failed'
        ? 'Its teardown failed. The Worktrees view can remove it without.'
        : 'It changed since you looked. Tick it again to remove what it holds now.',
    );
  }

  async function removeTicked(): Promise<'stay' | undefined> {
    const removed: RemovedWorktree[] = [];
    const problems: string[] = [];
    round.current = new AbortController();
    const { signal } = round.current;
    for (const worktree of ticked) {
      try {
        removed.push(await removeOne(worktree));
      } catch (error) {
        problems.push(`${nameOf(worktree)} stays. ${messageOf(error)}`);
      }
      if (signal.aborted) break;
    }
    setRemoving(undefined);
    announceRemoval(host, removed);
    if (team && branches.length > 0 && !signal.aborted) await removeBranches(team.id, branches);
    if (problems.length > 0) throw new Error(problems.join('\n'));
    const hasOutput = removed.some(({ teardown }) => teardown?.status === 'passed');
    return hasOutput || removed.length < ticked.length ? 'stay' : undefined;
  }

  const going = [
    ticked.length > 0 && plural(ticked.length, 'worktree'),
    branches.length > 0 && plural(branches.length, 'branch', 'branches'),
  ].filter(Boolean);
  const submit = {
    label: `Remove ${going.join(' and ')}`.trim(),
    run: () => changing(removeTicked()),
    waitsFor: removing && `Removing ${removing}…`,
    onStop() {
      round.current?.abort();
      stop();
    },
    disabled: going.length === 0,
    destructive: ticked.some(({ verdict }) => verdict === 'at-risk'),
  };
  const printed = teardowns + (removing === undefined || teardowns.endsWith(output) ? '' : output);

  return (
    <Dialog
      title={title}
      size="medium"
      submit={worktrees?.length === 0 && merged.length === 0 ? undefined : submit}
      cancelLabel="Close"
      error={list.error}
      onClose={onClose}
    >
      {children}
      {!worktrees && list.loading && <Working>Inspecting the worktrees…</Working>}
      {worktrees?.length === 0 && <p className="muted">No worktree is left to clean up.</p>}
      {worktrees && worktrees.length > 0 && (
        <>
          <p className="muted">
            Ticked worktrees go to the trash, from which you can restore them. The safe ones hold no
            work of their own.
          </p>
          <ul className={styles.choices} aria-label="Worktrees to remove">
            {worktrees.map((worktree) => {
              const { path, digest, verdict, findings, deletes } = worktree;
              const size = sizes?.[path];
              return (
                <li key={path}>
                  <Checkbox
                    label={nameOf(worktree)}
                    hint={
                      deletes !== undefined && (
                        <>
                          With its branch <code>{deletes}</code>
                        </>
                      )
                    }
                    checked={isTicked(worktree)}
                    disabled={verdict === 'refuse' || removing !== undefined}
                    onChange={(on) => setTicks(new Map(ticks).set(path, on && digest))}
                  />
                  <span className={styles.small}>{size !== undefined && formatSize(size)}</span>
                  <WorktreeVerdict of={worktree} />
                  <Findings findings={findings} />
                </li>
              );
            })}
          </ul>
        </>
      )}
      {merged.length > 0 && (
        <Checkbox
          label={plural(merged.length, 'merged branch', 'merged branches')}
          hint={`${merged.slice(0, BRANCHES_NAMED).join(', ')}${merged.length > BRANCHES_NAMED ? ', …' : ''}`}
          checked={takesBranches}
          onChange={setTakesBranches}
        />
      )}
      {printed && <Code text={printed} output />}
    </Dialog>
  );
}
