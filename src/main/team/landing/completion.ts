/** What a landing needs of the teammate who completes the task. */
export interface LandingTeammate {
  hasSeen(mailId: string): boolean;
  /** Sends it the new words of its task, if there are any. */
  tellOfRewording(): Promise<void>;
  /** Waits for `condition`. False if the rest of the team runs out of work first. */
  park(condition: () => boolean, signal: AbortSignal): Promise<boolean>;
  /** Gives its task up until the blockers have landed. */
  putAside(taskId: string): Promise<unknown>;
  /** What a hook objected, or nothing once the task has passed them all. */
  hooksRan(taskId: string, blocked?: { hook: string; reason: string }): void;
}

/** A request to complete a task. */
export interface Completion {
  taskId: string;
  /** The owner, or the user. */
  by: string;
  /** Absent when it is the user. */
  teammate?: LandingTeammate;
  note?: string;
  commitMessage?: string;
  /** Leftovers that the owner was asked about, and wants to land. */
  meant?: string[];
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}
