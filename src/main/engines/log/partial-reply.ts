import type Anthropic from '@anthropic-ai/sdk';
import type { Delta } from '../../../shared/agent/log';

/** What the user has been shown of a reply that is still on its way. */
export class PartialReply {
  /** Its thinking has no signature, so it is never sent back. */
  blocks: (Anthropic.TextBlock | Anthropic.ThinkingBlock)[] = [];

  add(delta: Delta): void {
    const last = this.blocks.at(-1);
    if (delta.kind === 'reset') {
      this.blocks = [];
    } else if (delta.kind === 'text') {
      if (last?.type === 'text') last.text += delta.text;
      else this.blocks.push({ type: 'text', text: delta.text, citations: null });
    } else if (delta.kind === 'thinking') {
      if (last?.type === 'thinking') last.thinking += delta.text;
      else this.blocks.push({ type: 'thinking', thinking: delta.text, signature: '' });
    }
  }
}
