import { sumOf } from '../../model/sum.ts';
import { count, listOf, sentences } from '../../model/text.ts';
import { obtain } from '../../scheduling/maps.ts';
import { difference } from '../cost/money.ts';
import { type Advice, type Advised, monthlyAmount } from './advice.ts';
import { type Baseline, type Kept, keptNodes, liftsOn } from './baseline.ts';
import { type Lift, lifted } from './lifts.ts';
import { type Settled, type Settler, savingOf } from './settle.ts';

const MOST_MESSAGES = 3;
/** Finding the lifts that a set can do without takes a trial for each. */
const MOST_PARED = 12;

/** Lifts that are tried together, with the price of the nodes that they might free. */
interface Trial {
  readonly lifts: readonly Lift[];
  readonly price: number;
}

const keyOf = (lifts: readonly Lift[]): string => JSON.stringify(lifts.map(({ fix }) => fix).sort());

/** All that is on one node, all of one reason, and everything. The dearest come first. */
function trialsFor(kept: readonly Kept[]): Trial[] {
  const ofNodes = [...Map.groupBy(kept, ({ lifts }) => keyOf(lifts)).values()];
  const isOfOneReason = ({ lifts }: Kept): boolean => lifts.every(({ reason }) => reason === lifts[0]?.reason);
  const ofReasons = [...Map.groupBy(kept.filter(isOfOneReason), ({ lifts }) => lifts[0]?.reason).values()];
  const trials = [...ofNodes, ...ofReasons, kept].map((nodes) => ({
    lifts: liftsOn(nodes),
    price: sumOf(nodes, ({ price }) => price),
  }));
  return [...new Map(trials.map((trial) => [keyOf(trial.lifts), trial])).values()]
    .filter(({ price }) => price > 0)
    .sort((a, b) => b.price - a.price || a.lifts.length - b.lifts.length);
}

interface Result extends Pick<Trial, 'lifts'> {
  readonly saving: number;
  readonly advice: Advice;
}

/** A minimum need only come down to the size that its group settles at. */
function fixOf({ fix, minimumOf }: Lift, { plan }: Settled): string {
  const size = plan.groups.find(({ group }) => group === minimumOf)?.targetSize;
  return size === undefined ? fix : fix.replace(/\.$/, ` to ${size}.`);
}

function adviceOn(lifts: readonly Lift[], saving: number, before: Settled, after: Settled): Advice {
  const fewer = before.plan.nodes.length - after.plan.nodes.length;
  const effect = fewer > 0 ? `the cluster needs ${count(fewer, 'node')} fewer` : 'its pods fit on cheaper nodes';
  const more = lifts.length - MOST_MESSAGES;
  return {
    kind: 'Blocker',
    subject: listOf([...new Set(lifts.map(({ reason }) => reason))].sort()),
    message: sentences(
      ...lifts.slice(0, MOST_MESSAGES).map(({ message }) => message),
      more > 0 && `The fix names ${count(more, 'more blocker')}.`,
      lifts.length === 1
        ? `Without that, ${effect}.`
        : `With these ${lifts.length} lifted together, ${effect}. Apart they save less, or nothing.`,
    ),
    fix: sentences(...lifts.map((lift) => fixOf(lift, after))),
    monthlySaving: monthlyAmount(saving),
  };
}

function resultOf(lifts: readonly Lift[], before: Settled, after: Settled): Result {
  const saving = savingOf(before, after);
  return { lifts, saving, advice: adviceOn(lifts, saving, before, after) };
}

/** Whether it saves more than its parts do, each lifted by itself. */
function beatsItsParts({ lifts, saving }: Result, advised: readonly Result[]): boolean {
  const unused = new Set(lifts.map(({ fix }) => fix));
  let ofParts = 0;
  for (const part of advised.toSorted((a, b) => b.saving - a.saving)) {
    if (!part.lifts.every(({ fix }) => unused.has(fix))) continue;
    for (const { fix } of part.lifts) unused.delete(fix);
    ofParts += part.saving;
  }
  return difference(saving, ofParts) > 0;
}

/** Without the lifts that it saves as much without. */
function pared(whole: Result, attempt: (lifts: readonly Lift[]) => Result | undefined): Result {
  let result = whole;
  for (const lift of whole.lifts.length <= MOST_PARED ? whole.lifts : []) {
    const less = result.lifts.length > 1 ? attempt(result.lifts.filter((each) => each !== lift)) : undefined;
    if (less && less.saving >= result.saving) result = less;
  }
  return result;
}

/** The blockers whose lifting saves something. Those on one node save only together, and so are one piece of advice. */
export function blockerAdvice(baseline: Baseline, settler: Settler): Advised {
  const known = new Map<string, Result | undefined>();
  const attempt = (lifts: readonly Lift[]): Result | undefined =>
    obtain(known, keyOf(lifts), () => {
      const after = settler.settle(lifted(baseline.start, lifts));
      return after && resultOf(lifts, baseline, after);
    });
  const trials = trialsFor(keptNodes(baseline).filter(({ mayGo }) => mayGo));
  const results = trials.flatMap(({ lifts }) => (settler.isSpent ? [] : (attempt(lifts) ?? [])));
  const advised: Result[] = [];
  for (const whole of results.toSorted((a, b) => a.lifts.length - b.lifts.length)) {
    const result = beatsItsParts(whole, advised) && (settler.isSpent ? whole : pared(whole, attempt));
    if (result && beatsItsParts(result, advised)) advised.push(result);
  }
  const partly = `Of ${count(trials.length, 'way')} to lift blockers, there was time for the ${results.length} on the dearest nodes.`;
  return { advice: advised.map(({ advice }) => advice), notes: results.length < trials.length ? [partly] : [] };
}
