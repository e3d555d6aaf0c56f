import type { Mail } from './messages/mail';
import { LEAD, USER } from './names';
import type { Request } from './request';

interface Waiting {
  draft?: boolean;
  queuedMail: Pick<Mail, 'from' | 'to'>[];
  requests: Pick<Request, 'applied' | 'status' | 'sender'>[];
}

/** The user has sent a message, a request or an answer that only a run can act on. */
export function userAwaitsRun({ draft, queuedMail, requests }: Waiting): boolean {
  return (
    queuedMail.some(({ from, to }) => from === USER && (!draft || to === LEAD)) ||
    requests.some(
      ({ applied, status, sender }) => !applied && (status !== 'pending' || sender === USER),
    )
  );
}
