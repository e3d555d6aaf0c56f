import { z } from 'zod';
import { describeIssues, messageOf } from '../errors';
import { leftOutNote, importRefusal, refuseTooMany, type Plan, type PlannedTask } from './plan';

const key = z.union([z.string().trim(), z.number().transform(String)]);
const keys = z
  .array(key)
  .nullish()
  .transform((list) => list ?? []);
const text = z
  .string()
  .nullish()
  .transform((given) => given || undefined);

const fields = {
  id: key.nullish(),
  description: text,
  details: text,
  testStrategy: text,
  activeForm: text,
  owner: text,
  status: z.unknown().optional(),
  blockedBy: keys,
  dependencies: keys,
  dependsOn: keys,
  depends_on: keys,
  blocks: keys,
  subtasks: z.array(z.unknown()).nullish(),
};

/** Kumiki's and Claude Code's tasks have a `subject`, and Task Master's a `title`. */
const SUBJECT = z.looseObject({ ...fields, subject: z.string() });
const TITLE = z
  .looseObject({ ...fields, title: z.string() })
  .transform(({ title, ...rest }) => ({ ...rest, subject: title }));

const DONE = ['done', 'completed'];
const SET_ASIDE = ['cancelled', 'deferred'];
const DEFAULT_TAG = 'master';

interface Entry extends PlannedTask {
  /** Why it is no task. */
  closed?: 'done' | 'set aside';
  waitsFor: string[];
  blocks: string[];
  unread: string[];
}

const listIn = (value: unknown): unknown[] | undefined =>
  z.object({ tasks: z.array(z.unknown()) }).safeParse(value).data?.tasks;

/** Task Master keeps a list for each tag. */
function chooseList(value: unknown, tag?: string): { list: unknown[]; otherTags: string[] } {
  const untagged = Array.isArray(value) ? value : listIn(value);
  const tagged = new Map(untagged ? [] : Object.entries(value as object));
  const tags = [...tagged.keys()].filter((name) => listIn(tagged.get(name)));
  const chosen = tag ?? (tags.length === 1 ? tags[0] : DEFAULT_TAG);
  const list = untagged && tag === undefined ? untagged : listIn(tagged.get(chosen ?? ''));
  if (list) return { list, otherTags: tags.filter((name) => name !== chosen) };
  if (tags.length > 0) throw importRefusal(`choose one of its tags (--tag): ${tags.join(', ')}`);
  throw importRefusal(
    untagged ? 'it has no tags' : 'the JSON must be a list of tasks, or hold one in "tasks"',
  );
}

function readEntries(list: unknown[], parent?: Entry): Entry[] {
  refuseTooMany(list.length);
  const hasTitles = !z.object({ subject: z.string() }).safeParse(list[0]).success;
  return list.flatMap((item, index) => {
    const place = parent ? `subtask ${index + 1} of ${parent.place}` : `item ${index + 1}`;
    const { data, error } = (hasTitles ? TITLE : SUBJECT).safeParse(item);
    if (error) throw importRefusal(`in ${place}, ${describeIssues(error)}`);
    const { id, subject, activeForm, owner, testStrategy, blocks, subtasks } = data;
    const has = (names: string[]): boolean => names.includes(String(data.status));
    // An export is a graph to run again, so its completed tasks come along.
    const isDone = has(DONE) && (hasTitles || data.status === 'done');
    const isWhole = !parent || id?.startsWith(`${parent.key}.`);
    const entry: Entry = {
      key: (isWhole ? id : id && `${parent.key}.${id}`) ?? place,
      place,
      subject,
      description: [data.description, data.details, testStrategy && `To test it: ${testStrategy}`]
        .filter(Boolean)
        .join('\n\n'),
      activeForm,
      owner,
      after: new Set(),
      parent,
      closed: parent?.closed ?? (isDone ? 'done' : has(SET_ASIDE) ? 'set aside' : undefined),
      waitsFor: [...data.blockedBy, ...data.dependencies, ...data.dependsOn, ...data.depends_on],
      blocks,
      unread: Object.keys(data).filter(
        (name) => name !== 'subject' && !Object.hasOwn(fields, name),
      ),
    };
    if (parent && subtasks?.length) {
      throw importRefusal(`in ${place}, a subtask has subtasks of its own`);
    }
    return [entry, ...readEntries(subtasks ?? [], entry)];
  });
}

/** Reads an export, a bare list of tasks, or Task Master's `tasks.json`. */
export function planInJson(source: string, tag?: string): Plan {
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch (error) {
    throw importRefusal(`it is not valid JSON (${messageOf(error).replace(/\s+/g, ' ')})`);
  }
  const { list, otherTags } = chooseList(value, tag);
  const entries = readEntries(list);
  const byKey = new Map<string, Entry>();
  for (const entry of entries) {
    if (byKey.has(entry.key)) throw importRefusal(`two tasks have the id ${entry.key}`);
    byKey.set(entry.key, entry);
  }

  const cut: string[] = [];
  const link = (task: Entry, blocker: Entry): void => {
    if (task.closed) return;
    if (!blocker.closed) task.after.add(blocker.key);
    else if (blocker.closed === 'set aside') cut.push(`${task.key} after ${blocker.key}`);
  };
  for (const entry of entries.filter(({ closed }) => !closed)) {
    // A subtask names a sibling by its own number.
    const find = (name: string, verb: string): Entry => {
      const sibling = entry.parent && byKey.get(`${entry.parent.key}.${name}`);
      const other = sibling && sibling !== entry ? sibling : byKey.get(name);
      if (other) return other;
      throw importRefusal(`task ${entry.key} ${verb} ${name}, which is not in the import`);
    };
    for (const name of entry.waitsFor) link(entry, find(name, 'waits for'));
    for (const name of entry.blocks) link(find(name, 'blocks'), entry);
  }

  const having = (state: Entry['closed']): Entry[] =>
    entries.filter(({ closed }) => closed === state);
  const keysOf = (state: Entry['closed']): string[] => having(state).map((entry) => entry.key);
  const tasks = having(undefined);
  return {
    tasks,
    leftOut: [
      ...leftOutNote('Tasks that are done', keysOf('done')),
      ...leftOutNote('Tasks that are deferred or cancelled', keysOf('set aside')),
      ...leftOutNote('Edges to those tasks', cut),
      ...leftOutNote(
        'Fields that a task has no place for',
        tasks.flatMap(({ unread }) => unread),
      ),
      ...leftOutNote('Other tags', otherTags),
    ],
  };
}
