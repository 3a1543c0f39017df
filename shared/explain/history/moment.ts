import { InputError } from '../../model/errors.ts';
import { truncate } from '../../model/text.ts';
import { DAY, formatInstant, HOUR, type Instant, MINUTE, type Millis, SECOND } from '../../model/time.ts';

/** A time as a person gave it. `03:12` is a whole minute, and a date a whole day. */
export interface Moment {
  readonly first: Instant;
  readonly last: Instant;
  /** Says which zone was taken, for a time without one. */
  readonly reading?: string;
}

const FORMS = '03:12, "2026-01-15 03:12", 2026-01-15T03:12:00Z or "2h ago"';

const UNITS: readonly [RegExp, Millis][] = [
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const TERM = /(\d{1,6}(?:\.\d+)?) ?([a-z]+) ?/gy;

function ageIn(text: string): Millis | undefined {
  const written = text.replace(/^(now ?)?- ?| ?ago$/g, '');
  const terms = [...written.matchAll(TERM)];
  const age = terms.reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN),
    0,
  );
  return terms.length > 0 && terms.map(([term]) => term).join('') === written && age >= 0 ? age : undefined;
}

const DATE = /(?<date>\d{4}-\d\d-\d\d|today|yesterday)/;
const CLOCK = /(?<hour>\d\d?)(?::(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>\.\d+)?)?|(?= ?[ap]m)) ?(?<half>[ap]m)?/;
/** Go prints the zone's name after its offset. */
const ZONE = /(?:(?<zone>z|utc|gmt|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)(?:(?<=\d) [a-z]{3,5})?)/;
const WRITTEN = new RegExp(`^${DATE.source}?(?:t|,? (?:at )?)?(?:${CLOCK.source})? ?${ZONE.source}?$`);

const two = (value: number | string): string => String(value).padStart(2, '0');

function offsetOf(zone: string): Millis {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

function calendarTimeIn(text: string, now: Instant): Moment | undefined {
  const { date, hour, minute = '00', second, fraction = '', half, zone } = WRITTEN.exec(text)?.groups ?? {};
  // 2026-01-15-03 is more likely an hour than an offset.
  if ((!hour && (!date || /\d/.test(zone ?? ''))) || (half && Number(hour) > 12)) return undefined;
  const offset = zone ? offsetOf(zone) : -new Date(now).getTimezoneOffset() * MINUTE;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour ?? 0);
  const dayOf = (instant: Instant): string => formatInstant(instant).slice(0, 10);
  // Without a zone, `Date` takes the machine's, with the summer time of that day.
  const on = (day: Instant): Instant => {
    const wall = `${dayOf(day)}T${two(hours)}:${minute}:${second ?? '00'}${fraction}`;
    return zone ? Date.parse(`${wall}Z`) - offset : Date.parse(wall);
  };

  const today = now + offset;
  const isYesterday = date === 'yesterday' || (!date && on(today) > now);
  const isDated = date !== undefined && /^\d/.test(date);
  const day = isDated ? Date.parse(date) : today - (isYesterday ? DAY : 0);
  // `Date` would take 30 February for a day in March.
  if (Number.isNaN(day) || (isDated && dayOf(day) !== date) || Number.isNaN(on(day))) return undefined;
  const first = on(day);
  const end = hour ? first + (fraction ? 1 : second ? SECOND : MINUTE) : on(day + DAY);
  const { timeZone = 'UTC' } = Intl.DateTimeFormat().resolvedOptions();
  const reading = zone ? undefined : `Took the time to be in the zone ${timeZone}.`;
  return { first, last: end - 1, reading };
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** `kubectl describe` prints `Thu, 15 Jan 2026 03:12:00 +0000`. */
const withIsoDate = (text: string): string =>
  text.replace(
    /^(?:[a-z]{3}, )?(\d\d?) ([a-z]{3}) (\d{4})/,
    (_, day, month, year) => `${year}-${two(MONTHS.indexOf(month) + 1)}-${two(day)}`,
  );

/** A time of day alone is the latest such time. `name` is the flag or field, for the error. */
export function parseMoment(written: string, now: Instant, name: string): Moment {
  const text = truncate(written.trim().toLowerCase().replace(/\s+/g, ' '), 80);
  const age = text === 'now' ? 0 : ageIn(text);
  const moment = age === undefined ? calendarTimeIn(withIsoDate(text), now) : { first: now - age, last: now - age };
  if (moment && moment.first >= 0) return moment;
  throw new InputError(`${name}: ${JSON.stringify(text)} is no time that Davit can read; write it like ${FORMS}`);
}
