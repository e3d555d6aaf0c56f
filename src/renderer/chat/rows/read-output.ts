export interface ReadOutput {
  /** The file's own text, fit to highlight and to copy. */
  code: string;
  /** Its first and last line. */
  range?: [number, number];
  /** What the model was told beside it. */
  notes: string;
}

/** Takes the numbers off what `read` returned. Output without any is all code. */
export function readOutputOf(output: string): ReadOutput {
  const lines = output.split('\n');
  const first = Number(/^(\d+)\t/.exec(output)?.[1]);
  if (!first) return { code: output, notes: '' };
  const end = lines.findIndex((line, at) => !line.startsWith(`${first + at}\t`));
  const numbered = lines.splice(0, end < 0 ? lines.length : end);
  return {
    code: numbered.map((line) => line.slice(line.indexOf('\t') + 1)).join('\n'),
    range: [first, first + numbered.length - 1],
    notes: lines.join('\n').trim(),
  };
}
