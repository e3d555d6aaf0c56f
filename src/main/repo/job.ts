/** A call that runs the user's commands or hooks, which may take long. */
export interface Job {
  signal: AbortSignal;
  onOutput: (text: string) => void;
}
