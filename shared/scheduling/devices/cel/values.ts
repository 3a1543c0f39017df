// The two types that Kubernetes adds to CEL, and a device as its selectors see it.
import type { Attribute, DeviceTraits } from '../../../model/devices.ts';
import { parseThousandths } from '../../../model/quantity.ts';
import { compareText } from '../../../model/text.ts';
import { obtain } from '../../maps.ts';

export const compareNumbers = (a: bigint, b: bigint): number => Number(a > b) - Number(a < b);

export class Quantity {
  readonly thousandths: bigint;

  constructor(thousandths: bigint) {
    this.thousandths = thousandths;
  }

  static parse(text: string): Quantity | undefined {
    const amount = /\s|^-\+/.test(text) ? undefined : parseThousandths(text.replace(/^-/, ''));
    return amount === undefined ? undefined : new Quantity(text.startsWith('-') ? -amount : amount);
  }

  compareTo(other: Quantity): number {
    return compareNumbers(this.thousandths, other.thousandths);
  }
}

const NUMBER = '(0|[1-9]\\d{0,18})';
const SEMVER = new RegExp(`^${NUMBER}\\.${NUMBER}\\.${NUMBER}(?:-([\\dA-Za-z.-]+))?(?:\\+[\\dA-Za-z.-]+)?$`);

/** Numbers rank below words. */
function compareIdentifiers(a: string, b: string): number {
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aIsNumber !== bIsNumber) return aIsNumber ? -1 : 1;
  return (aIsNumber ? Math.sign(a.length - b.length) : 0) || compareText(a, b);
}

export class Semver {
  readonly numbers: readonly bigint[];
  readonly #prerelease: readonly string[];

  constructor(numbers: readonly bigint[], prerelease: readonly string[]) {
    this.numbers = numbers;
    this.#prerelease = prerelease;
  }

  /** To normalize is to drop a leading v and leading zeros, and to add the numbers that are missing. */
  static parse(text: string, normalizes = false): Semver | undefined {
    const normal = (): string =>
      text.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, (_, ...numbers: string[]) =>
        [0, 1, 2].map((at) => BigInt(numbers[at] ?? 0)).join('.'),
      );
    const match = SEMVER.exec(normalizes ? normal() : text);
    return match ? new Semver(match.slice(1, 4).map(BigInt), match[4]?.split('.') ?? []) : undefined;
  }

  compareTo(other: Semver): number {
    const [own, others] = [this.#prerelease, other.#prerelease];
    const orders = [
      ...this.numbers.map((number, at) => compareNumbers(number, other.numbers[at] ?? 0n)),
      Number(own.length === 0) - Number(others.length === 0),
      ...own.slice(0, others.length).map((identifier, at) => compareIdentifiers(identifier, others[at] ?? '')),
      Math.sign(own.length - others.length),
    ];
    return orders.find((order) => order !== 0) ?? 0;
  }
}

function celValue(attribute: Attribute): unknown {
  if (typeof attribute === 'object') return Semver.parse(attribute.version);
  return typeof attribute === 'number' ? BigInt(Math.trunc(attribute)) : attribute;
}

/** An unknown domain gives an empty map. The library knows a map by its constructor, so this is no subclass. */
function byDomain<Written>(
  driver: string,
  written: Readonly<Record<string, Written>>,
  convert: (value: Written) => unknown,
): Map<string, Map<string, unknown>> {
  const domains = new Map<string, Map<string, unknown>>();
  for (const [key, value] of Object.entries(written)) {
    const slash = key.indexOf('/');
    obtain(domains, slash < 0 ? driver : key.slice(0, slash), () => new Map()).set(
      key.slice(slash + 1),
      convert(value),
    );
  }
  const get = domains.get.bind(domains);
  return Object.assign(domains, { get: (domain: string) => get(domain) ?? new Map() });
}

export const celDevice = ({ driver, attributes, capacity }: DeviceTraits): object => ({
  driver,
  attributes: byDomain(driver, attributes, celValue),
  capacity: byDomain(driver, capacity, Quantity.parse),
});
