import { type Devices, NO_DEVICES } from '../../model/devices.ts';

/** A manifest's class or template replaces the cluster's. A claim that exists keeps its devices, as its spec cannot change. */
export function addDevices(before: Devices | undefined, added: Devices | undefined): Devices | undefined {
  if (!added) return before;
  const { classes, templates, claims, slices } = before ?? NO_DEVICES;
  return {
    slices,
    classes: [...new Map([...classes, ...added.classes].map((each) => [each.name, each])).values()],
    templates: [...new Map([...templates, ...added.templates].map((each) => [each.id, each])).values()],
    claims: [...new Map([...added.claims, ...claims].map((each) => [each.id, each])).values()],
  };
}
