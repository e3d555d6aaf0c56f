import { formatCost } from '../../../shared/format';
import {
  type Answer,
  grantOfferedBy,
  isGrantOffer,
  offerVerb,
  type Request,
  type RequestOf,
} from '../../../shared/request';
import { budgetIn } from '../../../shared/agent/usage';
import { readAnswer, choose } from '../prompt';

/** What approving and rejecting do, for the requests that take a plain yes or no. */
const YES_OR_NO = {
  shutdown: { y: 'force it to stop', n: 'let it go on' },
  broken_check: { y: 'check again', n: 'tell the owner to fix it' },
  account: { y: 'try again', n: 'end the run' },
};

const FOR_REPOSITORY = 'allow for this repository';

async function rejection(question: string, signal: AbortSignal): Promise<Answer> {
  return { approve: false, feedback: (await readAnswer(question, signal)) || undefined };
}

async function answerPermission(
  request: RequestOf<'permission'>,
  signal: AbortSignal,
): Promise<Answer> {
  const { tool, rules, grant } = request.payload;
  if (isGrantOffer(request)) {
    const choice = await choose(
      { y: 'allow for this team', r: FOR_REPOSITORY, n: 'not now' },
      signal,
    );
    return { approve: choice !== 'n', remember: choice === 'r' || undefined };
  }
  const y = tool === 'network' ? 'for the team, until the run ends' : 'once';
  const choice = await choose<string>(
    {
      y,
      ...((rules.length > 0 || grant) && { a: 'always, for this team' }),
      ...(grantOfferedBy(request) && { r: FOR_REPOSITORY }),
      n: 'deny',
    },
    signal,
  );
  if (choice === 'n') return rejection('Why? (optional)', signal);
  return { approve: true, always: choice === 'a', remember: choice === 'r' || undefined };
}

async function answerBrokenCheck(request: Request, signal: AbortSignal): Promise<Answer> {
  const { y, n } = YES_OR_NO.broken_check;
  const verb = offerVerb(request)?.toLowerCase();
  const offers = verb && { a: `${verb} and check again`, r: `${verb} for this repository` };
  const choice = await choose<string>({ ...offers, y, n }, signal);
  return {
    approve: choice !== 'n',
    accept: choice === 'a' || undefined,
    remember: choice === 'r' || undefined,
  };
}

async function answerPlan(signal: AbortSignal): Promise<Answer> {
  const choices = { y: 'approve', d: 'approve, but ask before each change', n: 'reject' };
  const choice = await choose(choices, signal);
  if (choice === 'n') return rejection('What should change?', signal);
  return { approve: true, permissionMode: choice === 'd' ? 'default' : undefined };
}

async function answerQuestion(options: string[], signal: AbortSignal): Promise<Answer> {
  const question = options.length > 0 ? 'A number, or your own answer ›' : 'Your answer ›';
  for (;;) {
    const typed = await readAnswer(question, signal);
    const picked = options.find((_, place) => `${place + 1}` === typed.normalize('NFKC'));
    if (typed !== '') return { approve: true, feedback: picked ?? typed };
  }
}

async function answerBudget(
  { spent, unpricedCalls }: RequestOf<'budget'>['payload'],
  signal: AbortSignal,
): Promise<Answer> {
  if (unpricedCalls) {
    return { approve: (await choose({ y: 'go on', n: 'end the run' }, signal)) === 'y' };
  }
  const choices = { y: 'grant as much again', b: 'set a new budget', n: 'end the run' };
  const choice = await choose(choices, signal);
  if (choice !== 'b') return { approve: choice === 'y' };
  for (;;) {
    const budget = budgetIn(
      await readAnswer(`The new total, above ${formatCost(spent)}, or none ›`, signal),
    );
    if (budget === 'none' || (budget ?? 0) > spent) return { approve: true, budget };
  }
}

/** Rejects if the prompt is withdrawn or cancelled. */
export async function askForAnswer(request: Request, signal: AbortSignal): Promise<Answer> {
  switch (request.type) {
    case 'permission':
      return answerPermission(request, signal);
    case 'broken_check':
      return answerBrokenCheck(request, signal);
    case 'plan_approval':
      return answerPlan(signal);
    case 'question':
      return answerQuestion(request.payload.options ?? [], signal);
    case 'budget':
      return answerBudget(request.payload, signal);
    case 'review':
      return (await choose({ y: 'land it', n: 'send it back' }, signal)) === 'y'
        ? { approve: true }
        : rejection('What should change?', signal);
    default:
      return { approve: (await choose(YES_OR_NO[request.type], signal)) === 'y' };
  }
}
