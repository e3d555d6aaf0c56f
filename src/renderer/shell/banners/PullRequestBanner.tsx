import { GitPullRequest } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../../shared/format';
import { describePullRequest, type PullRequest } from '../../../shared/git/pull-request';
import { callApi } from '../../state/bridge';
import { Button } from '../../ui/controls/Button';
import { attempt } from '../../ui/overlays/toast';
import { Banner } from './Banner';

export function PullRequestBanner({ team, pull }: { team: string; pull: PullRequest }): ReactNode {
  const { url, state, news, unavailable } = pull;
  const [busy, setBusy] = useState(false);
  const fixes = news.filter(({ status }) => status === 'handed').length;

  function refresh(): void {
    setBusy(true);
    attempt(callApi('pullRequest.refresh', { team }).finally(() => setBusy(false)));
  }

  return (
    <Banner
      icon={GitPullRequest}
      dismissAs={state === 'open' ? undefined : `${url} ${state}`}
      actions={
        <>
          {state !== 'merged' && (
            <Button size="small" busy={busy} onClick={refresh}>
              Refresh
            </Button>
          )}
          <Button size="small" onClick={() => attempt(callApi('desktop.openLink', { url }))}>
            Open in the browser
          </Button>
        </>
      }
    >
      <strong>Pull request #{url.split('/').at(-1)}</strong> is {describePullRequest(pull)}.{' '}
      {state === 'open' &&
        fixes > 0 &&
        `${plural(fixes, 'fix', 'fixes')} will be pushed on landing. `}
      {unavailable?.reason}
    </Banner>
  );
}
