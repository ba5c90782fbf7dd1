import { createSubscriber } from 'svelte/reactivity';
import type { DateString } from './api';
import { formatDateTime, formatRelative, t } from './i18n';

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

const everyHalfMinute = createSubscriber((update) => {
  const timer = setInterval(update, minute / 2);
  return () => clearInterval(timer);
});

/** The time, which keeps whatever shows it up to date. */
export function now(): number {
  everyHalfMinute();
  return Date.now();
}

export function parseDate(date: DateString): Date {
  return new Date(date.replace(' ', 'T'));
}

export function formatDate(date: DateString): string {
  return date && formatDateTime(parseDate(date));
}

/** For a list: the time of a date that is today, else its day, with the year if that is another. */
export function briefDate(date: DateString, from: number): string {
  const [then, today] = [parseDate(date), new Date(from)];
  if (then.toDateString() === today.toDateString()) return formatDateTime(then, { timeStyle: 'short' });
  const year = then.getFullYear() === today.getFullYear() ? undefined : 'numeric';
  return formatDateTime(then, { year, month: 'short', day: 'numeric' });
}

/** "in 6 days", "in 3 hours", or "soon" for the last minute and after. */
export function timeLeft(deadline: DateString, from: number): string {
  const left = parseDate(deadline).getTime() - from;
  if (left < minute) return t('soon');
  const [size, unit] =
    left >= 2 * day
      ? ([day, 'day'] as const)
      : left >= hour
        ? ([hour, 'hour'] as const)
        : ([minute, 'minute'] as const);
  return formatRelative(Math.round(left / size), unit);
}

/** The heading that a date goes under in a list, by the reader's calendar. */
export function period(date: DateString, from: number): string {
  const midnight = (time: Date) => time.setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(new Date(from)) - midnight(parseDate(date))) / day);
  if (daysAgo < 1) return t('Today');
  if (daysAgo < 2) return t('Yesterday');
  if (daysAgo < 8) return t('Previous 7 days');
  return daysAgo < 31 ? t('Previous 30 days') : t('Earlier');
}
