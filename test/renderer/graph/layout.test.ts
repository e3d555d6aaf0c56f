import ELK from 'elkjs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { arrangeWith } from '../../../src/renderer/graph/layout/elk-graph';
import { CARD, neighbourOf } from '../../../src/renderer/graph/layout/geometry';
import { GraphLayout } from '../../../src/renderer/graph/layout/layout';
import { placeRest, unsettled } from '../../../src/renderer/graph/layout/place';
import { FOLD, shapeOf, type Shape } from '../../../src/renderer/graph/layout/shape';
import { tasksOf } from './support';

const shape = (blockers): Shape => new Map(Object.entries(blockers));
const arrange = (of) => arrangeWith(new ELK(), of);
const diamond = { 1: [], 2: ['1'], 3: ['1'], 4: ['2', '3'] };

function overlaps(places) {
  const all = [...places.values()];
  const clash = (a, b) => Math.abs(a.x - b.x) < CARD.width && Math.abs(a.y - b.y) < CARD.height;
  return all.filter((a, index) => all.slice(0, index).some((b) => clash(a, b)));
}

/** Graphs of up to 40 cards. Unless `cyclic`, a card comes only after later ones. */
const shapes = (cyclic) =>
  fc.array(fc.array(fc.nat(39), { maxLength: 3 }), { maxLength: 40, size: 'max' }).map((rows) => {
    const fits = (id, other) => other < rows.length && (cyclic ? other !== id : other > id);
    const blockers = (row, id) => [...new Set(row)].filter((other) => fits(id, other)).map(String);
    return new Map(rows.map((row, id) => [String(id), blockers(row, id)]));
  });

describe('placing without ELK', () => {
  test('puts every card below its blockers, and none on another', () => {
    const property = fc.property(shapes(false), (graph) => {
      const places = placeRest(graph, new Map());
      expect([...unsettled(graph, places)]).toEqual([]);
      expect(overlaps(places)).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });

  test('goes around a kept card without moving it, even in a graph with cycles', () => {
    const point = fc.record({ x: fc.integer({ min: -600, max: 600 }), y: fc.nat(600) });
    const property = fc.property(shapes(true), point, (graph, kept) => {
      fc.pre(graph.size > 3);
      const places = placeRest(graph, new Map([['3', kept]]));
      expect(places.get('3')).toBe(kept);
      expect(places.size).toBe(graph.size);
      expect(overlaps(places)).toEqual([]);
    });
    fc.assert(property, { seed: 2 });
  });

  test('takes a chain of 10,000', () => {
    const ids = Array.from({ length: 10_000 }, (_, index) => index);
    const chain = new Map(ids.map((id) => [`${id}`, id < 9_999 ? [`${id + 1}`] : []]));
    expect(unsettled(chain, placeRest(chain, new Map())).size).toBe(0);
  });
});

describe('ELK', () => {
  test('leads a long edge around the card that it passes', async () => {
    const { places, routes } = await arrange(shape({ 1: [], 2: ['1'], 3: ['1', '2'] }));
    expect([...routes.keys()]).toEqual(['1>3']);
    const x = places.get('1').x + routes.get('1>3').lanes[0].x - places.get('2').x;
    expect(x < 0 || x > CARD.width).toBe(true);
  });

  test('keeps many tasks without edges in a block beside the rest', async () => {
    const loners = Object.fromEntries(Array.from({ length: 16 }, (_, index) => [index + 5, []]));
    const { places } = await arrange(shape({ ...diamond, ...loners }));
    expect(overlaps(places)).toEqual([]);
    expect(new Set(Object.keys(loners).map((id) => places.get(id).x)).size).toBe(4);
  });

  test('lays out a cycle', async () => {
    const { places } = await arrange(shape({ 1: ['3'], 2: ['1'], 3: ['2'] }));
    expect(places.size).toBe(3);
    expect(overlaps(places)).toEqual([]);
  });
});

test('a shape leaves out missing blockers, and folds landed tasks into one card', () => {
  const landed = { status: 'completed' };
  const tasks = tasksOf({ 1: landed, 2: landed, 3: { blockedBy: ['1', '2', '3', '9'] } });
  expect(shapeOf(tasks, false)).toEqual(shape({ 1: [], 2: [], 3: ['1', '2'] }));
  expect(shapeOf(tasks, true)).toEqual(shape({ [FOLD]: [], 3: [FOLD] }));
});

test('an arrow key goes to the nearest card that way', async () => {
  const { places } = await arrange(shape(diamond));
  expect(neighbourOf(places, '2', 'right')).toBe('3');
  expect(neighbourOf(places, '2', 'down')).toBe('4');
  expect(neighbourOf(places, '1', 'up')).toBeUndefined();
});

describe('cards', () => {
  async function laidOut(blockers, anchor?) {
    const errors = [];
    const layout = new GraphLayout({
      arrange,
      anchor: () => anchor,
      onError: (e) => errors.push(e),
    });
    const places = () => layout.store.getState().places;
    const settle = async (next?) => {
      if (next) layout.setShape(shape(next));
      await expect.poll(() => layout.store.getState().arranging).toBe(false);
      expect(errors).toEqual([]);
      return places();
    };
    return { layout, places, settle, first: await settle(blockers) };
  }

  test('have places before ELK answers', async () => {
    const { layout, places } = await laidOut({});
    layout.setShape(shape(diamond));
    expect(layout.store.getState().arranging).toBe(true);
    expect(places().size).toBe(4);
  });

  test('stay put when one is deleted and restored, or a new edge points down', async () => {
    const { settle, first } = await laidOut(diamond);
    await settle({ 1: [], 3: ['1'], 4: ['3'] });
    expect(await settle(diamond)).toEqual(first);
    expect(await settle({ ...diamond, 4: ['1', '2', '3'] })).toEqual(first);
  });

  test('stay put when a task lands into the fold', async () => {
    const { settle, first } = await laidOut(diamond);
    const places = await settle({ 2: [FOLD], 3: [FOLD], 4: ['2', '3'], [FOLD]: [] });
    expect(places.get(FOLD)).toEqual(first.get('1'));
    for (const id of ['2', '3', '4']) expect(places.get(id)).toEqual(first.get(id));
  });

  test('move around the selected one when an edge would not point down', async () => {
    const { settle, first } = await laidOut(diamond, '3');
    const next = { ...diamond, 3: ['2'] };
    const places = await settle(next);
    expect(unsettled(shape(next), places).size).toBe(0);
    expect(places.get('3')).toEqual(first.get('3'));
  });

  test('arranged by hand never move, while a new one follows its blockers', async () => {
    const { layout, settle, first } = await laidOut(diamond);
    layout.pin(layout.snapshot());
    await settle({ ...diamond, 3: ['2'], 5: [] });
    const places = await settle({ ...diamond, 3: ['2'], 5: ['4'] });
    for (const [id, place] of first) expect(places.get(id)).toEqual(place);
    expect(places.get('5').y).toBeGreaterThan(first.get('4').y);
  });

  test('are not taken from the user’s hand by a late answer of ELK', async () => {
    const answer = Promise.resolve(await arrange(shape(diamond)));
    const layout = new GraphLayout({
      arrange: () => answer,
      anchor: () => undefined,
      onError() {},
    });
    layout.setShape(shape(diamond));
    layout.move(new Map([['1', { x: 900, y: 900 }]]));
    await answer;
    expect(layout.store.getState().places.get('1')).toEqual({ x: 900, y: 900 });
  });
});
