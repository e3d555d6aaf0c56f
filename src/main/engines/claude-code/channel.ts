import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { KumikiError, messageOf } from '../../../shared/errors';
import { jsonIn } from '../../lib/json';
import type { Program } from '../outside/program';
import {
  controlSchema,
  type Message,
  messageSchema,
  type Question,
  questionSchema,
} from './messages';

interface Listener {
  hear: (message: Message) => void;
  /** Whatever it throws counts as a refusal. */
  answer: (question: Question) => Promise<object>;
}

interface Answer {
  response?: unknown;
  error?: string;
}

const NOBODY: Listener = {
  hear: () => undefined,
  answer: () => Promise.reject(new Error('No turn is under way.')),
};

/** Lines of JSON to and from one Claude Code process, with requests in both directions. */
export class Channel {
  listener = NOBODY;
  isOpen = true;
  /** Rejects when the program has ended, or has printed what is not its protocol. */
  readonly broken: Promise<never>;
  readonly #waiting = new Map<string, (answer: Answer | Promise<Answer>) => void>();

  constructor(private readonly program: Program) {
    this.broken = new Promise((_resolve, reject) => {
      const fail = (problem: string): void => {
        this.isOpen = false;
        reject(new KumikiError('refused', problem));
      };
      void program.ended.then(fail);
      createInterface({ input: program.stdout }).on('line', (line) => {
        if (!this.isOpen || this.#take(line)) return;
        fail(`Claude Code printed what is not stream-json: ${JSON.stringify(line.slice(0, 200))}`);
        void program.end();
      });
    });
    this.broken.catch(() => {
      for (const answer of this.#waiting.values()) answer(this.broken);
    });
  }

  send(message: object): void {
    this.program.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async request(request: { subtype: string } & Record<string, unknown>): Promise<unknown> {
    if (!this.isOpen) return this.broken;
    const id = randomUUID();
    const answered = new Promise<Answer>((resolve) => this.#waiting.set(id, resolve));
    this.send({ type: 'control_request', request_id: id, request });
    const { response, error } = await answered;
    this.#waiting.delete(id);
    if (error === undefined) return response;
    throw new KumikiError('refused', `Claude Code refused "${request.subtype}": ${error}`);
  }

  stopListening(): void {
    this.listener = NOBODY;
  }

  close(): Promise<void> {
    this.isOpen = false;
    return this.program.end();
  }

  /** False if the line is no JSON. */
  #take(line: string): boolean {
    const json = jsonIn(line);
    if (json === undefined) return line.trim() === '';
    const { data: message } = messageSchema.safeParse(json);
    if (message) {
      this.listener.hear(message);
      return true;
    }
    const { data: control } = controlSchema.safeParse(json);
    if (control?.type === 'control_request') void this.#answer(control.request_id, control.request);
    else if (control) this.#waiting.get(control.response.request_id)?.(control.response);
    return true;
  }

  async #answer(id: string, request: unknown): Promise<void> {
    let answer: object;
    try {
      const response = await this.listener.answer(questionSchema.parse(request));
      answer = { subtype: 'success', response };
    } catch (error) {
      answer = { subtype: 'error', error: messageOf(error) };
    }
    this.send({ type: 'control_response', response: { ...answer, request_id: id } });
  }
}
