import { expect, test } from 'vitest';
import { previewImport } from '../../src/shared/transfer/import';

/** Each task as "subject < blockers". */
const graphOf = (text, tag?) =>
  previewImport(text, tag).tasks.map(({ subject, blockedBy }) =>
    blockedBy.length > 0 ? `${subject} < ${blockedBy.join(' ')}` : subject,
  );

test('a list with no box at its top keeps every item, and an item waits for its parts', () => {
  const text = `- Ship the cart
  Text under an item is its description.
  - Add up the lines
  - [ ] Apply discounts
  - [x] Design the schema
- Write the docs`;
  expect(graphOf(text)).toEqual([
    'Ship the cart < 2 3',
    'Add up the lines',
    'Apply discounts',
    'Write the docs',
  ]);
  const { tasks, leftOut } = previewImport(text);
  expect(tasks[0].description).toBe('Text under an item is its description.');
  expect(leftOut).toEqual(['Ticked items: line 5.']);
});

test.each([
  'Plan:\n\t• Cart\n\t\t◦ Tax\n\t• Docs',
  'Plan:\n9. Cart\n  1. Tax\n10. Docs',
  '・Cart\n\u3000\u3000・Tax\n・Docs',
  '---\ntitle: Plan\n---\n* Cart\n    * Tax\n* * *\n+ Docs\n---',
  '- Cart\r\n\r\n  - Tax\r\n\r\n> - Quoted\r\n\r\n- Docs\r\n```\r\n- Code\r\n```',
])('a list nests as it looks (%#)', (text) => {
  expect(graphOf(text)).toEqual(['Cart < 2', 'Tax', 'Docs']);
});

test('in a checklist only open boxes are tasks, and the text under each is its description', () => {
  const { tasks, leftOut } = previewImport(`# Tasks
- [P] means that it can run in parallel
## Work
- [x] T001 Make the table
  - Drop the old table first
- [ ] T002 Add the form
  - Two fields

    - _Requirements: 1.1_

Call it CART_ROWS:

- id
- total
<!--
- [ ] T003 Put off for now
-->
## Notes
- Commit after each task`);
  expect(tasks).toMatchObject([
    {
      subject: 'T002 Add the form',
      description: '- Two fields\n\n  - _Requirements: 1.1_\n\nCall it CART_ROWS:\n\n- id\n- total',
      blockedBy: [],
    },
  ]);
  expect(leftOut).toEqual([
    'Ticked items: T001.',
    'Text that belongs to no task, by line: 2, 15-17, 19.',
  ]);
});

test("Kiro's parts, optional tasks and tasks under way are read", () => {
  const text = `- [-] 1. Store
  - [x] 1.1 Schema
  - [ ]* 1.2 Test the schema
    - _Requirements: 2.1, 2_
- [ ] 2. Form
  - **Depends on**: 1
  - [ ] 2.1 Fields
  - [~] 2.2 Button
    - Requires 1.2 GB, and depends on 2 services
    - _Dependencies: 2.1_`;
  expect(graphOf(text)).toEqual([
    '1. Store < 2',
    '1.2 Test the schema',
    '2. Form < 1 4 5',
    '2.1 Fields < 1',
    '2.2 Button < 1 4',
  ]);
  expect(previewImport(text).tasks[1].description).toMatch(/^The plan marks this as optional/);
});

test("Kiro's parts are known by their numbers too, under a task with no text of its own", () => {
  const text = '- [ ] 1. Models\n- [ ] 1.1 Cart\n- [ ] 2. Form\n  - Two fields\n- [ ] 2.1 Test it';
  expect(graphOf(text)).toEqual(['1. Models < 2', '1.1 Cart', '2. Form', '2.1 Test it']);
});

const FOUR = '- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C\n- [ ] T004 D';
const edgesOf = (text) =>
  previewImport(text).tasks.flatMap(({ id, blockedBy }) => blockedBy.map((one) => `${one}>${id}`));

test.each([
  [' (depends on T001, T003)', '1>4 3>4'],
  [' (Depends on: T001–T003)', '1>4 2>4 3>4'],
  [', after T002 and before T003', '4>3 2>4'],
  ['\n  Blocked by **T001** and `T002`. Like T003.', '1>4 2>4'],
  [' (blocks T001)', '4>1'],
  [' (does not depend on T001; no dependencies on T002)', ''],
  [' in src/T001/after/T002.ts', ''],
  ['\n## Order\n- T001 blocks T002, T003\n- T004 needs T003', '1>2 1>3 3>4'],
  ['\n## Order\n- Tests (T001-T002) before the code (T003-004)', '1>3 2>3 1>4 2>4'],
  ['\n## Order\nT001 blocks T002, T003 blocks T004.', '1>2 3>4'],
])('a stated order becomes edges: %j', (more, edges) => {
  expect(edgesOf(FOUR + more).join(' ')).toBe(edges);
  expect(previewImport(FOUR + more).leftOut.join()).not.toContain('no edge');
});

test("spec-kit's phases wait as its section on dependencies says", () => {
  const text = `## Phase 1: Setup (Shared)
- [x] T001 Folders
- [ ] T002 Packages
## Phase 2: Foundational (Blocking)
- [ ] T003 Schema (depends on T001)
## Phase 3: User Story 1 - Cart (Priority: P1)
### Tests
- [ ] T004 [P] [US1] Cart
## Phase 4: User Story 2 - Pay
- [ ] T005 [US2] Pay (depends on T099)
## Dependencies
- **Setup (Phase 1)**: No dependencies - can start immediately
- **Foundational (Phase 2)**: Depends on Setup completion
- **User Stories (Phase 3+)**: All depend on Foundational phase completion
- **User Story 2 (P2)**: Can start after Foundational (Phase 2) - May integrate with US1
- **Polish**: Depends on all desired stories`;
  expect(edgesOf(text)).toEqual(['1>2', '2>3', '2>4']);
  expect(previewImport(text).leftOut.at(-1)).toMatch(/is no edge, by line: 10, 16\.$/);
});

test('a title that is too long for a subject is kept whole in the description', () => {
  const title = `T001 ${'many words '.repeat(60)}end`;
  const [task] = previewImport(`- [ ] ${title}\n  More.`).tasks;
  expect(task.subject).toMatch(/^T001 many words.{90,110}…$/);
  expect(task.description).toBe(`${title}\n\nMore.`);
});

test('JSON may give its edges as dependencies or blocks', () => {
  const tasks = [
    { id: 1, subject: 'Store', blocks: [2] },
    { id: 2, subject: 'Show' },
    { id: 3, subject: 'Pay', dependencies: ['2'] },
  ];
  expect(graphOf(JSON.stringify({ tasks }))).toEqual(['Store', 'Show < 1', 'Pay < 2']);
});

test("Task Master's open tasks and subtasks are read, from the tag that is asked for", () => {
  const task = (id, title, status, dependencies = [], more = {}) => {
    return { id, title, status, dependencies, ...more };
  };
  const subtasks = [
    task(1, 'Table', 'done'),
    task(2, 'Query', 'pending', [1]),
    task(3, 'Page', 'pending', [2, '3.2']),
  ];
  const words = { description: 'Keep carts.', details: 'In cents.', testStrategy: 'Add two.' };
  const text = JSON.stringify({
    master: {
      tasks: [
        task(1, 'Set up', 'done'),
        task(2, 'Store', 'in-progress', [1, 4], { ...words, priority: 'high' }),
        task(3, 'Show', 'pending', [2], { subtasks }),
        task(4, 'Cache', 'deferred'),
      ],
    },
    next: { tasks: [task(1, 'Pay', 'pending')] },
  });
  expect(graphOf(text)).toEqual(['Store', 'Show < 1 3 4', 'Query < 1', 'Page < 1 3']);
  const { tasks, leftOut } = previewImport(text);
  expect(tasks[0].description).toBe('Keep carts.\n\nIn cents.\n\nTo test it: Add two.');
  expect(leftOut).toEqual([
    'Tasks that are done: 1, 3.1.',
    'Tasks that are deferred or cancelled: 4.',
    'Edges to those tasks: 2 after 4.',
    'Fields that a task has no place for: priority.',
    'Other tags: next.',
  ]);
  expect(graphOf(text, 'next')).toEqual(['Pay']);
  expect(() => graphOf(text, 'last')).toThrow('master, next');
});

const many = Array.from({ length: 2000 }, (_, at) => `- [ ] T${at + 1} Part`).join('\n');

test.each([
  [`${FOUR} (after T001, before T001)`, 'cycle: line 1 → line 4 → line 1'],
  [`${many}\n# Order\nT1-T1000 before T1001-T2000`, 'at most 500000 edges'],
  [Array.from({ length: 60 }, (_, at) => `${'  '.repeat(at)}- Part`).join('\n'), 'in line 41'],
])('a plan that cannot be drawn is refused with its cause (%#)', (text, cause) => {
  expect(() => previewImport(text)).toThrow(cause);
});
