/** From the first date up to, and without, the second. The ledger's days are those of UTC, as the budgets' are. */
export interface Period {
  from: string;
  to: string;
}

const dayLength = 24 * 3600_000;

const dateOf = (time: number) => new Date(time).toISOString().slice(0, 10);

/** The calendar month that lies so many before the present one. */
export function month(ago: number, now: number): Period {
  const today = new Date(now);
  const start = (offset: number) => dateOf(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + offset));
  return { from: start(-ago), to: start(1 - ago) };
}

export function lastDays(days: number, now: number): Period {
  return { from: dateOf(now - (days - 1) * dayLength), to: dateOf(now + dayLength) };
}

export function datesIn({ from, to }: Period): string[] {
  const start = Date.parse(from);
  const length = (Date.parse(to) - start) / dayLength;
  return Array.from({ length }, (_, index) => dateOf(start + index * dayLength));
}
