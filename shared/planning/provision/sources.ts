import { once } from '../../model/once.ts';
import { addCount, obtain } from '../../scheduling/maps.ts';
import type { Host, PodClass } from '../../scheduling/types.ts';
import type { SimulationScope } from '../simulation/simulation.ts';
import type { TemplateNodes } from '../simulation/template-nodes.ts';
import { addedNode } from '../state/fleet.ts';
import type { Template } from '../state/template.ts';
import type { Draft, Source } from './draft.ts';
import type { GrowthBlocker, Use } from './limits.ts';
import type { Expander } from './packing/expanders.ts';
import type { Appeal } from './packing/types.ts';
import { growthBlockers, luckOf, type Offering, type Pool, vmsInZone } from './pools.ts';
import { areSimilar, type Likeness, likenessOf } from './similar.ts';
import type { Unhelped } from './unhelped.ts';

/** How a last resort differs from an offering's ordinary node. */
interface Variant {
  readonly shape?: Template;
  readonly uses?: readonly Use[];
  prepare?(host: Host): Host;
}

export interface SourcesScope extends SimulationScope {
  readonly pools: readonly Pool[];
  readonly draft: Draft;
  readonly templateNodes: TemplateNodes;
  readonly unhelped: Unhelped;
  /** The nodes that each pool gets for its minimum, by name. */
  readonly forMinimums: ReadonlyMap<string, readonly Offering[]>;
}

/** The pools' offerings, as sources of hosts for the packer. */
export class Sources {
  readonly #scope: SourcesScope;
  /** Built on first use, as most plans buy nothing. */
  readonly #byPool = once(() => new Map(this.#scope.pools.map((pool) => [pool, this.#purchasesIn(pool)])));
  readonly #all = once(() => [...this.#byPool().values()].flat());
  readonly #likenesses = new Map<Source, Likeness>();

  constructor(scope: SourcesScope) {
    this.#scope = scope;
  }

  /** One for each offering whose shape is known. */
  get all(): readonly Purchase[] {
    return this.#all();
  }

  /** In the order of its offerings. */
  of(pool: Pool): readonly Purchase[] {
    return this.#byPool().get(pool) ?? [];
  }

  /** Whether it is no variant. */
  isOrdinary(source: Purchase): boolean {
    return this.of(source.pool).includes(source);
  }

  blockers({ pool, offering }: Purchase): GrowthBlocker[] {
    return growthBlockers(pool, offering, this.#scope.draft.spending, this.#scope);
  }

  /** Those that can add a node now. */
  available(): Purchase[] {
    return this.all.filter((source) => this.#isAvailable(source));
  }

  /** The sources as they were before these nodes were asked for. Each comes with the hosts to give back to the limits. */
  before(asked: readonly { group?: string; offering?: string }[]): { source: Purchase; hosts: number }[] {
    const counts = new Map<string, number>();
    const stockOf = (group = '', offering = ''): string => `${group} ${offering}`;
    for (const { group, offering } of asked) addCount(counts, stockOf(group, offering), 1);
    return this.all.flatMap((source) => {
      const stock = stockOf(source.group, source.offering.key);
      const hosts = counts.get(stock) ?? 0;
      // A prepaid offering and its twin are one stock.
      counts.delete(stock);
      const balance = source.balance && { ...source.balance, size: source.balance.size - hosts };
      return hosts > 0 || this.#isAvailable(source) ? { source: { ...source, balance }, hosts } : [];
    });
  }

  /** Another kind of purchase from an offering, for use once the ordinary ones are made. */
  variantOf(ordinary: Purchase, { shape, uses = [], prepare = (host) => host }: Variant): Purchase {
    const { pool, offering } = ordinary;
    const open = (): Host => prepare(this.#newHost(pool, offering, this.added(pool), shape));
    return { ...ordinary, shape: shape ?? ordinary.shape, uses: [...ordinary.uses, ...uses], open, balance: undefined };
  }

  /** How many nodes the plan adds to the pool so far. */
  added({ name }: Pool): number {
    return (this.#scope.forMinimums.get(name)?.length ?? 0) + this.#scope.draft.bought(name);
  }

  /** How the expanders see a node of this group that is not bought now. */
  appealOf(group = '', key?: string): Appeal {
    const { offerings = [] } = this.#scope.pools.find(({ name }) => name === group) ?? {};
    const offering = offerings.find((each) => each.key === key) ?? offerings[0];
    return { price: offering?.price, priority: offering?.priority ?? 0, luck: luckOf(group, this.#scope) };
  }

  /** A prepaid offering that is used up has nothing to say of itself. */
  #isAvailable(source: Purchase): boolean {
    return this.#scope.draft.canOpen(source) && this.blockers(source).length === 0;
  }

  #purchasesIn(pool: Pool): Purchase[] {
    const { settings, forMinimums, unhelped } = this.#scope;
    const { group, name } = pool;
    const planned = forMinimums.get(name) ?? [];
    const balancesGroups = settings['balance-similar-node-groups'];
    const isUnhelped = (podClass: PodClass): boolean => unhelped.blocker(group, podClass) !== undefined;
    const declines = unhelped.mayBlock(group) ? isUnhelped : undefined;
    return pool.offerings.flatMap((offering, place) => {
      const { shape, id, price, priority, luck, uses } = offering;
      if (!shape) return [];
      const first = planned.filter((each) => each === offering).length;
      const isSimilar = (other: Source): boolean =>
        other.group === name ||
        (balancesGroups &&
          other.balance !== undefined &&
          areSimilar(this.#likeness(source), this.#likeness(other), settings));
      const sizeOf = (): number => (id ? vmsInZone(group, id.zone) : group.target) + first;
      const source: Purchase = {
        kind: 'purchase',
        group: name,
        pool,
        offering,
        shape,
        price,
        priority,
        luck,
        uses,
        open: (opened) => this.#newHost(pool, offering, first + opened, undefined, place),
        declines,
        balance: !group.cloud.isPool && (balancesGroups || id) ? { size: sizeOf(), isSimilar } : undefined,
      };
      return source;
    });
  }

  #newHost({ name, group }: Pool, offering: Offering, index: number, given?: Template, place = -1): Host {
    const shape = given ?? (offering.id ? offering.shape : addedNode(group, index));
    const number = offering.id ? `${place + 1}.${index + 1}` : index + 1;
    return this.#scope.templateNodes.newHost(shape as Template, `${name} (new ${number})`);
  }

  #likeness(source: Source): Likeness {
    return obtain(this.#likenesses, source, () => {
      const free = { ...source.shape.allocatable };
      this.#scope.draft.probe(source, ({ requested }) => {
        for (const name in free) free[name] = Math.max(0, (free[name] ?? 0) - (requested[name] ?? 0));
      });
      return likenessOf((source as Purchase).pool.group, { ...source, template: source.shape, free });
    });
  }
}

export interface Purchase extends Source {
  readonly kind: 'purchase';
  readonly pool: Pool;
  readonly offering: Offering;
}

/** What the steps of one try at provisioning share. */
export interface ProvisionScope extends SourcesScope {
  readonly sources: Sources;
  readonly chain: readonly Expander[];
}
