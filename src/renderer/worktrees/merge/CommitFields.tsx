import type { ReactNode } from 'react';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { plural } from '../../../shared/format';
import { Field, Input, TextArea } from '../../ui/controls/Field';
import type { MergeDraft } from './draft';
import styles from './merge.module.css';
import { messageIn, wayOf } from './next-step';
import { Options } from './Options';

const WAYS: { value: MergeDraft['way']; title: string }[] = [
  { value: 'merge', title: 'Merge' },
  { value: 'squash', title: 'Squash' },
  { value: 'rebase', title: 'Rebase' },
  { value: 'publish', title: 'Pull request' },
];

interface CommitFieldsProps {
  preview: MergePreview;
  draft: MergeDraft;
  onDraft: (change: Partial<MergeDraft>) => void;
}

export function CommitFields({ preview, draft, onDraft }: CommitFieldsProps): ReactNode {
  const { title, body } = messageIn(preview, draft);
  const way = wayOf(preview, draft);
  const hints = {
    merge: `Brings ${plural(preview.commitCount, 'commit')}, and adds a merge commit.`,
    squash: 'Puts all the changes in one new commit.',
    rebase: `Puts ${preview.tasks.length > 0 ? 'one commit for each task' : 'its commits'} on ${preview.into}, in a line, with your identity and signing.`,
    publish: 'Pushes the branch and opens it with gh. Your checkout does not change.',
  };
  return (
    <>
      <Options
        label="How to merge"
        options={WAYS.filter(({ value }) => wayOf(preview, { way: value }) === value)}
        value={way}
        hint={hints[way]}
        onChange={(chosen) => onDraft({ way: chosen })}
      />
      {way !== 'rebase' && (
        <>
          {' '}
          <Field label="Title" error={title.trim() === '' ? 'Write a title.' : undefined}>
            <Input value={title} onChange={(event) => onDraft({ title: event.target.value })} />
          </Field>
          <Field label="Description">
            <TextArea
              className={styles.description}
              value={body}
              onChange={(event) => onDraft({ body: event.target.value })}
            />
          </Field>
        </>
      )}
    </>
  );
}
