/** Amounts by resource name: CPU in millicores, everything else in whole units. */
export type Resources = Readonly<Record<string, number>>;

export const MEBIBYTE = 2 ** 20;
export const GIBIBYTE = 2 ** 30;

const QUANTITY = /^\+?(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d{1,3})|([numkMGTPE]))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const BINARY_PREFIXES = 'KMGTPE';

/** Arithmetic on many digits takes more than linear time. */
const LONGEST_SPELLING = 1000;

/** The scheduler counts in 64 bits. An infinite amount would make the sums of a whole node meaningless. */
const MOST_AMOUNT = 2 ** 63;

const divideUp = (amount: bigint, divisor: bigint): bigint => (amount + divisor - 1n) / divisor;

/**
 * A Kubernetes quantity in thousandths, rounded up as the API server stores it. The scheduler adds
 * quantities at this precision and rounds only the sum, so sums must be taken here too.
 */
export function parseThousandths(quantity: string | number): bigint | undefined {
  const spelling = String(quantity).trim();
  const match = spelling.length <= LONGEST_SPELLING && QUANTITY.exec(spelling);
  if (!match) return undefined;
  const [, whole, fraction = '', binary, exponent, decimal = ''] = match;
  const digits = BigInt(`${whole}${fraction}`) << BigInt(binary ? 10 * (BINARY_PREFIXES.indexOf(binary) + 1) : 0);
  const power = 3 - fraction.length + Number(exponent ?? DECIMAL_EXPONENTS[decimal] ?? 0);
  return power >= 0 ? digits * 10n ** BigInt(power) : divideUp(digits, 10n ** BigInt(-power));
}

export function amountOf(resource: string, thousandths: bigint): number {
  return Math.min(Number(resource === 'cpu' ? thousandths : divideUp(thousandths, 1000n)), MOST_AMOUNT);
}

export function parseAmount(resource: string, quantity: string | number): number | undefined {
  const thousandths = parseThousandths(quantity);
  return thousandths === undefined ? undefined : amountOf(resource, thousandths);
}

const isInBytes = (resource: string): boolean =>
  resource === 'memory' || resource === 'ephemeral-storage' || resource.startsWith('hugepages-');

/** The shortest exact spelling, which `parseAmount` reads back. */
export function formatAmount(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  if (!isInBytes(resource) || amount === 0) return String(amount);
  for (let power = 4; power > 0; power--) {
    if (amount % 1024 ** power === 0) return `${amount / 1024 ** power}${BINARY_PREFIXES[power - 1]}i`;
  }
  return String(amount);
}

/** For messages: long byte counts are rounded to Mi. */
export function describeAmount(resource: string, amount: number): string {
  const rounds = isInBytes(resource) && amount > 10 * MEBIBYTE;
  return formatAmount(resource, rounds ? Math.round(amount / MEBIBYTE) * MEBIBYTE : amount);
}

export function sumResources(parts: Iterable<Resources>): Resources {
  const sum: Record<string, number> = {};
  for (const part of parts) for (const name in part) sum[name] = (sum[name] ?? 0) + (part[name] ?? 0);
  return sum;
}

export const GPU_RESOURCES = [
  'nvidia.com/gpu',
  'amd.com/gpu',
  'gpu.intel.com/xe',
  'habana.ai/gaudi',
  'microsoft.com/directx',
];

/** NVIDIA's plugin advertises partitions (MIG), and if told so time-sliced GPUs, under names of their own. */
const GPU_PART = /^nvidia\.com\/(mig-|gpu\.shared$)/;

export const isGpu = (resource: string): boolean => GPU_RESOURCES.includes(resource) || GPU_PART.test(resource);

/** As they are advertised: a partition or a time slice counts as one. */
export function gpuCount(resources: Resources): number {
  let count = 0;
  for (const name in resources) if (name.includes('/') && isGpu(name)) count += resources[name] ?? 0;
  return count;
}

/** An extended resource or huge pages, which an agent on the node may set up only once it runs. */
export const isDevice = (resource: string): boolean => resource.includes('/') || resource.startsWith('hugepages-');
