import { useEffect, useState } from 'react';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { messageOf } from '../../../shared/errors';
import { isFetchedBranch } from '../../../shared/names';
import type { SomeGrants } from '../../../shared/project/sandbox';
import { callOn } from '../../state/bridge';
import { useHost } from '../../state/hosts';
import { jobRunner } from '../jobs';

interface Progress {
  /** `broken`: it could not be run, and `output` says why. `offered`: it waits to be asked for. */
  state: 'none' | 'offered' | 'running' | 'passed' | 'failed' | 'setup-failed' | 'broken';
  output: string;
  /** What would let it through, if the sandbox is why it failed. */
  grant?: SomeGrants;
}

export interface MergeCheckState extends Progress {
  runAgain: () => void;
  /** Keeps `grant` for the repository, and runs it again. */
  allow: () => Promise<void>;
}

/** Runs the check on the merged tree, anew when that changes. Leaving stops it. */
export function useCheck(repo: string, preview?: MergePreview): MergeCheckState {
  const host = useHost();
  const [round, setRound] = useState(0);
  const [progress, setProgress] = useState<Progress & { key: string }>();
  const { branch, into, tree, check } = preview ?? {};
  const isDue = check !== undefined && preview?.conflicts.length === 0 && !preview.upToDate;
  // Looking at a host's work must not run it on this computer.
  const isOffered = isDue && round === 0 && isFetchedBranch(preview.branch);
  const key = isDue && !isOffered ? JSON.stringify([into, tree, check, round]) : undefined;

  useEffect(() => {
    if (key === undefined || branch === undefined) return;
    let isWanted = true;
    const report = (state: Progress['state'], output = '', grant?: SomeGrants): void => {
      if (isWanted) setProgress({ key, state, output, grant });
    };
    const { run, stop } = jobRunner(host, 'merge.stop', (output) => report('running', output));
    run((job) => callOn(host, 'merge.check', { repo, branch, into, byHand: true, job })).then(
      (result) => {
        const failed = result?.step ? 'setup-failed' : 'failed';
        if (result) {
          report(
            result.passed ? 'passed' : failed,
            result.output.trimStart(),
            result.blocked?.grant,
          );
        } else report('none');
      },
      (error: unknown) => report('broken', messageOf(error)),
    );
    return () => {
      isWanted = false;
      stop();
    };
  }, [host, repo, branch, into, key]);

  const runAgain = (): void => setRound(round + 1);
  const allow = (): Promise<void> =>
    callOn(host, 'repo.remember', { repo, grants: progress?.grant }).then(runAgain);
  if (progress && progress.key === key) return { ...progress, runAgain, allow };
  const waiting = isOffered ? 'offered' : 'running';
  return { state: isDue ? waiting : 'none', output: '', runAgain, allow };
}
