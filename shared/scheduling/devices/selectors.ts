import { type DeviceTraits, IDENTITY } from '../../model/devices.ts';
import { truncate } from '../../model/text.ts';
import { obtain } from '../maps.ts';
import { compileSelector, summaryOf } from './cel/environment.ts';
import { celDevice } from './cel/values.ts';
import { fault, type Spend, TOO_MUCH_WORK, type Trouble, unjudged } from './trouble.ts';

/** The API server stores no longer one. */
const LONGEST_EXPRESSION = 10 * 1024;

/** A loop can come upon an attribute without naming it. */
const LOOP = /\.\s*(all|exists\w*|map|filter|transformList)\s*\(/;

export type Match = boolean | Trouble;

const quoted = (expression: string): string => `\`${truncate(expression.trim().replace(/\s+/g, ' '), 200)}\``;

/** A trouble stands for a selector that is evaluated on no device, or on no more. */
type Compiled = Trouble | ((device: DeviceTraits, spend: Spend) => Match);

/** The device selectors of one plan. Each is compiled once, and evaluated once for all devices that look alike to it. */
export class Selectors {
  readonly #compiled = new Map<string, Compiled>();
  readonly #looks = new Map<string, DeviceTraits>();
  readonly #lookOf = new WeakMap<DeviceTraits, DeviceTraits>();

  /** As in the scheduler, a selector is not evaluated once an earlier one has refused the device. */
  match(expressions: readonly string[], device: DeviceTraits, spend: Spend): Match {
    for (const expression of expressions) {
      const compiled = this.#get(expression, spend);
      const match = typeof compiled === 'function' ? compiled(device, spend) : compiled;
      if (match !== true) return match;
    }
    return true;
  }

  unevaluable(expressions: readonly string[], spend: Spend): Trouble | undefined {
    return expressions
      .values()
      .map((expression) => this.#get(expression, spend))
      .find((compiled) => typeof compiled === 'object');
  }

  #get(expression: string, spend: Spend): Compiled {
    const steps = this.#compiled.has(expression) ? 1 : 200 + 10 * Math.min(expression.length, LONGEST_EXPRESSION);
    return spend(steps) ? obtain(this.#compiled, expression, () => this.#compile(expression)) : TOO_MUCH_WORK;
  }

  /** The first device that differed from this one in nothing but its serial numbers. */
  #alike(device: DeviceTraits): DeviceTraits {
    return obtain(this.#lookOf, device, () => {
      const attributes = Object.entries(device.attributes).map((entry) => (IDENTITY.test(entry[0]) ? entry[0] : entry));
      return obtain(this.#looks, JSON.stringify([device.driver, attributes, device.capacity]), () => device);
    });
  }

  #compile(expression: string): Compiled {
    const has = `has the device selector ${quoted(expression)}`;
    let evaluate: ReturnType<typeof compileSelector>;
    try {
      if (expression.length > LONGEST_EXPRESSION) throw new Error('it is longer than 10 KiB');
      evaluate = compileSelector(expression);
    } catch (error) {
      return unjudged(`${has}, which Davit cannot evaluate (${truncate(summaryOf(error), 200)})`);
    }
    const seesIdentity = IDENTITY.test(expression) || LOOP.test(expression);
    const known = new Map<DeviceTraits, Match>();
    return (device, spend) =>
      obtain(known, seesIdentity ? device : this.#alike(device), () => {
        const { outcome, cost } = evaluate(celDevice(device));
        spend(20 + 2 * cost);
        if (typeof outcome === 'boolean') return outcome;
        if (outcome !== 'TooCostly')
          return fault(`${has}, which fails on a device of ${device.driver} (${truncate(outcome.error, 200)})`);
        const tooCostly = unjudged(`${has}, which costs more to evaluate than Davit allows`);
        this.#compiled.set(expression, tooCostly);
        return tooCostly;
      });
  }
}
