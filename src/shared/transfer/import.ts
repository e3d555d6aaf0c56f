import type { ImportPreview, TaskEdit } from '../contract/tasks';
import { describeIssues, KumikiError } from '../errors';
import { byId, findCycle, formatCycle } from '../graph';
import { LIMITS } from '../limits';
import { taskDraftSchema } from '../task';
import { planInJson } from './json';
import { planInMarkdown } from './markdown';
import { linkParts, importRefusal, refuseTooMany, type Plan, type PlannedTask } from './plan';

/** A list may start with `[` too, as a link does. A comment is no JSON, but only JSON has one. */
const START_OF_JSON = /^\s*(\{|\/[/*]|\[\s*([{"\d]|\]\s*$|$))/;

/** Reading more would hold up the main process for seconds. */
const MOST_LINES = 300_000;
const SHORT_SUBJECT = /^.{1,120}(?=\s)|^.{1,120}/su;

/** Without what copying adds: a BOM, a terminal's colours, NULs, a chat's fence around it all. */
function asTyped(source: string): string {
  const text = source.replace(/^\uFEFF|\p{Cc}\[[\d;]*m|\0/gu, '');
  const [, inside] = /^```\w*\r?\n(.*)\n```$/s.exec(text.trim()) ?? [];
  return inside === undefined || inside.includes('\n```') ? text : inside;
}

function planIn(source: string, tag?: string): Plan {
  const limit = LIMITS.importBytes;
  if (source.length > limit || new TextEncoder().encode(source).length > limit) {
    throw importRefusal(`an import holds at most ${limit / 1e6} MB`);
  }
  const text = asTyped(source);
  if (START_OF_JSON.test(text)) return planInJson(text.trim(), tag);
  if (tag !== undefined) throw importRefusal('it has no tags');
  const lines = text.split(/\r\n?|\n/, MOST_LINES + 1);
  if (lines.length > MOST_LINES) throw importRefusal(`a list holds at most ${MOST_LINES} lines`);
  return planInMarkdown(lines);
}

/** The store would refuse it too, but by ids that the tasks have not got yet. */
function refuseCycle(tasks: PlannedTask[]): void {
  const cycle = findCycle(new Map(tasks.map(({ key, after }) => [key, { blockedBy: [...after] }])));
  if (!cycle) return;
  const message = `Nothing was imported: its tasks make a cycle: ${formatCycle(cycle)}.`;
  throw new KumikiError('cycle', message);
}

/** Plans often put a task's whole text on its first line. */
function withShortSubject(task: PlannedTask): PlannedTask {
  const subject = task.subject.trim();
  if (subject.length <= LIMITS.subject) return task;
  return {
    ...task,
    subject: `${SHORT_SUBJECT.exec(subject)?.[0] ?? ''}…`,
    description: [subject, task.description].filter(Boolean).join('\n\n'),
  };
}

/** The tasks that a plan would add, numbered from 1, and what of the plan they leave out. */
export function previewImport(source: string, tag?: string): ImportPreview {
  const { tasks, leftOut } = planIn(source, tag);
  if (tasks.length === 0) {
    throw importRefusal(
      'it holds no task to do. Give plain JSON, or a list with lines such as "- Write the parser"',
    );
  }
  refuseTooMany(tasks.length);
  linkParts(tasks);
  refuseCycle(tasks);
  const ids = new Map(tasks.map(({ key }, index) => [key, String(index + 1)]));
  const idOf = (key: string): string => ids.get(key) ?? key;
  return {
    leftOut,
    tasks: tasks.map((task) => {
      const { data, error } = taskDraftSchema.safeParse(withShortSubject(task));
      if (error) throw importRefusal(`in ${task.place}, ${describeIssues(error)}`);
      return { ...data, id: idOf(task.key), blockedBy: [...task.after].map(idOf).sort(byId) };
    }),
  };
}

export function readImport(source: string, tag?: string): { edits: TaskEdit[]; leftOut: string[] } {
  const { tasks, leftOut } = previewImport(source, tag);
  const refOf = (id: string): string => `#${id}`;
  return {
    leftOut,
    edits: tasks.map(({ id, blockedBy, ...draft }) => {
      return { ...draft, op: 'create', ref: refOf(id), blockedBy: blockedBy.map(refOf) };
    }),
  };
}
