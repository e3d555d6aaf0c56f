import { z } from 'zod';
import { describeIssues } from '../../shared/errors';
import { parseRule } from './rules/rules';

export const HOOK_EVENTS = ['TeammateIdle', 'TaskCompleted', 'PreToolUse', 'PostToolUse'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

const common = {
  timeout: z.number().positive().optional(),
  /** A rule, such as `Bash(git *)`, that the call must match. */
  if: z
    .string()
    .refine((text) => parseRule(text) !== undefined, 'it is not a rule like Tool(specifier)')
    .optional(),
  onFailure: z.enum(['continue', 'block']).optional(),
};

const handlerSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('command'),
    command: z.string().min(1),
    /** With these, `command` is a program, and no shell reads either. */
    args: z.array(z.string()).optional(),
    async: z.boolean().optional(),
    shell: z.literal('bash').optional(),
    ...common,
  }),
  z.object({
    type: z.enum(['prompt', 'agent']),
    prompt: z.string().min(1),
    model: z.string().optional(),
    ...common,
  }),
]);

export type Hook = z.infer<typeof handlerSchema> & {
  /** The tools that it is for. Absent: all. */
  matcher?: string;
  /** How far above the team's folder the settings that have it are. */
  levelsUp?: number;
};
export type Hooks = Record<HookEvent, Hook[]>;

export const byEvent = (hooksOf: (event: HookEvent) => Hook[]): Hooks =>
  Object.fromEntries(HOOK_EVENTS.map((event) => [event, hooksOf(event)])) as Hooks;

export const isToolEvent = (event: HookEvent): boolean => event.endsWith('ToolUse');

/** Plain names, such as `Edit|Write`, match whole. Anything else is a regular expression. */
export function matchesTool(matcher: string, tool: string): boolean {
  if (!/^[\w\s,|-]*$/.test(matcher)) return new RegExp(matcher).test(tool);
  return matcher.split(/[,|]/).some((name) => name.trim() === tool);
}

const matcherSchema = z
  .string()
  .nullish()
  .transform((text) => (['', '*'].includes(text?.trim() ?? '') ? undefined : (text ?? undefined)))
  .refine((text) => {
    try {
      return text === undefined || new RegExp(text) instanceof RegExp;
    } catch {
      return false;
    }
  }, 'its matcher is not a regular expression');

const withMatcher = (event: HookEvent, hook: Hook, matcher: string | undefined): Hook =>
  matcher !== undefined && isToolEvent(event) ? { ...hook, matcher } : hook;

/** In `.kumiki.json`, where any fault is an error. */
export const strictHooksSchema = z
  .partialRecord(
    z.enum(HOOK_EVENTS),
    z.array(z.object({ matcher: matcherSchema, hooks: z.array(handlerSchema) })),
  )
  .default({})
  .transform((groups) =>
    byEvent((event) =>
      (groups[event] ?? []).flatMap(({ matcher, hooks }) =>
        hooks.map((hook) => withMatcher(event, hook, matcher)),
      ),
    ),
  );

const otherTypeSchema = z.object({ type: z.enum(['http', 'mcp_tool']) });
const groupSchema = z.object({ matcher: z.unknown().optional(), hooks: z.array(z.unknown()) });

/** From a file of Claude Code's. `ignore` is told of each hook that will not run. */
export function usableHooks(
  events: Record<string, unknown>,
  ignore: (what: string) => void,
): Hooks {
  const hooks = byEvent(() => []);
  for (const [name, groups] of Object.entries(events)) {
    const event = HOOK_EVENTS.find((known) => known === name);
    for (const entry of [groups ?? []].flat()) {
      const { data: group } = groupSchema.safeParse(entry);
      if (!event) {
        if (group?.hooks.length) ignore(`the ${name} hooks`);
        continue;
      }
      if (!group) ignore(`a ${event} entry with no list of "hooks"`);
      for (const handler of group?.hooks ?? []) {
        const hook = handlerSchema.safeParse(handler);
        const matcher = matcherSchema.safeParse(isToolEvent(event) ? group?.matcher : undefined);
        const error = hook.error ?? matcher.error;
        const type = otherTypeSchema.safeParse(handler).data?.type;
        if (type) ignore(`a ${event} hook (of type "${type}")`);
        else if (error) ignore(`a ${event} hook (${describeIssues(error)})`);
        else if (hook.data) hooks[event].push(withMatcher(event, hook.data, matcher.data));
      }
    }
  }
  return hooks;
}

/** Trust is given to this text, so it tells all that decides what runs, and when. */
export function describeHook(event: HookEvent, hook: Hook): string {
  const scope = [
    event,
    ...(hook.matcher === undefined ? [] : [`for ${JSON.stringify(hook.matcher)}`]),
    ...(hook.if === undefined || !isToolEvent(event) ? [] : [`if ${JSON.stringify(hook.if)}`]),
  ].join(' ');
  if (hook.type !== 'command') {
    return `${scope} (${[hook.type, hook.model ?? []].flat().join(', ')}): ${hook.prompt}`;
  }
  if (!hook.args) return `${scope}: ${hook.command}`;
  return `${scope} (no shell): ${JSON.stringify([hook.command, ...hook.args])}`;
}
