import { z } from 'zod';
import { formatCost } from './format';
import { lineCommentSchema } from './git/comments';
import { SYSTEM, USER } from './names';
import { LIMITS } from './limits';
import { blockedSchema, type SomeGrants, someGrantsSchema } from './project/sandbox';
import { modeSchema } from './team';
import { budgetSchema } from './agent/usage';

export const answerSchema = z.object({
  approve: z.boolean(),
  /** A reason, or the answer to a question. */
  feedback: z.string().max(LIMITS.message).optional(),
  /** With a plan: the mode to carry it out in. */
  permissionMode: modeSchema.exclude(['plan']).optional(),
  /** With a permission: also grant the request's `rules` to the team. */
  always: z.boolean().optional(),
  /** Take what the request offers, for this team. */
  accept: z.boolean().optional(),
  /** The same, and keep its grant for the repository's later teams. */
  remember: z.boolean().optional(),
  /** With a review. */
  comments: z.array(lineCommentSchema).optional(),
  /** With a budget: the new one. By default the old one is granted again. */
  budget: budgetSchema.optional(),
});
export type Answer = z.infer<typeof answerSchema>;

const envelope = z.object({
  id: z.string(),
  sender: z.string(),
  /** Who must answer now. The user may answer any request. */
  target: z.string(),
  createdAt: z.number(),
  status: z.enum(['pending', 'approved', 'rejected']),
  /** The task that waits for the answer. */
  taskId: z.string().optional(),
  /** Set once it has gone to the user in place of its first target. */
  escalation: z.object({ from: z.string(), reason: z.string(), at: z.number() }).optional(),
  answer: answerSchema
    .extend({ by: z.string(), at: z.number(), key: z.string().optional() })
    .optional(),
  /** The answer has taken effect. */
  applied: z.boolean().optional(),
});

type Kind<Type extends string, Shape extends z.ZodRawShape> = z.ZodObject<
  typeof envelope.shape & { type: z.ZodLiteral<Type>; payload: z.ZodObject<Shape> }
>;
const kind = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  payload: Shape,
): Kind<Type, Shape> => envelope.extend({ type: z.literal(type), payload: z.object(payload) });

export const requestSchema = z.discriminatedUnion('type', [
  /** Approving for the teammate forces it to stop. */
  kind('shutdown', { name: z.string(), reason: z.string().optional() }),
  kind('plan_approval', { plan: z.string() }),
  kind('permission', {
    /** A tool's name, `network` for a domain that a sandboxed command wants, or `sandbox` for what it was kept from. */
    tool: z.string(),
    input: z.unknown(),
    /** Why it asks. */
    reason: z.string(),
    /** What "always" would grant. Empty where no rule can. */
    rules: z.array(z.string()),
    /** The agent's reason, if the command is to run outside the sandbox. */
    outside: z.string().optional(),
    grant: someGrantsSchema.optional(),
  }),
  kind('question', { question: z.string(), options: z.array(z.string()).optional() }),
  /** Approving lands `commit`; its diff is against `base`. */
  kind('review', {
    subject: z.string(),
    note: z.string(),
    base: z.string(),
    commit: z.string(),
    /** Why it cannot land without the user, a sentence each. */
    reasons: z.array(z.string()).optional(),
    /** What the reviewer found in this work. */
    findings: z.array(lineCommentSchema).optional(),
    /** The failure of the check as it stood before the task. */
    failure: z.object({ command: z.string(), output: z.string() }).optional(),
  }),
  /** The check fails without the task too. Approving checks again; rejecting tells the owner. */
  kind('broken_check', {
    command: z.string(),
    output: z.string(),
    blocked: blockedSchema.optional(),
    /** Set if `command` is the setup that comes before the check. */
    step: z.literal('setup').optional(),
    /** Ignored files of the checkout that it seems to lack. Accepting copies them in. */
    copy: z.array(z.string()).optional(),
    /** It passes without the task, and is brought up only for what it offers. */
    onlyWithTask: z.boolean().optional(),
  }),
  /** Approving goes on; rejecting ends the run. */
  kind('budget', {
    spent: z.number(),
    budget: z.number(),
    /** Set where it asks because of this many calls whose cost is unknown. */
    unpricedCalls: z.number().optional(),
  }),
  /** A bad key or no credit. Approving tries again; rejecting ends the run. */
  kind('account', { problem: z.string() }),
]);
export type Request = z.infer<typeof requestSchema>;
export type RequestType = Request['type'];
export type RequestOf<Type extends RequestType> = Extract<Request, { type: Type }>;

const domainSchema = z.object({ domain: z.string(), member: z.string().optional() });

/** Kumiki's own offer of what the sandbox kept from a command. Nobody waits for its answer. */
export const isGrantOffer = (request: Request): boolean =>
  request.type === 'permission' && request.sender === SYSTEM && request.payload.tool === 'sandbox';

/** Whose command that was. */
export const blockedCommandSchema = z.object({ member: z.string(), command: z.string() });

/** The grant that the user can make with the answer. */
export function grantOfferedBy(request: Request): SomeGrants | undefined {
  if (request.type === 'broken_check') return request.payload.blocked?.grant;
  if (request.type !== 'permission') return undefined;
  const { tool, rules, grant } = request.payload;
  if (tool !== 'network') return grant;
  return { domains: rules.flatMap((rule) => /^WebFetch\(domain:(.+)\)$/.exec(rule)?.[1] ?? []) };
}

export function copiesOfferedBy(request: Request): string[] | undefined {
  return request.type === 'broken_check' ? request.payload.copy : undefined;
}

export const WHAT_COPYING_DOES =
  'A copy goes to the check and to the teammates, who can read it. It never lands.';

/** What taking the request's offer is called. */
export function offerVerb(request: Request): 'Allow' | 'Copy' | 'Allow, copy' | undefined {
  if (!copiesOfferedBy(request)) return grantOfferedBy(request) && 'Allow';
  return grantOfferedBy(request) ? 'Allow, copy' : 'Copy';
}

export function grantTakenBy(request: Request): SomeGrants | undefined {
  const { status, answer } = request;
  if (status !== 'approved' || answer?.by !== USER) return undefined;
  // Where there is no rule to add, "always" can only mean the grant.
  const always = answer.always && request.type === 'permission' && request.payload.grant;
  const isTaken = answer.accept || answer.remember || always || isGrantOffer(request);
  return isTaken ? grantOfferedBy(request) : undefined;
}

export function overrunTitle({ budget, unpricedCalls }: RequestOf<'budget'>['payload']): string {
  return unpricedCalls
    ? `The team has made ${unpricedCalls.toLocaleString('en-US')} model calls of unknown cost`
    : `The budget of ${formatCost(budget)} is spent`;
}

/** What a request asks, in one line. */
export function requestTitle(request: Request): string {
  switch (request.type) {
    case 'shutdown':
      return `${request.sender === USER ? 'You ask' : `${request.sender} asks`} ${request.payload.name} to shut down`;
    case 'plan_approval':
      return `${request.sender} has a plan for approval`;
    case 'permission': {
      if (isGrantOffer(request)) {
        const member = blockedCommandSchema.safeParse(request.payload.input).data?.member;
        return `The sandbox stopped a command${member ? ` of ${member}’s` : ''}`;
      }
      if (request.payload.outside) {
        return `${request.sender} asks to run a command outside the sandbox`;
      }
      const wanted =
        request.sender === SYSTEM && domainSchema.safeParse(request.payload.input).data;
      if (!wanted) return `${request.sender} asks to use ${request.payload.tool}`;
      const asker = /^check-\d+$/.test(wanted.member ?? '')
        ? 'Setup or the check'
        : `A command${wanted.member ? ` for ${wanted.member}` : ''}`;
      return `${asker} asks to reach ${wanted.domain}`;
    }
    case 'question':
      return `${request.sender} has a question`;
    case 'review':
      return `"${request.payload.subject}" is ready for review`;
    case 'broken_check': {
      const { step, onlyWithTask, copy } = request.payload;
      const what = step ? 'Setup' : 'The check';
      if (!onlyWithTask) return `${what} fails without any task’s changes`;
      return copy ? `${what} lacks a file that your checkout has` : `${what} fails in the sandbox`;
    }
    case 'budget':
      return overrunTitle(request.payload);
    case 'account':
      return 'The API refuses this account';
  }
}
