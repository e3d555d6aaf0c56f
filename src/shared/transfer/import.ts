import { z } from 'zod';
import type { TaskEdit } from '../contract/tasks';
import { describeIssues, KumikiError, messageOf } from '../errors';
import { findCycle, formatCycle } from '../graph';
import { LIMITS } from '../limits';
import { taskDraftSchema } from '../task';
import { tasksInMarkdown, type ImportedTask } from './markdown';

const key = z.union([z.string().trim(), z.number().transform(String)]);
const optional = z
  .string()
  .nullish()
  .transform((text) => text || undefined);

const jsonTaskSchema = z.object({
  id: key.nullish(),
  subject: z.string(),
  description: optional,
  activeForm: optional,
  owner: optional,
  blockedBy: z.array(key).nullish(),
});

/** A list may start with `[` too, as a link does. A comment is no JSON, but only JSON has one. */
const START_OF_JSON = /^\s*(\{|\/[/*]|\[\s*([{"\d]|\]\s*$|$))/;

/** Reading more would hold up the main process for seconds. */
const MOST_LINES = 300_000;

const refusal = (problem: string): KumikiError =>
  new KumikiError('invalid', `Nothing was imported: ${problem.replace(/\.$/, '')}.`);

function refuseTooMany(count: number): void {
  if (count > LIMITS.tasksPerTeam) {
    throw refusal(`a team holds at most ${LIMITS.tasksPerTeam} tasks`);
  }
}

/** The text of a file to import. */
export function decodeImport(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refusal('the file is not UTF-8 text. Save it as UTF-8');
  }
}

function tasksInJson(text: string): ImportedTask[] {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refusal(`it is not valid JSON (${messageOf(error).replace(/\s+/g, ' ')})`);
  }
  const list: unknown = Array.isArray(value) ? value : (value as { tasks?: unknown }).tasks;
  if (!Array.isArray(list)) {
    throw refusal('the JSON must be a list of tasks, or hold one in "tasks"');
  }
  refuseTooMany(list.length);
  return list.map((item, index) => {
    const place = `item ${index + 1}`;
    const parsed = jsonTaskSchema.safeParse(item);
    if (!parsed.success) throw refusal(`in ${place}, ${describeIssues(parsed.error)}`);
    const { id, blockedBy, ...fields } = parsed.data;
    return { ...fields, place, key: id ?? place, after: blockedBy ?? [] };
  });
}

/** Without what copying adds: a BOM, a terminal's colours, NULs, a chat's fence around it all. */
function asTyped(source: string): string {
  const text = source.replace(/^\uFEFF|\p{Cc}\[[\d;]*m|\0/gu, '');
  const [, inside] = /^```\w*\r?\n(.*)\n```$/s.exec(text.trim()) ?? [];
  return inside === undefined || inside.includes('\n```') ? text : inside;
}

function tasksIn(source: string): ImportedTask[] {
  const limit = LIMITS.importBytes;
  if (source.length > limit || new TextEncoder().encode(source).length > limit) {
    throw refusal(`an import holds at most ${limit / 1e6} MB`);
  }
  const text = asTyped(source);
  if (START_OF_JSON.test(text)) return tasksInJson(text.trim());
  const lines = text.split(/\r\n?|\n/, MOST_LINES + 1);
  if (lines.length > MOST_LINES) throw refusal(`a list holds at most ${MOST_LINES} lines`);
  const tasks = tasksInMarkdown(lines);
  refuseTooMany(tasks.length);
  return tasks;
}

/** The store would refuse these too, but by ids that the tasks have not got yet. */
function checkEdges(tasks: ImportedTask[]): void {
  const keys = new Set<string>();
  for (const { key } of tasks) {
    if (keys.has(key)) throw refusal(`two tasks have the id ${key}`);
    keys.add(key);
  }
  for (const { key, after } of tasks) {
    const missing = after.find((other) => !keys.has(other));
    if (missing !== undefined) {
      throw refusal(`task ${key} waits for ${missing}, which is not in the import`);
    }
  }
  const cycle = findCycle(new Map(tasks.map(({ key, after }) => [key, { blockedBy: after }])));
  if (cycle) {
    const message = `Nothing was imported: its tasks make a cycle: ${formatCycle(cycle)}.`;
    throw new KumikiError('cycle', message);
  }
}

const refOf = (key: string): string => `#${key}`;

/** The edits that add the tasks of an export or of a Markdown list. */
export function editsToImport(source: string): TaskEdit[] {
  const tasks = tasksIn(source);
  if (tasks.length === 0) {
    throw refusal(
      'it holds no task to do. Give plain JSON, or a list with lines such as "- Write the parser"',
    );
  }
  checkEdges(tasks);
  return tasks.map(({ key, after, place, ...fields }) => {
    const draft = taskDraftSchema.safeParse(fields);
    if (!draft.success) throw refusal(`in ${place}, ${describeIssues(draft.error)}`);
    return { ...draft.data, op: 'create', ref: refOf(key), blockedBy: after.map(refOf) };
  });
}
