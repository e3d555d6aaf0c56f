import { Maximize2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCost } from '../../shared/format';
import {
  blockedCommandSchema,
  grantTakenBy,
  isGrantOffer,
  type Request,
  type RequestOf,
  WHAT_COPYING_DOES,
} from '../../shared/request';
import { WHY_UNPRICED } from '../../shared/agent/usage';
import { CallInput } from '../chat/rows/CallInput';
import { diffOf } from '../chat/rows/tool-diff';
import { useApp } from '../state/app';
import { Button } from '../ui/controls/Button';
import { Code } from '../ui/code/Code';
import { CodeTokens } from '../ui/code/CodeTokens';
import { Dialog } from '../ui/overlays/Dialog';
import { showDialog } from '../ui/overlays/dialogs';
import { DiffView } from '../ui/diff/DiffView';
import { Loading } from '../ui/EmptyState';
import { Markdown } from '../ui/markdown/Markdown';
import { Notice } from '../ui/Notice';
import { useLoad } from '../ui/hooks/useLoad';
import styles from './Card.module.css';
import { GrantOffer } from './GrantOffer';
import { useComments } from './useComments';

function Literal({ text }: { text: string }): ReactNode {
  return (
    <code className={styles.literal}>
      <CodeTokens tokens={[{ text }]} />
    </code>
  );
}

/** An answered card shows a grant only if it was made. */
const showsGrant = (request: Request): boolean =>
  request.status === 'pending' || grantTakenBy(request) !== undefined;

function BlockedCommand({ request }: { request: RequestOf<'permission'> }): ReactNode {
  const { input, reason, grant } = request.payload;
  return (
    <>
      <Code text={blockedCommandSchema.safeParse(input).data?.command ?? ''} language="bash" />
      <p>{reason}</p>
      {grant && showsGrant(request) && <GrantOffer lead="Allowing" grant={grant} />}
    </>
  );
}

function OutsideCommand({ request }: { request: RequestOf<'permission'> }): ReactNode {
  const { tool, input, reason, outside, grant } = request.payload;
  const { outside_sandbox, ...rest } = input as Record<string, unknown>;
  return (
    <>
      <CallInput tool={tool} input={rest} />
      <p>
        Its reason: <q>{outside}</q>
      </p>
      <Notice tone="accent">{reason}</Notice>
      {grant && showsGrant(request) && <GrantOffer lead="“Always allow”" grant={grant} />}
    </>
  );
}

function BrokenCheck({ request }: { request: RequestOf<'broken_check'> }): ReactNode {
  const { command, output, blocked, copy } = request.payload;
  return (
    <>
      {blocked && <Notice tone="accent">{blocked.why}</Notice>}
      {copy && (
        <Notice tone="accent">
          Your checkout has {copy.join(', ')}, which git ignores. {WHAT_COPYING_DOES}
        </Notice>
      )}
      {!blocked && !copy && (
        <p>
          No task can land until it passes. Fix what it needs and check again, or change the check.
        </p>
      )}
      <Code text={command} language="bash" />
      <Code text={output} output />
      {blocked?.grant && showsGrant(request) && (
        <GrantOffer lead="Allowing" grant={blocked.grant} />
      )}
    </>
  );
}

function Permission({ request }: { request: RequestOf<'permission'> }): ReactNode {
  const { tool, input, reason, rules } = request.payload;
  const diff = diffOf(tool, input);
  const asker = tool === 'network' && blockedCommandSchema.safeParse(input).data;
  const { status, answer } = request;
  return (
    <>
      {diff && (
        <p>
          {diff.change === 'added' ? 'Write all of' : 'Edit'} <Literal text={diff.path} />
        </p>
      )}
      {tool !== 'network' && <CallInput tool={tool} input={input} />}
      {asker && <Code text={asker.command} language="bash" />}
      <p className={tool === 'network' ? undefined : 'small'}>{reason}</p>
      {rules.length > 0 && (status === 'pending' || answer?.always) && (
        <p className="small">
          “Always allow” grants the whole team{' '}
          {rules.map((rule) => (
            <Literal key={rule} text={rule} />
          ))}
        </p>
      )}
    </>
  );
}

interface ReviewProps {
  team: string;
  request: RequestOf<'review'>;
}

function ReviewDiff({ team, request }: ReviewProps): ReactNode {
  const { base: from, commit: to, findings = [] } = request.payload;
  const repo = useApp(({ teams }) => teams.find(({ id }) => id === team)?.repo);
  const diff = useLoad('repo.diff', repo === undefined ? undefined : { repo, from, to });
  const [comments, setComments] = useComments(request.id);

  if (diff.error !== undefined) {
    const retry = (
      <Button size="small" onClick={diff.reload}>
        Try again
      </Button>
    );
    return (
      <Notice tone="danger" actions={retry}>
        {diff.error}
      </Notice>
    );
  }
  if (!diff.data) return <Loading>Reading the diff…</Loading>;
  return request.status === 'pending' ? (
    <DiffView
      files={diff.data}
      comments={[...findings, ...comments]}
      onCommentsChange={(all) => setComments(all.filter(({ by }) => by === undefined))}
    />
  ) : (
    <DiffView files={diff.data} comments={[...findings, ...(request.answer?.comments ?? [])]} />
  );
}

function Review({ team, request }: ReviewProps): ReactNode {
  const { subject, note, reasons = [], failure } = request.payload;
  const enlarge = (): void =>
    showDialog((close) => (
      <Dialog size="full" title={subject} onClose={close}>
        <ReviewDiff team={team} request={request} />
      </Dialog>
    ));
  return (
    <>
      {reasons.map((reason) => (
        <Notice key={reason} tone="accent">
          {reason}
        </Notice>
      ))}
      {failure && <Code text={`$ ${failure.command}\n${failure.output}`} output />}
      {note && <Markdown text={note} />}
      <ReviewDiff team={team} request={request} />
      <div className={styles.split}>
        <p className="small">
          {request.status === 'pending' && 'Choose a line’s number to comment on it.'}
        </p>
        <Button size="small" variant="ghost" icon={Maximize2} onClick={enlarge}>
          Enlarge
        </Button>
      </div>
    </>
  );
}

/** All that the user must know to answer. */
export function RequestBody({ team, request }: { team: string; request: Request }): ReactNode {
  switch (request.type) {
    case 'plan_approval':
      return <Markdown text={request.payload.plan} />;
    case 'question':
      return <Markdown text={request.payload.question} />;
    case 'permission':
      if (isGrantOffer(request)) return <BlockedCommand request={request} />;
      if (request.payload.outside) return <OutsideCommand request={request} />;
      return <Permission request={request} />;
    case 'review':
      return <Review team={team} request={request} />;
    case 'shutdown':
      return (
        <>
          {request.payload.reason && <Markdown text={request.payload.reason} />}
          <p className="small">
            Its work is kept, and a task that it has not finished goes back to pending.
          </p>
        </>
      );
    case 'broken_check':
      return <BrokenCheck request={request} />;
    case 'budget': {
      const { spent, budget, unpricedCalls } = request.payload;
      if (unpricedCalls) return <p>{WHY_UNPRICED}</p>;
      return (
        <p>
          The team has spent {formatCost(spent)} of {formatCost(budget)}, and makes no model call
          until you answer.
        </p>
      );
    }
    case 'account':
      return <p>{request.payload.problem}</p>;
  }
}
