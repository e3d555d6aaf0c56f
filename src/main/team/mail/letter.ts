import type { Letter } from '../../../shared/letter';
import type { Mail } from '../../../shared/mail';
import { inFull } from '../../../shared/mail-words';
import { contentOf } from '../../../shared/structured-message';
import { paragraphs } from '../../lib/text';

export function letterOf(mail: Mail): Letter {
  const { id, from } = mail;
  const content = contentOf(mail);
  if (content.kind !== 'message') return { id, from, text: mail.text };
  const { message } = content;
  return {
    id,
    from,
    text: paragraphs(...inFull(message, from)),
    type: message.type,
    requestId: 'requestId' in message ? message.requestId : undefined,
    taskId: 'taskId' in message ? message.taskId : undefined,
  };
}
