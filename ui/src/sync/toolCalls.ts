import type { ToolCall } from '../lib/api';

/** How far a call has come. Every other status is an end. */
const progress = (call: ToolCall) => ['pending', 'approved', 'started', call.status].indexOf(call.status);

function isLater(offered: ToolCall, held: ToolCall): boolean {
  return offered.updated === held.updated
    ? progress(offered) > progress(held)
    : offered.updated > held.updated;
}

/**
 * Lays news of calls over the held ones. Stream, polls and answers overtake each other, so the later version of each
 * call wins. With nothing new, it gives `held` itself.
 */
export function mergeCalls(held: ToolCall[], offered: ToolCall[]): ToolCall[] {
  const byId = new Map(held.map((call) => [call.id, call]));
  const news = offered.filter((call) => !byId.has(call.id) || isLater(call, byId.get(call.id)!));
  for (const call of news) byId.set(call.id, call);
  if (!news.length) return held;
  return [...byId.values()].sort((a, b) => a.step - b.step || a.position - b.position);
}
