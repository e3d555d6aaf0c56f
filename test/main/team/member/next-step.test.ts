import { expect, it } from 'vitest';
import { nextStep } from '../../../../src/main/team/member/next-step';

const IDLE_TEAMMATE = {
  isLead: false,
  isOver: false,
  isDraft: false,
  hasToldTask: false,
  hasLostTask: false,
  stop: undefined,
  owesTurn: false,
  owesWindDown: false,
  hasUnreadPrompt: false,
  hasWakingMail: undefined,
};

it.each([
  ['woken', {}, 'settle'],
  ['woken', { isOver: true, isDraft: true, hasLostTask: true, owesTurn: true }, 'nothing'],
  ['woken', { isDraft: true, hasLostTask: true, owesTurn: true }, 'waitForStart'],
  ['woken', { isDraft: true, isLead: true }, 'settle'],
  // The turn that a crash cut off ends before the task is let go.
  ['woken', { hasLostTask: true, owesTurn: true }, 'takeTurn'],
  ['woken', { hasLostTask: true }, 'settle'],
  ['woken', { owesTurn: true }, 'settle'],
  ['woken', { stop: 'failure', hasLostTask: true }, 'settle'],

  ['settled', {}, 'takeUp'],
  ['settled', { stop: 'failure' }, 'readMail'],
  ['settled', { stop: 'failure', hasWakingMail: false }, 'stayStopped'],
  ['settled', { stop: 'failure', hasWakingMail: true }, 'takeUp'],
  ['settled', { stop: 'failure', owesTurn: true }, 'takeUp'],
  ['settled', { stop: 'failure', hasUnreadPrompt: true, hasWakingMail: false }, 'stayStopped'],
  ['settled', { stop: 'interrupt' }, 'takeUp'],
  ['settled', { stop: 'interrupt', hasToldTask: true, hasWakingMail: false }, 'stayStopped'],
  ['settled', { stop: 'interrupt', isLead: true, hasWakingMail: false }, 'stayStopped'],
  ['settled', { stop: 'interrupt', hasToldTask: true, hasWakingMail: true }, 'takeUp'],

  ['briefed', { owesWindDown: true, owesTurn: true, hasWakingMail: true }, 'windDown'],
  ['briefed', { owesTurn: true }, 'takeTurn'],
  ['briefed', { hasUnreadPrompt: true, isLead: true }, 'takeTurn'],
  ['briefed', { hasUnreadPrompt: true, hasWakingMail: false }, 'claim'],
  ['briefed', {}, 'readMail'],
  ['briefed', { hasWakingMail: true }, 'takeTurn'],
  ['briefed', { hasWakingMail: true, isLead: true }, 'takeTurn'],
  ['briefed', { hasWakingMail: false }, 'claim'],
  ['briefed', { hasWakingMail: false, isLead: true }, 'releaseHolds'],

  ['unassigned', {}, 'rest'],
  ['unassigned', { hasUnreadPrompt: true }, 'takeTurn'],
  ['unassigned', { hasUnreadPrompt: true, isPaused: true }, 'rest'],
  ['unassigned', { hasUnreadPrompt: true, isLeadPlanning: true }, 'waitForPlan'],
])('%s, with %j: %s', (phase, facts, step) => {
  expect(nextStep(phase, { ...IDLE_TEAMMATE, ...facts })).toBe(step);
});
