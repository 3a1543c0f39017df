// Charts in plain SVG. Places along the time are percentages, so they fit any window without a script.

import { DAY, formatInstant, HOUR, type Instant, MINUTE } from '../../model/time.ts';
import type { Gap, Stretch } from '../history/course.ts';
import { html, type Markup } from './html.ts';

export interface Axis {
  readonly from: Instant;
  readonly to: Instant;
  readonly gaps: readonly Gap[];
}

/** The time is cut into this many slots for marks and read-outs, however many runs it has. */
const SLOTS = 200;
const HEIGHT = 84;
const MOST_TICKS = 8;
const STEPS = [1, 2, 5, 10, 15, 30].map((each) => each * MINUTE).concat([1, 2, 3, 6, 12].map((each) => each * HOUR));

const placeOf = (at: Instant, { from, to }: Axis): number =>
  Number((Math.max(0, Math.min(1, (at - from) / (to - from))) * 100).toFixed(3));

export const slotOf = (at: Instant, { from, to }: Axis): number =>
  Math.max(0, Math.min(SLOTS - 1, Math.floor(((at - from) / (to - from)) * SLOTS)));

/** `2026-01-15 03:12`, in UTC. */
export const minuteOf = (at: Instant): string => formatInstant(at).slice(0, 16).replace('T', ' ');

function ticksOf({ from, to }: Axis): Instant[] {
  const least = (to - from) / MOST_TICKS;
  const step = STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const first = Math.ceil(from / step) * step;
  return Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, index) => first + index * step);
}

function backdrop(axis: Axis): Markup {
  const lines = ticksOf(axis).map(
    (at) => html`<line x1="${placeOf(at, axis)}%" x2="${placeOf(at, axis)}%" y2="100%"/>`,
  );
  const gaps = axis.gaps.map(({ from, to }) => {
    const [left, right] = [placeOf(Date.parse(from), axis), placeOf(Date.parse(to), axis)];
    return html`<rect class="gap" x="${left}%" width="${(right - left).toFixed(3)}%" height="100%"><title>No records from ${from} to ${to}</title></rect>`;
  });
  return html`${lines}${gaps}<line x2="100%" y1="100%" y2="100%"/>`;
}

export function timeLabels(axis: Axis): Markup {
  const labels = ticksOf(axis).map((at, index) => {
    const place = placeOf(at, axis);
    const anchor = place < 4 ? 'start' : place > 96 ? 'end' : 'middle';
    const text = at % DAY === 0 ? new Date(at).toUTCString().slice(5, 11) : minuteOf(at).slice(11);
    return html`<text class="${index % 2 === 1 && 'minor'}" x="${place}%" y="14" text-anchor="${anchor}">${text}</text>`;
  });
  return html`<svg width="100%" height="18" aria-hidden="true">${labels}</svg>`;
}

export interface Series {
  readonly title: string;
  read(stretch: Stretch): number | undefined;
  write(value: number): string;
}

type Step = Pick<Stretch, 'from' | 'to'> & { readonly value: number };

/** One path for each time without a gap, with a corner only where the value changes. */
function pathsOf(steps: readonly Step[], top: number, axis: Axis): { area: string; outline: string } {
  let [area, outline, path] = ['', '', ''];
  for (const [index, { from, to, value }] of steps.entries()) {
    const [before, after] = [steps[index - 1], steps[index + 1]];
    const [x, y] = [placeOf(from, axis), (100 - (value / top) * 100).toFixed(1)];
    if (path === '') [area, path] = [`${area}M${x} 100`, `${x} ${y}`];
    else if (before?.value !== value) path += `H${x}V${y}`;
    if (after?.from === to) continue;
    path += `H${placeOf(to, axis)}`;
    [area, outline, path] = [`${area}L${path}V100Z`, `${outline}M${path}`, ''];
  }
  return { area, outline };
}

/** What a pointer shows: the highest value of each slot, with like neighbours joined. */
function probes(steps: readonly Step[], { write }: Series, axis: Axis): Markup[] {
  const highest: number[] = [];
  for (const { from, to, value } of steps) {
    for (let slot = slotOf(from, axis); slot <= slotOf(to, axis); slot++)
      highest[slot] = Math.max(highest[slot] ?? 0, value);
  }
  const timeOf = (slot: number): string => minuteOf(axis.from + (slot * (axis.to - axis.from)) / SLOTS);
  return highest.flatMap((value, slot) => {
    if (highest[slot - 1] === value) return [];
    let end = slot + 1;
    while (highest[end] === value) end++;
    return html`<rect class="probe" x="${(slot * 100) / SLOTS}%" width="${((end - slot) * 100) / SLOTS}%" height="100%"><title>At most ${write(value)}, from ${timeOf(slot)} to ${timeOf(end)}</title></rect>`;
  });
}

/** It runs from 0 to the peak. */
export function chart(series: Series, stretches: readonly Stretch[], axis: Axis): Markup | undefined {
  const steps = stretches.flatMap((stretch): Step[] => {
    const value = series.read(stretch);
    return value === undefined ? [] : [{ from: stretch.from, to: stretch.to, value }];
  });
  const last = steps.at(-1);
  if (!last) return undefined;
  const peak = steps.reduce((most, { value }) => Math.max(most, value), 0);
  const { area, outline } = pathsOf(steps, peak || 1, axis);
  const range = `peak ${series.write(peak)}, last ${series.write(last.value)}`;
  return html`<h3>${series.title} <small>${range}</small></h3>
    <svg width="100%" height="${HEIGHT}" role="img" aria-label="${series.title}: ${range}">${backdrop(axis)}
    <svg viewBox="0 0 100 100" preserveAspectRatio="none"><path class="area" d="${area}"/><path class="outline" d="${outline}"/></svg>
    ${probes(steps, series, axis)}</svg>`;
}

export interface Mark {
  readonly slot: number;
  /** That of its rows in the table. */
  readonly name: string;
  /** The id of the first of them. */
  readonly target: string;
  readonly title: string;
}

export function lane(title: string, note: string, tone: string, marks: readonly Mark[], axis: Axis): Markup {
  const links = marks.map(
    ({ slot, name, target, title: said }) =>
      html`<a href="#${target}" data-mark="${name}"><title>${said}</title><rect x="${(slot * 100) / SLOTS}%" y="2" width="${80 / SLOTS}%" height="12" rx="1"/></a>`,
  );
  return html`<h3>${title} <small>${note}</small></h3><svg class="${tone}" width="100%" height="16">${backdrop(axis)}${links}</svg>`;
}
