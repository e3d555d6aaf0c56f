import { SYSTEM } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import type { RequestDraft } from '../../store/requests/registry';
import type { Background } from '../background';
import type { Requests } from '../requests/requests';

type Topic = 'budget' | 'account';

/** Asks whether the team may go on: once for the whole team, however many members run into the cause. */
export class SpendingQuestions {
  /** Aborting one withdraws its question. */
  readonly #open = new Map<Topic, AbortController>();

  constructor(
    private readonly requests: Requests,
    private readonly background: Background,
  ) {}

  isOpen(topic: Topic): boolean {
    return this.#open.has(topic);
  }

  withdraw(topic: Topic): void {
    this.#open.get(topic)?.abort();
  }

  /** What the last run asked about the API or the network is asked again if it still holds. */
  async withdrawEarlier(stands: (request: Request) => boolean): Promise<void> {
    for (const request of this.requests.pending) {
      if (request.sender === SYSTEM && !stands(request)) {
        await this.requests.withdraw(request.id, 'A new run has begun.');
      }
    }
  }

  /** A no ends the run, for the reason `ifRejected`. */
  ask(draft: RequestDraft<Topic>, ifRejected: string, onSettled?: () => void): void {
    const { requests, background } = this;
    if (this.isOpen(draft.type) || background.halted) return;
    const withdrawn = new AbortController();
    this.#open.set(draft.type, withdrawn);
    const signal = AbortSignal.any([withdrawn.signal, background.signal]);
    const ask = async (): Promise<void> => {
      try {
        const earlier = requests.pending.find(({ type }) => type === draft.type);
        const request: Request = earlier ?? (await requests.create(draft));
        const { status } = await requests.wait(request, signal);
        if (status === 'rejected') background.halt({ status: 'stopped', reason: ifRejected });
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        this.#open.delete(draft.type);
      }
      if (!background.signal.aborted) onSettled?.();
    };
    background.track(ask());
  }
}
