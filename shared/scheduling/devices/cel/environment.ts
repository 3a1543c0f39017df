// CEL as Kubernetes offers it to device selectors. URLs, addresses and formats are left out.
import type { Environment, Optional } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';
import { obtain } from '../../maps.ts';
import { stepsToCompile } from '../../patterns.ts';
import { loadCel } from './library.ts';
import { rewrite } from './rewrite.ts';
import { compareNumbers, Quantity, Semver } from './values.ts';

/** For one selector on one device. A usual one takes about 30. */
const MOST_COST = 10_000;
const LONGEST_TEXT = 2000;
/** One object for all, as a loop may meet it at every turn. */
const TOO_COSTLY = new Error('too costly');

/** What the running evaluation may still cost. Evaluations never overlap. */
let left = 0;
let patterns = new Map<string, RE2JS>();

function spend(cost: number | bigint): true {
  // A selector in a file, which no API server has checked, can call this too.
  left -= Math.abs(Number(cost));
  if (left < 0) throw TOO_COSTLY;
  return true;
}

const isPlainMap = (value: unknown): value is object => (value as object | null)?.constructor === Object;

const isOptional = (value: unknown): value is Optional => Object.prototype.toString.call(value) === '[object optional]';

function pairsOf(value: unknown): unknown[][] {
  if (Array.isArray(value)) return value.map((item, index) => [BigInt(index), item]);
  return value instanceof Map ? [...value] : isPlainMap(value) ? Object.entries(value) : [];
}

function paid<Value>(value: Value): Value {
  if (typeof value === 'string' || value instanceof Uint8Array)
    spend(value.length > LONGEST_TEXT ? Number.POSITIVE_INFINITY : 1 + (value.length >> 3));
  else spend(1);
  if (typeof value !== 'object') return value;
  for (const [, item] of pairsOf(value)) paid(item);
  if (isOptional(value) && value.hasValue()) paid(value.value());
  return value;
}

function orThrow<Value>(value: Value | undefined, fault: string): Value {
  if (value === undefined) throw new Error(fault);
  return value;
}

function patternFor(text: string, pattern: string): RE2JS {
  const steps = stepsToCompile(pattern);
  spend(steps * (1 + text.length / 64));
  return obtain(patterns, pattern, () => RE2JS.compile(pattern));
}

function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = patternFor(text, pattern).matcher(text);
  const found: string[] = [];
  while ((most < 0 || found.length < most) && spend(1 + (text.length >> 3)) && matcher.find())
    found.push(matcher.group() ?? '');
  return found;
}

function compare(a: unknown, b: unknown): number {
  if (a instanceof Quantity && b instanceof Quantity) return a.compareTo(b);
  if (a instanceof Semver && b instanceof Semver) return a.compareTo(b);
  if (typeof a === 'object' || typeof a !== typeof b) throw new Error('these values cannot be compared');
  return compareNumbers(a as bigint, b as bigint);
}

function isEqual(a: unknown, b: unknown): boolean {
  spend(1);
  const isOrdered = (a instanceof Quantity || a instanceof Semver) && a.constructor === (b as object)?.constructor;
  if (isOrdered) return compare(a, b) === 0;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isEqual(item, b[at]));
  return [typeof a, typeof b].sort().join() === 'bigint,number' ? Number(a) === Number(b) : a === b;
}

const contains = (list: unknown[], items: unknown[]): boolean =>
  items.every((item) => list.some((own) => isEqual(own, item)));

const least = (list: unknown[], sign: number): unknown =>
  orThrow(list.toSorted((a, b) => sign * compare(a, b))[0], 'the list is empty');

const thousandthsOf = (amount: Quantity | bigint): bigint =>
  amount instanceof Quantity ? amount.thousandths : amount * 1000n;

const isInteger = ({ thousandths }: Quantity): boolean =>
  thousandths % 1000n === 0n && BigInt.asIntN(64, thousandths / 1000n) === thousandths / 1000n;

type Functions = Record<string, (...args: never[]) => unknown>;

const OWN: Functions = {
  'paid(dyn): dyn': paid,
  'spend(int): bool': spend,
  'pairsOf(dyn): list<dyn>': pairsOf,
  'membersOf(dyn): dyn': (value: unknown) => (value instanceof Map ? [...value.keys()] : value),
};

const QUANTITIES: Functions = {
  'quantity(string): Quantity': (text: string) => orThrow(Quantity.parse(text), `${text} is no quantity`),
  'isQuantity(string): bool': (text: string) => Quantity.parse(text) !== undefined,
  'sign(Quantity): int': ({ thousandths }: Quantity) => BigInt(compareNumbers(thousandths, 0n)),
  'Quantity.sign(): int': ({ thousandths }: Quantity) => BigInt(compareNumbers(thousandths, 0n)),
  'Quantity.isInteger(): bool': isInteger,
  'Quantity.asInteger(): int': (amount: Quantity) =>
    orThrow(isInteger(amount) ? amount.thousandths / 1000n : undefined, 'the quantity is no integer'),
  'Quantity.asApproximateFloat(): double': ({ thousandths }: Quantity) => Number(thousandths) / 1000,
  'Quantity.add(dyn): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.thousandths + thousandthsOf(b)),
  'Quantity.sub(dyn): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.thousandths - thousandthsOf(b)),
};

const semver = (text: string, normalizes?: boolean): Semver =>
  orThrow(Semver.parse(text, normalizes), `${text} is no semantic version`);
const isSemver = (text: string, normalizes?: boolean): boolean => Semver.parse(text, normalizes) !== undefined;

const VERSIONS: Functions = {
  'semver(string): Semver': semver,
  'semver(string, bool): Semver': semver,
  'isSemver(string): bool': isSemver,
  'isSemver(string, bool): bool': isSemver,
  'Semver.major(): int': ({ numbers }: Semver) => numbers[0],
  'Semver.minor(): int': ({ numbers }: Semver) => numbers[1],
  'Semver.patch(): int': ({ numbers }: Semver) => numbers[2],
};

const comparisonsOf = (type: string): Functions => ({
  [`${type}.compareTo(${type}): int`]: (a: unknown, b: unknown) => BigInt(compare(a, b)),
  [`${type}.isGreaterThan(${type}): bool`]: (a: unknown, b: unknown) => compare(a, b) > 0,
  [`${type}.isLessThan(${type}): bool`]: (a: unknown, b: unknown) => compare(a, b) < 0,
});

const STRINGS: Functions = {
  'string.matchesRe2(string): bool': (text: string, pattern: string) => patternFor(text, pattern).matcher(text).find(),
  'string.find(string): string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.charAt(int): string': (text: string, at: bigint) =>
    orThrow([...text, ''][Number(at)], `the index ${at} is out of range`),
  'string.replace(string, string): string': (text: string, old: string, fresh: string) =>
    text.replaceAll(old, () => paid(fresh)),
};

const LISTS: Functions = {
  'list.isSorted(): bool': (list: unknown[]) => list.every((item, at) => at === 0 || compare(list[at - 1], item) <= 0),
  'list.min(): dyn': (list: unknown[]) => least(list, 1),
  'list.max(): dyn': (list: unknown[]) => least(list, -1),
  'list.sum(): dyn': (list: bigint[]) => (list.length > 0 ? list.reduce((sum, item) => sum + item) : 0n),
  'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.findIndex((own) => isEqual(own, item))),
  'list.lastIndexOf(dyn): int': (list: unknown[], item: unknown) =>
    BigInt(list.findLastIndex((own) => isEqual(own, item))),
  'sets_contains(list, list): bool': contains,
  'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) => contains(a, b) && contains(b, a),
  'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => b.some((item) => contains(a, [item])),
};

function createEnvironment(): Environment {
  // Writing a selector out again about triples its depth.
  const options = { enableOptionalTypes: true, homogeneousAggregateLiterals: false, limits: { maxDepth: 500 } };
  const environment = new (loadCel().Environment)(options).registerVariable('device', 'dyn');
  const functions = { ...OWN, ...QUANTITIES, ...VERSIONS, ...STRINGS, ...LISTS };
  for (const [name, type] of Object.entries({ Quantity, Semver })) {
    environment.registerType(name, { ctor: type, fields: {} }).registerOperator(`${name} == ${name}`, isEqual);
    Object.assign(functions, comparisonsOf(name));
  }
  for (const [signature, handler] of Object.entries(functions))
    environment.registerFunction(signature, handler as (...args: unknown[]) => unknown, { async: false });
  return environment;
}

let environment: Environment | undefined;

export interface Evaluation {
  /** An error is the selector's own. `TooCostly` is Davit's limit, which is lower than the scheduler's. */
  readonly outcome: boolean | 'TooCostly' | { readonly error: string };
  readonly cost: number;
}

export const summaryOf = (error: unknown): string =>
  (error as { summary?: string }).summary ?? (error as Error).message;

/** Throws if the expression is no CEL, or uses a function that is not here. */
export function compileSelector(expression: string): (device: object) => Evaluation {
  environment ??= createEnvironment();
  const program = environment.parse(rewrite(environment.parse(expression).ast));
  const { error } = program.check();
  if (error) throw error;
  const own = new Map<string, RE2JS>();
  function outcomeOn(device: object): Evaluation['outcome'] {
    try {
      const result: unknown = program({ device });
      return typeof result === 'boolean' ? result : { error: 'the result is neither true nor false' };
    } catch (thrown) {
      return { error: summaryOf(thrown) };
    }
  }
  return (device) => {
    [left, patterns] = [MOST_COST - (expression.length >> 3), own];
    const outcome = outcomeOn(device);
    // `||` and `exists` pass over errors, so only the count tells.
    return left < 0 ? { outcome: 'TooCostly', cost: MOST_COST } : { outcome, cost: Math.ceil(MOST_COST - left) };
  };
}
