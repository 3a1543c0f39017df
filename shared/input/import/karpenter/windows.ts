// Karpenter's windows are a cron schedule and a duration. Davit's are two schedules, and must not overlap themselves.
import { DAY, HOUR, MINUTE, type Millis } from '../../../model/time.ts';
import { nextTime, type Window } from '../../../model/window.ts';

const WEEK = 7 * DAY;
/** A Sunday's midnight, so that days from it are cron's days of the week. */
const SUNDAY = Date.UTC(2023, 0, 1);
const MOST_WINDOWS = 24;
const SHORTEST_MONTH = 28;

const MACROS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

/** From Sunday's midnight. The last may run into the next week. */
interface Stretch {
  readonly from: Millis;
  to: Millis;
}

const timeOfDay = (at: Millis): string => `${(at % HOUR) / MINUTE} ${Math.floor((at % DAY) / HOUR)}`;

/** The stretches of a week that the schedule covers, with those that touch made one. */
function stretchesOf(cron: string, duration: Millis): Stretch[] {
  const next = (after: Millis): Millis => (nextTime(cron, 'UTC', SUNDAY + after) ?? Number.NaN) - SUNDAY;
  const stretches: Stretch[] = [];
  for (let from = next(-MINUTE); from < WEEK; from = next(from)) {
    const last = stretches.at(-1);
    if (last && from <= last.to) last.to = from + duration;
    else stretches.push({ from, to: from + duration });
  }
  const [first, last] = [stretches[0], stretches.at(-1)];
  if (first && last && first !== last && first.from + WEEK <= last.to) {
    last.to = first.to + WEEK;
    stretches.shift();
  }
  return stretches;
}

function weekly(cron: string, duration: Millis): Window[] | 'Always' | undefined {
  const stretches = stretchesOf(cron, duration);
  if (stretches.some(({ from, to }) => to - from >= WEEK)) return 'Always';
  const alike = [...Map.groupBy(stretches, ({ from, to }) => `${from % DAY}+${to - from}`).values()];
  if (alike.length > MOST_WINDOWS) return undefined;
  const cronOf = (times: readonly Millis[]): string => {
    const days = times.map((at) => Math.floor(at / DAY) % 7).sort();
    return `${timeOfDay(times[0] ?? 0)} * * ${days.length === 7 ? '*' : days.join()}`;
  };
  return alike.map((each) => ({
    start: cronOf(each.map(({ from }) => from)),
    end: cronOf(each.map(({ to }) => to)),
    timezone: 'UTC',
  }));
}

/** Cron can name the end only if that is on the same day, or on a day that each of the months has. */
function byDate(fields: readonly string[], duration: Millis): Window[] | undefined {
  const [minute, hour, day, month, weekday] = fields;
  const to = Number(hour) * HOUR + Number(minute) * MINUTE + duration;
  const lastDay = Number(day) + Math.floor(to / DAY);
  if (!(to < DAY || (weekday === '*' && lastDay <= SHORTEST_MONTH))) return undefined;
  const end = `${timeOfDay(to)} ${to < DAY ? day : lastDay} ${month} ${weekday}`;
  return [{ start: fields.join(' '), end, timezone: 'UTC' }];
}

/** Undefined when no few windows say the same. Throws when the schedule is no cron. */
export function windowsOf(schedule: string, duration: Millis): Window[] | 'Always' | undefined {
  const fields = (MACROS.get(schedule.trim()) ?? schedule).trim().replaceAll('?', '*').split(/\s+/);
  const cron = fields.join(' ');
  if (nextTime(cron, 'UTC', SUNDAY) === undefined) return [];
  const whole = Math.ceil(duration / MINUTE) * MINUTE;
  return fields[2] === '*' && fields[3] === '*' ? weekly(cron, whole) : byDate(fields, whole);
}
