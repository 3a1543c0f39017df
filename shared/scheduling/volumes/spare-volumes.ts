import { selects } from '../../model/selectors.ts';
import type { Claim, Volume } from '../../model/storage.ts';
import { compareText } from '../../model/text.ts';
import { labelOf, obtain } from '../maps.ts';
import { matchesTerms } from '../node-terms.ts';
import type { Site } from '../site.ts';

const reaches = ({ nodeAffinity }: Volume, site: Site): boolean =>
  !nodeAffinity || matchesTerms(nodeAffinity, site.spec.labels);

const holds = (volume: Volume, claim: Claim): boolean =>
  volume.storageClass === claim.storageClass && volume.bytes >= claim.bytes && volume.volumeMode === claim.volumeMode;

const serves = (volume: Volume, claim: Claim): boolean =>
  holds(volume, claim) &&
  claim.accessModes.every((mode) => volume.accessModes.includes(mode)) &&
  (!claim.selector || selects(claim.selector, volume.labels));

/** Volumes made ahead of time, which a claim that waits for its first consumer takes before any is provisioned. */
export class SpareVolumes {
  /** The node labels by which they say where they can be used. */
  readonly labelKeys = new Set<string>();
  readonly #reserved: Map<string | undefined, Volume[]>;
  readonly #classes = new Set<string>();
  /** By a node label and value that they need, as there can be local volumes for every node. */
  readonly #byLabel = new Map<string, Map<string, Volume[]>>();
  readonly #unindexed: Volume[] = [];
  readonly #bySite = new WeakMap<Site, Volume[]>();

  constructor(volumes: readonly Volume[]) {
    this.#reserved = Map.groupBy(volumes, ({ claim }) => claim);
    for (const volume of this.#reserved.get(undefined) ?? []) if (volume.available) this.#index(volume);
  }

  existFor({ storageClass }: Claim): boolean {
    return this.#classes.has(storageClass);
  }

  reservedFor(claim: Claim): Volume | undefined {
    return this.#reserved.get(claim.id)?.find((volume) => holds(volume, claim));
  }

  /** The smallest that serves, unless one is reserved for the claim: then that or none. */
  find(claim: Claim, site: Site, isTaken: (volume: Volume) => boolean): Volume | undefined {
    const reserved = this.reservedFor(claim);
    if (reserved) return reaches(reserved, site) ? reserved : undefined;
    if (!this.existFor(claim)) return undefined;
    return this.#reaching(site).find((volume) => !isTaken(volume) && serves(volume, claim));
  }

  #index(volume: Volume): void {
    this.#classes.add(volume.storageClass);
    for (const term of volume.nodeAffinity ?? [undefined]) {
      for (const { key } of term?.labels ?? []) this.labelKeys.add(key);
      const anchor = term?.labels.find(({ operator }) => operator === 'In');
      if (!anchor) {
        this.#unindexed.push(volume);
        continue;
      }
      const byValue = obtain(this.#byLabel, anchor.key, () => new Map());
      for (const value of anchor.values) obtain(byValue, value, () => []).push(volume);
    }
  }

  #reaching(site: Site): Volume[] {
    return obtain(this.#bySite, site, () => {
      const near = [...this.#byLabel].flatMap(
        ([key, byValue]) => byValue.get(labelOf(site.spec.labels, key) ?? '') ?? [],
      );
      return [...new Set([...near, ...this.#unindexed])]
        .filter((volume) => reaches(volume, site))
        .sort((a, b) => a.bytes - b.bytes || compareText(a.name, b.name));
    });
  }
}
