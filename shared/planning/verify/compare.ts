import { describeTaint, type Node } from '../../model/node.ts';
import { describeAmount } from '../../model/quantity.ts';
import { compareText, count, listOf } from '../../model/text.ts';
import type { Check } from '../../model/verification.ts';
import { HOSTNAME_LABEL, POD_ENI_RESOURCE, ZONE_LABEL } from '../../model/well-known.ts';
import type { FleetGroup } from '../state/fleet.ts';
import { isPassingTaint } from '../state/passing-taints.ts';
import { DERIVED_LABELS, type Template } from '../state/template.ts';

/** Machines of one type differ a little in memory and disk, so a node may have this share less than predicted. */
const MOST_SHORTFALL = 0.01;
/** A prediction errs on the low side on purpose. Beyond this share, pods that would fit are refused. */
const MOST_SURPLUS = 0.1;
/** Declared for every machine that supports them, and advertised only where an optional add-on is switched on. */
const OPTIONAL_RESOURCES = [POD_ENI_RESOURCE, 'vpc.amazonaws.com/efa'];
const MOST_LISTED = 40;

function checkOf(
  name: Check['name'],
  differences: readonly string[],
  held: string,
  notes: readonly string[] = [],
): Check {
  const details = [...differences, ...notes];
  return {
    name,
    status: differences.length > 0 ? 'Broken' : 'Held',
    message:
      differences.length > 0 ? `The node differs from the prediction in ${count(differences.length, 'way')}.` : held,
    ...(details.length > 0 && { details }),
  };
}

const unpredicted = (names: readonly string[]): string[] =>
  names.length > 0 ? [`Also on the node, and not predicted: ${listOf(names.toSorted(compareText), MOST_LISTED)}.`] : [];

function compareLabels(template: Template, { labels }: Node): Check {
  const own = new Map(Object.entries(labels));
  // A template has the zone label of each cloud's disk driver, and a node only of those that are installed.
  const predicted = Object.entries(template.labels).filter(([key]) => own.has(key) || !DERIVED_LABELS.includes(key));
  const differences = predicted.flatMap(([key, value]) => {
    const actual = own.get(key);
    if (actual === value) return [];
    return [`${key} was predicted as "${value}", and is ${actual === undefined ? 'missing' : `"${actual}"`}.`];
  });
  const known = new Set([HOSTNAME_LABEL, ...(template.perNodeLabels ?? []), ...Object.keys(template.labels)]);
  const others = Object.keys(labels).filter((key) => !known.has(key));
  return checkOf(
    'Labels',
    differences,
    `The node has the ${count(predicted.length, 'predicted label')}.`,
    unpredicted(others),
  );
}

function compareTaints(template: Template, node: Node, { settings }: FleetGroup): Check {
  const predicted = template.taints.map(describeTaint);
  const actual = node.taints.filter((taint) => !isPassingTaint(taint, settings)).map(describeTaint);
  const differences = [
    ...predicted.filter((taint) => !actual.includes(taint)).map((taint) => `${taint} was predicted, and is missing.`),
    ...actual.filter((taint) => !predicted.includes(taint)).map((taint) => `${taint} was not predicted.`),
  ];
  return checkOf('Taints', differences, `The node has ${listOf(predicted, MOST_LISTED) || 'no taint'}, as predicted.`);
}

function compareAllocatable(template: Template, { allocatable }: Node): Check {
  const switchedOff = OPTIONAL_RESOURCES.filter((name) => template.allocatable[name] && !allocatable[name]);
  const amounts = Object.entries(template.allocatable)
    .filter(([resource]) => !switchedOff.includes(resource))
    .sort(([a], [b]) => compareText(a, b))
    .map(([resource, predicted]) => {
      const actual = allocatable[resource] ?? 0;
      const slack = resource === 'memory' || resource === 'ephemeral-storage' ? MOST_SHORTFALL : 0;
      return {
        holds: actual >= predicted * (1 - slack) && actual <= predicted * (1 + MOST_SURPLUS),
        text: `${resource} was predicted as ${describeAmount(resource, predicted)}, and is ${describeAmount(resource, actual)}.`,
        isExact: actual === predicted,
      };
    });
  const others = Object.keys(allocatable).filter(
    (name) => allocatable[name] && !Object.hasOwn(template.allocatable, name),
  );
  const close = amounts.filter(({ holds, isExact }) => holds && !isExact).map(({ text }) => `Close enough: ${text}`);
  const differences = amounts.filter(({ holds }) => !holds).map(({ text }) => text);
  return checkOf('Allocatable', differences, 'The node offers pods what was predicted.', [
    ...close,
    ...switchedOff.map((name) => `${name} is not advertised, which matters only to pods that ask for it.`),
    ...unpredicted(others),
  ]);
}

/** Holds a new node against the template that its group had before it grew. */
export function compareWithTemplate(node: Node | undefined, group: FleetGroup): Check[] {
  // Which of a group's zones gets the VM is the cloud's choice.
  const template = group.templates?.inZone(node?.labels[ZONE_LABEL]) ?? group.template;
  if (node && template)
    return [compareLabels(template, node), compareTaints(template, node, group), compareAllocatable(template, node)];
  const message = template
    ? 'No node became Ready.'
    : `Davit cannot tell what a new node of group ${group.name} is like.`;
  return (['Labels', 'Taints', 'Allocatable'] as const).map((each) => ({ name: each, status: 'NotChecked', message }));
}
