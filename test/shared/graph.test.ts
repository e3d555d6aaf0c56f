import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  criticalPath,
  cycleWith,
  downstream,
  graphOf,
  inWorkOrder,
  isReady,
  upstream,
} from '../../src/shared/graph';
import { taskOf } from '../main/store/support';

const SIZE = 8;
const anyId = fc.integer({ min: 1, max: SIZE }).map(String);
/** With cycles, repeated edges, and a blocker that does not exist. */
const anyGraph = fc
  .array(
    fc.record({
      status: fc.constantFrom('pending', 'in_progress', 'completed'),
      blockedBy: fc.array(fc.integer({ min: 1, max: SIZE + 1 }).map(String), { maxLength: 3 }),
    }),
    { minLength: SIZE, maxLength: SIZE },
  )
  .map((tasks) => graphOf(tasks.map((task, n) => taskOf(n + 1, task))));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 300 });

/** The slow and obvious way. */
const waitsFor = (graph, id, other, steps = SIZE) =>
  steps > 0 &&
  (graph.get(id)?.blockedBy ?? []).some(
    (one) => one === other || waitsFor(graph, one, other, steps - 1),
  );
const isChain = (graph, ids) =>
  ids.slice(1).every((id, n) => graph.get(id).blockedBy.includes(ids[n]));

test('a cycle is found exactly when there would be one, and is a real one', () => {
  check(anyGraph, anyId, anyId, (graph, id, blocker) => {
    const cycle = cycleWith(graph, id, blocker);
    expect(cycle !== undefined).toBe(id === blocker || waitsFor(graph, blocker, id));
    if (!cycle) return;
    expect([cycle[0], cycle.at(-2), cycle.at(-1)]).toEqual([id, blocker, id]);
    expect(isChain(graph, cycle.slice(0, -1))).toBe(true);
  });
});

test('upstream and downstream are what a task waits for and holds up', () => {
  check(anyGraph, anyId, (graph, id) => {
    const others = [...graph.keys()].filter((other) => other !== id);
    expect(upstream(graph, id)).toEqual(new Set(others.filter((one) => waitsFor(graph, id, one))));
    expect(downstream(graph, id)).toEqual(
      new Set(others.filter((one) => waitsFor(graph, one, id))),
    );
  });
});

test('without cycles, doing whatever is ready finishes all, in as many rounds as the critical path', () => {
  check(anyGraph, (cyclic) => {
    const graph = graphOf([...cyclic.values()].map((task) => ({ ...task, blockedBy: [] })));
    for (const { id, blockedBy } of cyclic.values()) {
      const task = graph.get(id);
      if (task.status === 'in_progress') task.status = 'pending';
      for (const one of blockedBy) {
        if (graph.has(one) && !cycleWith(graph, id, one)) task.blockedBy.push(one);
      }
    }
    const path = criticalPath(graph);
    expect(isChain(graph, path)).toBe(true);
    expect(inWorkOrder(graph)).toHaveLength(SIZE);
    let rounds = 0;
    for (
      let ready;
      (ready = [...graph.values()].filter((task) => isReady(task, graph))).length;
      rounds++
    ) {
      for (const task of ready) task.status = 'completed';
    }
    expect([...graph.values()].every(({ status }) => status === 'completed')).toBe(true);
    expect(path).toHaveLength(rounds);
  });
});

test('the critical path of a graph with cycles is still a chain', () => {
  check(anyGraph, (graph) => isChain(graph, criticalPath(graph)));
});

test('a chain of 10,000 overflows nothing', () => {
  const graph = graphOf(
    Array.from({ length: 10_000 }, (_, n) => taskOf(n + 1, { blockedBy: n ? [String(n)] : [] })),
  );
  expect(criticalPath(graph)).toHaveLength(10_000);
  expect(cycleWith(graph, '1', '10000')).toHaveLength(10_001);
  expect(downstream(graph, '1').size).toBe(9_999);
});
