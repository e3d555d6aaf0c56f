import { type ReactNode, useState } from 'react';
import { can } from '../../../shared/capabilities';
import { shortRef } from '../../../shared/git/commit';
import { messageOf } from '../../../shared/errors';
import { hostOf, LOCAL } from '../../../shared/hosts/host-teams';
import { useComments } from '../../requests/useComments';
import { useHost } from '../../state/hosts';
import { useTeam } from '../../state/team';
import { Dialog } from '../../ui/overlays/Dialog';
import { Field, Select } from '../../ui/controls/Field';
import { Notice } from '../../ui/Notice';
import { useLoad } from '../../ui/hooks/useLoad';
import { useJob } from '../jobs';
import { useReloadOnChange } from '../refresh';
import { Working } from '../Working';
import { AskForChanges } from './AskForChanges';
import { CommitFields } from './CommitFields';
import { Conflict, Resolving } from './Conflict';
import type { MergeEnding, MergeDraft, MergeTarget } from './draft';
import { Evidence } from './Evidence';
import styles from './merge.module.css';
import { LooseFiles } from './LooseFiles';
import { HAND_OVER, nextMergeStep } from './next-step';
import { MergeStatus } from './MergeStatus';
import { useCheck } from './useCheck';

/** What the user has chosen or typed. What is absent follows the preview. */
interface ReviewProps {
  target: MergeTarget & { into: string };
  branches: string[];
  draft: MergeDraft;
  isUndone: boolean;
  onDraft: (change: Partial<MergeDraft>) => void;
  onEnd: (ending: MergeEnding) => void;
  onClose: () => void;
}

export function Review(props: ReviewProps): ReactNode {
  const { target, branches, draft, isUndone, onDraft, onEnd, onClose } = props;
  const { repo, branch, into } = target;
  const {
    data: preview,
    error,
    reload,
  } = useLoad('merge.preview', { repo, branch, into, byHand: true });
  useReloadOnChange(reload);
  const host = useHost();
  const check = useCheck(repo, preview);
  const jobs = useJob('merge.stop');
  const [problem, setProblem] = useState<string>();
  const onError = (thrown: unknown): void => setProblem(messageOf(thrown));

  const [firstTip, setFirstTip] = useState<string>();
  if (preview && firstTip === undefined) setFirstTip(preview.tip);

  // The open team can take the conflict, unless the branch is another team's.
  const team = useTeam(({ view }) =>
    view?.repo === repo &&
    hostOf(view.id) === host &&
    can(view).land &&
    view.name === (preview?.team ?? view.name)
      ? view
      : undefined,
  );
  const [comments, setComments] = useComments('merge', host, repo, branch);
  const author = team?.branch === branch ? team : undefined;
  const scratch = preview?.resolvingIn;
  const submit = preview
    ? nextMergeStep({ host, repo, preview, draft, team, check, jobs, onEnd })
    : { label: `Merge into ${into}`, run: reload, disabled: true };

  return (
    <Dialog
      title={`Merge into ${into}${host === LOCAL ? '' : ` on ${host}`}`}
      description={
        <>
          From <code>{shortRef(branch)}</code>.
          {!preview?.upToDate && ' This is a preview: nothing has changed yet.'}
        </>
      }
      size="full"
      submit={{
        ...submit,
        run() {
          setProblem(undefined);
          return submit.run();
        },
      }}
      cancelLabel={scratch === undefined ? 'Cancel' : 'Finish later'}
      footer={
        author && (
          <AskForChanges
            team={author}
            into={into}
            comments={comments}
            onAsked={() => {
              setComments([]);
              onClose();
            }}
            onError={onError}
          />
        )
      }
      error={error ?? problem}
      onClose={onClose}
    >
      <div className={styles.review}>
        <div className={styles.side}>
          {isUndone && <Notice tone="success">The merge was undone.</Notice>}
          <Field label="Into">
            <Select value={into} onChange={(event) => onDraft({ into: event.target.value })}>
              {branches.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
          {preview && preview.tip !== firstTip && (
            <Notice tone="accent">
              The branch has changed since you opened this. The preview shows it as it is now.
            </Notice>
          )}
          {preview && (
            <>
              <MergeStatus
                preview={preview}
                check={check}
                uncommitted={target.uncommitted}
                onReload={reload}
                onError={onError}
              />
              {scratch !== undefined && preview.byHand && (
                <Resolving
                  stage={preview.byHand.stage}
                  repo={repo}
                  path={scratch}
                  onReload={reload}
                  onError={onError}
                />
              )}
              {preview.conflicts.length > 0 && scratch === undefined && (
                <Conflict preview={preview} team={team} draft={draft} onDraft={onDraft} />
              )}
              {team && (submit.label === HAND_OVER || comments.length > 0) && (
                <LooseFiles team={team} repo={repo} />
              )}
              {preview.conflicts.length === 0 && !preview.upToDate && (
                <CommitFields preview={preview} draft={draft} onDraft={onDraft} />
              )}
            </>
          )}
        </div>
        {preview && (
          <Evidence
            preview={preview}
            check={check}
            team={preview.team && team?.id}
            comments={comments}
            onCommentsChange={author && setComments}
          />
        )}
        {!preview && error === undefined && <Working>Working out the merge…</Working>}
      </div>
    </Dialog>
  );
}
