import { isFinished, type Pod } from '../model/pod.ts';
import type { Workloads } from '../model/snapshot.ts';
import { Classifier } from './classifier.ts';
import { DeviceState } from './devices/device-state.ts';
import { Journal } from './journal.ts';
import { LabelsRead } from './labels-read.ts';
import { Meter } from './meter.ts';
import { Census } from './neighbours/census.ts';
import { Terms } from './neighbours/terms.ts';
import { Placements } from './placements.ts';
import { Pool } from './pool/pool.ts';
import { profileOf } from './profile.ts';
import { Site, siteOf } from './site.ts';
import type { Host, Layout, Misfit, PodClass } from './types.ts';
import { Bindings } from './volumes/bindings.ts';
import { Catalog } from './volumes/catalog.ts';
import { SpareVolumes } from './volumes/spare-volumes.ts';

function checkAll(podClass: PodClass, host: Host, meter: Meter): Misfit[] {
  meter.spend(20 + 2 * podClass.steps);
  const misfits = profileOf(podClass).filters.flatMap((filter) => filter(siteOf(host)) ?? []);
  return misfits.filter(({ rule }, index) => misfits.findIndex((other) => other.rule === rule) === index);
}

/** A layout without hosts. The pods given only tell it which labels and claims set pods apart. */
export function createLayout(workloads: Workloads, pendingPods: readonly Pod[]): Layout {
  const { storage, namespaces, boundPods } = workloads;
  const journal = new Journal();
  const meter = new Meter();
  const catalog = new Catalog(storage);
  const bindings = new Bindings(catalog, new SpareVolumes(storage.volumes), journal);
  const devices = new DeviceState(workloads, pendingPods, journal, meter);
  const surroundings = {
    terms: new Terms(namespaces, meter),
    census: new Census(meter),
    catalog,
    bindings,
    devices,
    meter,
  };
  const placements = new Placements(surroundings, journal);
  const classifier = new Classifier(surroundings);
  const nodeLimits = new Map(storage.nodeLimits.map(({ node, limits }) => [node, limits]));

  for (const pod of boundPods) if (!isFinished(pod)) classifier.learn(pod);
  for (const pod of pendingPods) classifier.learn(pod);

  return {
    meter,
    classOf: (pod) => classifier.classOf(pod),
    obstacleFor: (podClass) => profileOf(podClass).obstacle(),
    check: (podClass, host) => profileOf(podClass).refusalAt(siteOf(host)),
    checkAll: (podClass, host) => checkAll(podClass, host, meter),
    labelsReadFor(podClasses) {
      const read = new LabelsRead();
      for (const key of surroundings.terms.banKeys) read.addKey(key);
      for (const podClass of [...classifier.ofDaemons, ...podClasses]) profileOf(podClass).noteLabels(read);
      return read;
    },
    newPool: () => new Pool(journal, placements.relieved, meter),
    addHost: (spec, pods = []) =>
      placements.addHost(new Site(spec, spec.attachLimits ?? nodeLimits.get(spec.name) ?? {}), pods),
    removeHost: (host) => placements.removeHost(siteOf(host)),
    place: (pod, host) => placements.place(pod, siteOf(host)),
    unplace: (pod, host) => placements.unplace(pod, siteOf(host)),
    nominate: (pod, host) => placements.nominate(pod, siteOf(host)),
    attempt: (attempt) => journal.attempt(attempt, (isKept) => isKept),
    suppose: (trial) => journal.attempt(trial, () => false),
  };
}
