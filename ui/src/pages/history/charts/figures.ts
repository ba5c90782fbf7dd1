export function sumOf(counts: { chats: number }[]): number {
  return counts.reduce((total, { chats }) => total + chats, 0);
}

/** The start of the day so many days after a date's, by the reader's calendar: not every day has 24 hours. */
export function dayAfter(date: Date, days: number): Date {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
}

/** So many days, of which `today` is the last. */
export function lastDays(days: number, today: Date): { from: string; to: string } {
  return { from: dayAfter(today, 1 - days).toISOString(), to: dayAfter(today, 1).toISOString() };
}

/** Cuts a period's days into at most so many runs of one length. Only the first can be shorter. */
export function runsOf(days: number, most: number): { start: number; end: number }[] {
  const length = Math.ceil(days / Math.max(1, most));
  const count = Math.ceil(days / length);
  return Array.from({ length: count }, (_, index) => {
    const end = days - (count - 1 - index) * length;
    return { start: Math.max(0, end - length), end };
  });
}
