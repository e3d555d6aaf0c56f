import { z } from 'zod';
import { describeIssues, KumikiError } from '../../shared/errors';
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
    run: async (call) => spec.run(parseInput(name, input, call.input), call),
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
