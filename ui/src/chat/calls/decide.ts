import { toast } from '../../components/toast.svelte';
import { errorMessage, pb, statusOf, type ToolCall } from '../../lib/api';
import { t } from '../../lib/i18n';
import type { Conversation } from '../../sync/conversation.svelte';

export interface Decision {
  approve: boolean;
  reason?: string;
  /** Also approves this tool for the rest of the chat. */
  remember?: boolean;
}

/**
 * Answers a pending call. A repeat is harmless, since the server keeps the first decision. It is never queued for
 * later: a call must not run at a time when its user no longer expects it.
 */
export async function decide(conversation: Conversation, call: ToolCall, decision: Decision) {
  try {
    const path = `/api/chat/tool-calls/${call.id}/decision`;
    const decided = await pb.send<ToolCall>(path, { method: 'POST', body: decision });
    conversation.updateCalls(call.task, [decided]);
  } catch (cause) {
    const status = statusOf(cause);
    if ([0, 502, 503, 504].includes(status)) {
      throw new Error(t('The server cannot be reached, so your answer may not have arrived. Try again.'), {
        cause,
      });
    }
    if (status !== 409) throw cause;
    // Its question is about to go, and would take the message along.
    toast(errorMessage(cause));
  } finally {
    conversation.invalidate();
  }
}
