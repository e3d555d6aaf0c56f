import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import type { News } from '../../shared/git/pull-request';
import { callApi } from '../state/bridge';
import { Code } from '../ui/code/Code';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { Card } from './Card';
import styles from './Card.module.css';
import { Choice } from './Choice';
import { useAnswering } from './useAnswering';

interface Props {
  team: string;
  news: News;
  meta: ReactNode;
  onAnswer: () => void;
}

export function PullRequestCard({ team, news, meta, onAnswer }: Props): ReactNode {
  const { id, kind, title, text, url } = news;
  const answering = useAnswering();
  const answer = (name: 'pullRequest.fix' | 'pullRequest.dismiss' | 'pullRequest.refresh'): void =>
    answering.run(() => {
      onAnswer();
      return callApi(name, { team, id });
    });
  const isProblem = kind === 'problem';
  const tone = isProblem || kind === 'check' ? 'danger' : 'accent';
  return (
    <Card icon={GitPullRequest} title={title} tone={tone} meta={meta}>
      {kind === 'check' && text !== '' && <Code text={text} output />}
      {/* Not as Markdown, which could hide from the user some of what the team would read. */}
      {kind === 'comment' && <Code text={text} scrolls />}
      {(isProblem || kind === 'commits') && <p>{text}</p>}
      {answering.problem && <Notice tone="danger">{answering.problem}</Notice>}
      <div className={styles.choices}>
        <Choice
          variant="accent"
          keys={isProblem ? 'R' : 'H'}
          answering={answering}
          onClick={() => answer(isProblem ? 'pullRequest.refresh' : 'pullRequest.fix')}
        >
          {isProblem ? 'Try again' : 'Hand to the team'}
        </Choice>
        <Choice keys="O" onClick={() => attempt(callApi('desktop.openLink', { url }))}>
          Open in the browser
        </Choice>
        <Choice keys="D" answering={answering} onClick={() => answer('pullRequest.dismiss')}>
          Dismiss
        </Choice>
      </div>
    </Card>
  );
}
