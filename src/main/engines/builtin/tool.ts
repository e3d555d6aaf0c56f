import { z } from 'zod';
import { describeIssues, KumikiError } from '../../../shared/errors';
import type { CallContext, Tool, ToolContent } from './types';

interface ToolSpec<Input extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  readOnly: boolean;
  resumable?: boolean;
  run: (input: z.output<Input>, call: CallContext) => Promise<ToolContent> | ToolContent;
}

/** A tool whose one schema both tells the model what to send and checks what it sent. */
export function defineTool<Input extends z.ZodObject>(spec: ToolSpec<Input>): Tool {
  const { name, description, input, readOnly, resumable } = spec;
  const { $schema, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return {
    definition: { name, description, input_schema: { ...schema, type: 'object' } },
    readOnly,
    resumable,
    async run(call) {
      const parsed = parseInput(name, input, call.input);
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

export function parseInput<Schema extends z.ZodType>(
  tool: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new KumikiError('invalid', `Bad input for ${tool}: ${describeIssues(parsed.error)}`);
}

export const findTool = (tools: Tool[], name: string): Tool | undefined =>
  tools.find(({ definition }) => definition.name === name);

export function requireTool(tools: Tool[], name: string): Tool {
  const tool = findTool(tools, name);
  if (tool) return tool;
  const names = tools.map(({ definition }) => definition.name).join(', ');
  throw new KumikiError('not_found', `You have no tool named ${name}. Your tools are: ${names}.`);
}
