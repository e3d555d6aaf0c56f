import {
  CircleDollarSign,
  ClipboardList,
  FileDiff,
  FlaskConical,
  Globe,
  KeyRound,
  LogOut,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldQuestion,
} from 'lucide-react';
import { USER } from '../../shared/names';
import { offerVerb, isGrantOffer, type Request, type RequestType } from '../../shared/request';
import { inputText } from '../chat/rows/tool-input';
import { summarize } from '../chat/rows/tool-summary';
import { excerpt } from '../ui/markdown/blocks';

interface Kind {
  icon: LucideIcon;
  noun: string;
  /** The buttons, and what is said once one was pressed. */
  approve: [label: string, done: string];
  reject: [label: string, done: string];
  /** Rejecting asks for words first. */
  feedback?: { label: string; required: boolean };
}

const KINDS: Record<RequestType, Kind> = {
  plan_approval: {
    icon: ClipboardList,
    noun: 'Plan',
    approve: ['Approve', 'approved'],
    reject: ['Ask for changes', 'sent back'],
    feedback: { label: 'What should change?', required: true },
  },
  permission: {
    icon: ShieldQuestion,
    noun: 'Permission',
    approve: ['Allow once', 'allowed'],
    reject: ['Deny', 'denied'],
    feedback: { label: 'Why not, or what to do instead (optional)', required: false },
  },
  question: {
    icon: MessageCircleQuestion,
    noun: 'Question',
    approve: ['Answer', 'answered'],
    reject: ['Decline to answer', 'declined'],
  },
  review: {
    icon: FileDiff,
    noun: 'Review',
    approve: ['Land', 'approved'],
    reject: ['Send back', 'sent back'],
    feedback: { label: 'What should change?', required: true },
  },
  shutdown: {
    icon: LogOut,
    noun: 'Shutdown',
    approve: ['Force stop', 'approved'],
    reject: ['Keep it on the team', 'rejected'],
  },
  broken_check: {
    icon: FlaskConical,
    noun: 'Broken check',
    approve: ['Check again', 'checked again'],
    reject: ['Hand it to the teammate', 'handed to the teammate'],
    feedback: { label: 'What should the teammate do? (optional)', required: false },
  },
  budget: {
    icon: CircleDollarSign,
    noun: 'Budget',
    approve: ['Go on', 'raised'],
    reject: ['End the run', 'refused'],
  },
  account: {
    icon: KeyRound,
    noun: 'Account',
    approve: ['Try again', 'tried again'],
    reject: ['End the run', 'given up on'],
  },
};

/** The sandbox asks once for a domain, and cannot pass a reason on to the command. */
const NETWORK: Kind = {
  icon: Globe,
  noun: 'Network',
  approve: ['Allow for this run', 'allowed'],
  reject: ['Deny', 'denied'],
};

const GRANT_OFFER: Kind = {
  icon: ShieldQuestion,
  noun: 'Sandbox grant',
  approve: ['Allow for this team', 'made'],
  reject: ['Not now', 'declined'],
};

export function kindOf(request: Request): Kind {
  if (isGrantOffer(request)) return GRANT_OFFER;
  const verb = request.type === 'broken_check' && offerVerb(request);
  if (verb) return { ...KINDS.broken_check, approve: [`${verb} and check again`, 'checked again'] };
  const isNetwork = request.type === 'permission' && request.payload.tool === 'network';
  return isNetwork ? NETWORK : KINDS[request.type];
}

/** Such as "approved by you", or "waits for team-lead". */
export function statusWords(request: Request): string {
  const { status, target, answer } = request;
  const who = (name: string): string => (name === USER ? 'you' : name);
  if (status === 'pending') return `waits for ${who(target)}`;
  const [, done] = kindOf(request)[status === 'approved' ? 'approve' : 'reject'];
  const always = answer?.always ? 'always ' : '';
  return answer ? `${always}${done} by ${who(answer.by)}` : done;
}

/** The start of what a request holds, for a list. */
export function requestPreview(request: Request): string {
  switch (request.type) {
    case 'plan_approval':
      return excerpt(request.payload.plan);
    case 'permission':
      if (isGrantOffer(request)) return request.payload.reason;
      return inputText(request.payload.input, 'domain') ?? summarize(request.payload).subject ?? '';
    case 'question':
      return excerpt(request.payload.question);
    case 'review':
      return excerpt(request.payload.note);
    case 'shutdown':
      return request.payload.reason ?? '';
    case 'broken_check':
      return request.payload.command;
    case 'account':
      return request.payload.problem;
    case 'budget':
      return '';
  }
}
