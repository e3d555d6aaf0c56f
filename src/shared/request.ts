import { z } from 'zod';
import { formatCost } from './format';
import { SYSTEM, USER } from './names';
import { LIMITS } from './limits';
import { modeSchema } from './team';

const lineCommentSchema = z.object({
  path: z.string(),
  line: z.number().int(),
  side: z.enum(['old', 'new']),
  text: z.string(),
});
export type LineComment = z.infer<typeof lineCommentSchema>;

export const answerSchema = z.object({
  approve: z.boolean(),
  /** A reason, or the answer to a question. */
  feedback: z.string().max(LIMITS.message).optional(),
  /** With a plan: the mode to carry it out in. */
  permissionMode: modeSchema.exclude(['plan']).optional(),
  /** With a permission: also grant the request's `rules` to the team. */
  always: z.boolean().optional(),
  /** With a review. */
  comments: z.array(lineCommentSchema).optional(),
  /** With a budget: the new one. By default the old one is granted again. */
  budget: z.number().positive().optional(),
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
    /** A tool's name, or `network` for a domain that a sandboxed command wants. */
    tool: z.string(),
    input: z.unknown(),
    /** Why it asks. */
    reason: z.string(),
    /** What "always" would grant. Empty where no rule can. */
    rules: z.array(z.string()),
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
  }),
  /** The check fails without the task too. Approving checks again; rejecting tells the owner. */
  kind('broken_check', { command: z.string(), output: z.string() }),
  /** Approving goes on; rejecting ends the run. */
  kind('budget', { spent: z.number(), budget: z.number() }),
  /** A bad key or no credit. Approving tries again; rejecting ends the run. */
  kind('account', { problem: z.string() }),
]);
export type Request = z.infer<typeof requestSchema>;
export type RequestType = Request['type'];
export type RequestOf<Type extends RequestType> = Extract<Request, { type: Type }>;

const domainSchema = z.object({ domain: z.string() });

/** What a request asks, in one line. */
export function requestTitle(request: Request): string {
  switch (request.type) {
    case 'shutdown':
      return `${request.sender === USER ? 'You ask' : `${request.sender} asks`} ${request.payload.name} to shut down`;
    case 'plan_approval':
      return `${request.sender} has a plan for approval`;
    case 'permission': {
      const domain =
        request.sender === SYSTEM && domainSchema.safeParse(request.payload.input).data?.domain;
      return domain
        ? `A command asks to reach ${domain}`
        : `${request.sender} asks to use ${request.payload.tool}`;
    }
    case 'question':
      return `${request.sender} has a question`;
    case 'review':
      return `"${request.payload.subject}" is ready for review`;
    case 'broken_check':
      return 'The check fails without any task’s changes';
    case 'budget':
      return `The budget of ${formatCost(request.payload.budget)} is spent`;
    case 'account':
      return 'The API refuses this account';
  }
}
