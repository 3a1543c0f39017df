import { hash } from 'node:crypto';
import { isDaemon, type Pod, type PodSpec } from '../model/pod.ts';
import { compareText } from '../model/text.ts';
import { obtain } from './maps.ts';
import { Profile, type Surroundings } from './profile.ts';
import { type Mount, mountsKey, mountsOf } from './volumes/mounts.ts';

const digest = (text: string): string => hash('sha256', text, 'hex').slice(0, 16);

const sorted = (record: object): unknown[] => Object.entries(record).sort(([a], [b]) => compareText(a, b));

/** Device claims count by what they ask for, and not by their names. */
const textOf = (spec: PodSpec): string =>
  JSON.stringify({
    ...spec,
    resourceClaims: [],
    resourceClaimSources: undefined,
    requests: sorted(spec.requests),
    nodeSelector: sorted(spec.nodeSelector),
  });

interface KnownClass {
  readonly profile: Profile;
  /** When its sample was last seen to have this identity. */
  version: number;
}

/** Sorts pods into classes by what the rules can tell of them. */
export class Classifier {
  /** The classes that per-node pods have been put in. */
  readonly ofDaemons = new Set<Profile>();
  readonly #surroundings: Surroundings;
  readonly #specDigests = new WeakMap<PodSpec, string>();
  readonly #digests = new Map<string, string>();
  readonly #classes = new Map<string, KnownClass>();
  readonly #byPod = new Map<Pod, Profile>();
  #version = 0;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  /** Takes note of the pod's selectors and claims, which decide what tells other pods apart. */
  learn(pod: Pod): void {
    this.#surroundings.terms.of(pod);
    this.#surroundings.catalog.learn(pod);
  }

  classOf(pod: Pod): Profile {
    this.#dropOutdated();
    return obtain(this.#byPod, pod, () => {
      this.learn(pod);
      const profile = this.#classify(pod);
      if (isDaemon(pod)) this.ofDaemons.add(profile);
      return profile;
    });
  }

  /** A newcomer's selector or claim can split a class. */
  #dropOutdated(): void {
    const { terms, catalog } = this.#surroundings;
    const version = terms.labelVersion + catalog.sharingVersion;
    if (version === this.#version) return;
    this.#version = version;
    this.#byPod.clear();
  }

  #classify(pod: Pod): Profile {
    this.#dropOutdated();
    const mounts = pod.claims.length === 0 ? [] : mountsOf(pod, this.#surroundings.catalog);
    const identity = this.#identityOf(pod, mounts);
    const known = this.#classes.get(identity);
    if (known && this.#isStill(known, identity)) return known.profile;
    const profile = new Profile(digest(identity), pod, mounts, this.#surroundings);
    this.#classes.set(identity, { profile, version: this.#version });
    return profile;
  }

  /** Whether the class's sample, from which its rules are prepared, has not been split off since. */
  #isStill(known: KnownClass, identity: string): boolean {
    if (known.version === this.#version) return true;
    const { sample } = known.profile;
    if (this.#identityOf(sample, mountsOf(sample, this.#surroundings.catalog)) !== identity) return false;
    known.version = this.#version;
    return true;
  }

  #identityOf(pod: Pod, mounts: readonly Mount[]): string {
    const { terms, bindings, devices } = this.#surroundings;
    const spec = obtain(this.#specDigests, pod.spec, () => {
      const text = textOf(pod.spec);
      return obtain(this.#digests, text, () => digest(text));
    });
    const stage = pod.deletionDeadline === undefined ? '' : 'terminating';
    const claims = mounts.length === 0 ? '' : mountsKey(mounts, bindings.spares);
    const demand = devices.claims.demandOf(pod);
    const wishes = demand ? ` ${demand.key} ${pod.unschedulable}` : '';
    return `${spec} ${pod.namespace} ${stage} ${terms.visibleLabels(pod)} ${claims}${wishes}`;
  }
}
