/**
 * What a member does next. It goes through its phases in this order each time that it is woken, and
 * a process that takes over after a crash does the same, so the order is what recovery rests on.
 */

/** The phases in which a step is chosen. */
export type ChoosingPhase =
  | 'woken'
  /** It has let go of any task that is no longer its own. */
  | 'settled'
  /** It is not stopped, and has been sent any task that has become its own. */
  | 'briefed'
  /** It has no mail, and there was no task for it to claim. */
  | 'unassigned';

export type Phase =
  | ChoosingPhase
  /** It holds no timer and makes no call. */
  | 'idle'
  | 'inTurn'
  /** In a turn, one of its calls waits for something that the rest of the team must do. */
  | 'parked'
  | 'windingDown';

export type Step =
  | 'nothing'
  | 'waitForStart'
  | 'settle'
  | 'readMail'
  | 'stayStopped'
  | 'takeUp'
  | 'windDown'
  | 'takeTurn'
  | 'releaseHolds'
  | 'claim'
  | 'waitForPlan'
  | 'rest';

export interface Facts {
  isLead: boolean;
  /** It has left the team or agreed to, or the run has halted. */
  isOver: boolean;
  isDraft: boolean;
  hasToldTask: boolean;
  /** That task has been deleted, released or reassigned. */
  hasLostTask: boolean;
  stop: 'interrupt' | 'failure' | undefined;
  /** A crash cut its turn off, or the user asked for another try. */
  owesTurn: boolean;
  owesWindDown: boolean;
  hasUnreadPrompt: boolean;
  /** The lead is still in the turn in which it spawned this teammate. */
  isLeadPlanning: boolean;
  isPaused: boolean;
  /** Undefined until it is read, which is only where it decides the step. */
  hasWakingMail: boolean | undefined;
}

export function nextStep(phase: ChoosingPhase, facts: Facts): Step {
  const ifMail = (then: Step, otherwise: Step): Step => {
    if (facts.hasWakingMail === undefined) return 'readMail';
    return facts.hasWakingMail ? then : otherwise;
  };
  switch (phase) {
    case 'woken':
      if (facts.isOver) return 'nothing';
      if (facts.isDraft && !facts.isLead) return 'waitForStart';
      // A turn that a crash cut off ends here, with no call, as it would have in a live run.
      return facts.hasLostTask && facts.owesTurn ? 'takeTurn' : 'settle';
    case 'settled':
      if (!facts.stop || facts.owesTurn) return 'takeUp';
      // An interrupt holds its task, or the lead's plan, for the user. With neither it is just idle.
      if (facts.stop === 'interrupt' && !facts.isLead && !facts.hasToldTask) return 'takeUp';
      return ifMail('takeUp', 'stayStopped');
    case 'briefed':
      if (facts.owesWindDown) return 'windDown';
      if (facts.owesTurn || (facts.isLead && facts.hasUnreadPrompt)) return 'takeTurn';
      return ifMail('takeTurn', facts.isLead ? 'releaseHolds' : 'claim');
    case 'unassigned':
      // A prompt goes alone only when no task is about to come, with which it could share a call.
      if (!facts.hasUnreadPrompt || facts.isPaused) return 'rest';
      return facts.isLeadPlanning ? 'waitForPlan' : 'takeTurn';
  }
}
