/** A member's call, in Kumiki's own names for tools and their fields. */
export interface ToolCall {
  /** The model's id for the call. */
  id: string;
  /** Unique among all calls, and the same when the call is taken up after a crash. */
  key: string;
  name: string;
  input: unknown;
}

/** Text, or blocks of which some may be images or documents. */
export type ToolOutput = string | { type: string; text?: string }[];
