import { describe, expect, test } from 'vitest';
import { NO_HISTORY, record, travel } from '../../../src/renderer/graph/model/history';
import { deletesTask, impactOf } from '../../../src/renderer/graph/model/impact';
import { describeRelations, relationsOf } from '../../../src/renderer/graph/model/relations';
import { tasksOf, teamOf } from './support';

describe('the warning before an edit', () => {
  const tasks = tasksOf({
    1: { status: 'completed' },
    2: { status: 'in_progress', owner: 'alice', blockedBy: ['1'] },
    3: {},
  });
  const impact = (edit, team = {}) => impactOf([edit], tasks, teamOf(team)).join(' ');

  test.each([
    { op: 'delete', id: '3' },
    { op: 'link', id: '3', after: '2' },
    { op: 'create', subject: 'New', blockedBy: ['1'] },
    { op: 'update', id: '2', review: true },
    { op: 'update', id: '2', owner: 'alice' },
  ])('is left out when no work is disturbed: %j', (edit) => {
    expect(impact(edit)).toBe('');
  });

  test.each([
    { op: 'delete', id: '2' },
    { op: 'update', id: '2', status: 'pending' },
    { op: 'update', id: '2', owner: null },
  ])('names the branch that keeps a running task’s work: %j', (edit) => {
    expect(impact(edit)).toMatch(/alice stops .* committed to kumiki\/shop\/task-2, which is kept/);
  });

  test('says that a new blocker holds a running task’s landing, unless it has landed', () => {
    expect(impact({ op: 'link', id: '2', after: '3' })).toContain('will not land until');
    expect(impact({ op: 'link', id: '2', after: '1' })).not.toContain('will not land');
  });

  test.each([
    { op: 'delete', id: '1' },
    { op: 'update', id: '1', status: 'pending' },
    { op: 'update', id: '1', subject: 'Other' },
    { op: 'link', id: '1', after: '3' },
  ])('says that landed code stays: %j', (edit) => {
    expect(impact(edit)).toContain('its code stays on the team branch');
  });

  test('takes the undo of a reopen, and its redo, for no deletion', () => {
    const replace = (id, status) => [
      { op: 'delete', id },
      { op: 'restore', task: { id, status } },
      { op: 'link', id: '2', after: id },
    ];
    expect(deletesTask(replace('3', 'completed'))).toBe(false);
    expect(deletesTask([{ op: 'delete', id: '3' }])).toBe(true);
    const effects = (...args) => impactOf(replace(...args), tasks, teamOf({}));
    expect(effects('3', 'completed')).toEqual([]);
    expect(effects('2', 'completed')).toEqual([expect.stringMatching(/stops.*landed again/)]);
    expect(effects('1', 'pending')).toEqual([expect.stringMatching(/goes back to be worked on/)]);
  });

  test('the key to a task’s edges counts those that are drawn', () => {
    const key = (id) => Object.values(describeRelations(tasks, relationsOf(tasks, id)));
    expect(key('1')).toEqual(['Builds on nothing', 'Leads to 1 task']);
    expect(key('2')).toEqual(['Builds on 1 task', 'Holds up nothing']);
  });

  test('promises no branch for a task of Claude Code', () => {
    const text = impact({ op: 'delete', id: '2' }, { source: 'claude-code' });
    expect(text).toContain('Claude Code’s task list');
    expect(text).not.toContain('branch');
  });
});

describe('the history', () => {
  const [first, second, back] = [{ label: 'first' }, { label: 'second' }, { label: 'back' }];
  const two = record(record(NO_HISTORY, first), second);

  test('undoes the last step, and can redo it', () => {
    const undone = travel(two, 'undo', back);
    expect(undone).toEqual({ undo: [first], redo: [back] });
    expect(travel(undone, 'redo', second)).toEqual(two);
  });

  test('forgets what could be redone after a new edit', () => {
    expect(record(travel(two, 'undo', back), second).redo).toEqual([]);
  });

  test('drops a step that failed, so that the ones before it stay in reach', () => {
    expect(travel(two, 'undo')).toEqual({ undo: [first], redo: [] });
  });
});
