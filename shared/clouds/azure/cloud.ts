import { ComputeManagementClient } from '@azure/arm-compute';
import pLimit from 'p-limit';
import { describeError, RefusedError } from '../../model/errors.ts';
import type { Notes } from '../../model/memory.ts';
import type { GroupSize, NodeGroup, Quota } from '../../model/node-group.ts';
import type { PoolOffering } from '../../model/offering.ts';
import type { Finding } from '../../model/plan.ts';
import type { Cloud, Discovery, DiscoveryRequest, InstanceReport, Receipt } from '../../model/ports/cloud.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import type { Followed } from '../common/failures.ts';
import { Notebook } from '../common/notebook.ts';
import { missingGroups } from '../common/opt-in.ts';
import { checkAccess } from './access.ts';
import { type Account, type Arm, openArm } from './arm.ts';
import { type Catalogue, describeGroup } from './describe-group.ts';
import { confirmGone, inspect } from './inspect.ts';
import { type Membership, membershipOf, unmatchedOptIns } from './membership.ts';
import { listOfferings } from './offerings.ts';
import { followOperations } from './operations.ts';
import type { PriceList } from './prices.ts';
import { readQuotas } from './quotas.ts';
import { type Reading, readGroup } from './reading.ts';
import { clientOptions } from './rest.ts';
import { send } from './send.ts';
import { sizeFinder } from './sizes.ts';
import { listSources, type Place, refreshSource, type Source } from './sources.ts';
import { withSettledRelease } from './upgrades.ts';
import { WriteBudget } from './write-budget.ts';
import { chooseMachines, deleting, growing, withdrawing } from './writes.ts';

const GROUPS_AT_ONCE = 8;
const NOTHING_FOLLOWED: Followed = { running: [], failures: [], advice: [] };

export class AzureCloud implements Cloud {
  readonly #account: Account;
  readonly #place: Place;
  readonly #settings: Settings;
  readonly #prices: PriceList;
  readonly #budget = new WriteBudget();
  readonly #discovered = new Map<string, Reading>();
  readonly #reread = new Map<string, Reading>();
  /** A dry run stores no memory, so a warm function keeps its own notes. */
  #notes: Notes = {};

  constructor(account: Account, place: Place, settings: Settings, prices: PriceList) {
    this.#account = account;
    this.#place = place;
    this.#settings = settings;
    this.#prices = prices;
  }

  #open(signal: AbortSignal): Arm {
    const { credential, endpoint, subscription } = this.#account;
    const compute = new ComputeManagementClient(credential, subscription, clientOptions(endpoint, endpoint, signal));
    return { ...openArm(this.#account, signal), compute };
  }

  async discover({ now, operations, notes }: DiscoveryRequest, signal: AbortSignal): Promise<Discovery> {
    const arm = this.#open(signal);
    const limit = pLimit(GROUPS_AT_ONCE);
    const notebook = new Notebook({ ...notes, ...this.#notes }, now);
    const catalogue: Catalogue = {
      findSize: sizeFinder(arm, notebook),
      priceOf: (offer) => this.#prices.priceOf(offer, notebook, signal),
    };
    // First, so that the lists show what any operation that has ended left behind.
    const followed = new Map(
      await limit.map(
        Object.entries(operations),
        async ([name, names]) => [name, await followOperations(arm, name, names, now)] as const,
      ),
    );
    const groups: NodeGroup[] = [];
    const sources = await listSources(arm, this.#place);
    const unreadableGroups = missingGroups(unmatchedOptIns(sources, this.#place, this.#settings));
    await limit.map(sources, async (source) => {
      const membership = membershipOf(source, this.#settings);
      if (!membership) return;
      try {
        const reading = await this.#read(arm, await withSettledRelease(source, notebook), membership);
        this.#discovered.set(source.name, reading);
        const progress = followed.get(source.name) ?? NOTHING_FOLLOWED;
        groups.push(await describeGroup(reading, membership, progress, catalogue, this.#settings));
      } catch (error) {
        unreadableGroups.push({ name: source.name, message: describeError(error) });
      }
    });
    signal.throwIfAborted();
    for (const list of [groups, unreadableGroups]) list.sort((a, b) => compareText(a.name, b.name));
    this.#notes = notebook.notes;
    return { groups, unreadableGroups, notes: notebook.notes };
  }

  readQuotas(groups: readonly NodeGroup[], signal: AbortSignal): Promise<Quota[]> {
    return readQuotas(this.#open(signal), groups);
  }

  async reread(group: string, signal: AbortSignal): Promise<GroupSize> {
    const arm = this.#open(signal);
    const known = this.#discovered.get(group);
    if (!known) throw new Error(`Group ${group} has not been discovered.`);
    const source = await refreshSource(arm, known.source);
    const membership = membershipOf(source, this.#settings);
    if (!membership?.managed) throw new Error(`Group ${group} is not opted in.`);
    const reading = await this.#read(arm, source, membership);
    this.#reread.set(group, reading);
    return reading.size;
  }

  confirmGone(providerIDs: readonly string[], signal: AbortSignal): Promise<string[]> {
    return confirmGone(this.#open(signal), providerIDs);
  }

  inspect(_group: string, providerID: string, signal: AbortSignal): Promise<InstanceReport> {
    return inspect(this.#open(signal), providerID);
  }

  checkAccess(signal: AbortSignal): Promise<Finding[]> {
    return checkAccess(this.#open(signal), this.#place, this.#settings);
  }

  listOfferings(signal: AbortSignal): Promise<PoolOffering[]> {
    const sources = [...this.#discovered.values()].map(({ source }) => source);
    return listOfferings(
      this.#open(signal),
      sources.sort((a, b) => compareText(a.name, b.name)),
      this.#prices,
      signal,
    );
  }

  async grow(group: GroupSize, to: number, _token: string, signal: AbortSignal): Promise<Receipt> {
    return send(this.#budget, group.name, 'grow', growing(this.#open(signal), this.#behind(group), to));
  }

  async remove(group: GroupSize, ids: readonly string[], replace: boolean, signal: AbortSignal): Promise<Receipt> {
    if (replace) throw new RefusedError('Azure lowers the size with every deletion, so a VM is replaced by regrowing.');
    const reading = this.#behind(group);
    const machines = chooseMachines(reading, this.#discovered.get(group.name), ids);
    if (machines.length === 0) return {};
    return send(this.#budget, group.name, 'shrink', deleting(this.#open(signal), reading, machines));
  }

  async withdraw(group: GroupSize, to: number, signal: AbortSignal): Promise<Receipt> {
    const start = await withdrawing(this.#open(signal), this.#behind(group), to);
    return send(this.#budget, group.name, 'shrink', start);
  }

  async #read(arm: Arm, source: Source, membership: Membership): Promise<Reading> {
    const reading = await readGroup(arm, source, membership, this.#settings);
    const holds = [...reading.size.holds, ...this.#budget.holdsOf(source.name)];
    return { ...reading, size: { ...reading.size, holds } };
  }

  #behind(group: GroupSize): Reading {
    const reading = this.#reread.get(group.name);
    if (reading && reading.size.revision === group.revision) return reading;
    throw new RefusedError(`A write to group ${group.name} must follow a fresh read of it.`);
  }
}
