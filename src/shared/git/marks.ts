import { z } from 'zod';
import { listSome } from '../format';

const kindSchema = z.enum([
  'check-changed',
  'test-deleted',
  'test-skipped',
  'test-edited',
  'leftover',
]);
export type MarkKind = z.infer<typeof kindSchema>;

/** A file in a task's work that whoever accepts the work should know of. */
export const markSchema = z.object({ kind: kindSchema, path: z.string() });
export type Mark = z.infer<typeof markSchema>;

const LABELS: Record<MarkKind, string> = {
  'check-changed': 'Check changed',
  'test-deleted': 'Tests deleted',
  'test-skipped': 'Tests skipped',
  'test-edited': 'Tests edited',
  leftover: 'Added on purpose, though rarely committed',
};
const MOST_NAMED = 20;

export interface MarkGroup {
  kind: MarkKind;
  label: string;
  paths: string[];
}

/** The gravest first. */
export function groupMarks(marks: Mark[] = []): MarkGroup[] {
  return kindSchema.options.flatMap((kind) => {
    const paths = [...new Set(marks.filter((mark) => mark.kind === kind).map(({ path }) => path))];
    return paths.length > 0 ? [{ kind, label: LABELS[kind], paths }] : [];
  });
}

/** A line for each kind, such as "Tests edited: test/a.js, test/b.js". */
export function markLines(marks?: Mark[]): string[] {
  return groupMarks(marks).map(({ label, paths }) => `${label}: ${listSome(paths, MOST_NAMED)}`);
}
