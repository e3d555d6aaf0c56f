import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { describeIssues, KumikiError } from '../../../shared/errors';
import type { Action, Effect } from '../../permissions/action';
import type { CallContext, TeamTool } from '../engine';

export type ToolContent = NonNullable<Anthropic.ToolResultBlockParam['content']>;

export interface Tool extends Pick<TeamTool, 'readOnly' | 'resumable'> {
  definition: Anthropic.Tool;
  /** What a call would do, for the judge, who asks the user about a tool without this. */
  effectOf?: (input: unknown) => Effect;
  /** Whatever it throws becomes a result with `is_error`. */
  run: (call: CallContext) => Promise<ToolContent>;
  /** Its earlier results have left the model's context. */
  onCompaction?: () => void;
}

export interface MemberTools {
  tools: Tool[];
  /** Ends the member's own MCP servers. */
  close: () => Promise<void>;
}

type ToolSpec<Input extends z.ZodObject> = TeamTool<Input, ToolContent> & Pick<Tool, 'effectOf'>;

/** A tool whose one schema both tells the model what to send and checks what it sent. */
export function defineTool<Input extends z.ZodObject>(spec: ToolSpec<Input>): Tool {
  const { name, description, input, readOnly, resumable, effectOf } = spec;
  const { $schema, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return {
    definition: { name, description, input_schema: { ...schema, type: 'object' } },
    readOnly,
    resumable,
    effectOf,
    async run(call) {
      const parsed = parseToolInput(name, input, call.input);
      const content = await spec.run(parsed, call);
      // Unless it is told, a model that mistypes an edge or a restriction believes that it holds.
      const ignored = Object.keys(call.input as object).filter(
        (key) => !Object.hasOwn(parsed, key),
      );
      if (ignored.length === 0 || typeof content !== 'string') return content;
      const fields = Object.keys(input.shape).join(', ') || 'no input';
      return `${content}\n[Kumiki: this call ignored ${ignored.join(', ')}. ${name} takes ${fields}.]`;
    },
  };
}

export function parseToolInput<Schema extends z.ZodType>(
  tool: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new KumikiError('invalid', `Bad input for ${tool}: ${describeIssues(parsed.error)}`);
}

const judgedFields = z.object({
  command: z.string().optional(),
  file_path: z.string().optional(),
  path: z.string().optional(),
  name: z.string().optional(),
  outside_sandbox: z.string().trim().catch(''),
});

/** A call is judged before its input is checked in full, so an effect follows from these alone. */
export function effectFrom(
  effectOf: (fields: z.infer<typeof judgedFields>) => Effect,
): Tool['effectOf'] {
  return (input) => {
    const { data } = judgedFields.safeParse(input);
    const problem = 'a command, path or name must be a string';
    return data ? effectOf(data) : { kind: 'malformed', problem };
  };
}

export const actionOf = ({ definition, effectOf }: Tool, input: unknown): Action => ({
  tool: definition.name,
  input,
  ...(effectOf?.(input) ?? { kind: 'unknown' }),
});

export const findTool = (tools: Tool[], name: string): Tool | undefined =>
  tools.find(({ definition }) => definition.name === name);

export function requireTool(tools: Tool[], name: string): Tool {
  const tool = findTool(tools, name);
  if (tool) return tool;
  const names = tools.map(({ definition }) => definition.name).join(', ');
  throw new KumikiError('not_found', `You have no tool named ${name}. Your tools are: ${names}.`);
}
