import { z } from 'zod';

export interface Command<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
> {
  input: Input;
  output: Output;
  /** It only reads, so a teammate's shell may call it. Any other acts with the user's authority. */
  reads?: true;
}

export function command<Shape extends z.ZodRawShape, Output extends z.ZodType>(
  input: Shape,
  output: Output,
): Command<z.ZodObject<Shape>, Output> {
  return { input: z.object(input), output };
}

/** A command that only reads. */
export const query: typeof command = (input, output) => ({
  ...command(input, output),
  reads: true,
});

/** A team's id. A bare name also finds a Claude Code team, if no Kumiki team has it. */
export const team = z.string().min(1);
export const nothing = z.void();
