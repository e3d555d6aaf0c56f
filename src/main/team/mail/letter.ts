import type { Letter } from '../../../shared/messages/letter';
import type { Mail } from '../../../shared/messages/mail';
import { inFull } from '../../../shared/messages/mail-words';
import { contentOf } from '../../../shared/messages/structured-message';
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
