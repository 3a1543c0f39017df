import { InputError } from '../../../model/errors.ts';
import { OS_LABEL, UNREGISTERED_TAINT } from '../../../model/well-known.ts';
import type { SourceDocument } from '../../parse.ts';
import { checkLayer } from '../../settings-layer.ts';
import { sole } from '../inferred.ts';
import type { Imported } from '../translate.ts';
import { expand, type Variables } from '../variables.ts';
import { disruptionSettings } from './disruption.ts';
import { type NodeClass, type NodePool, readKarpenter } from './objects.ts';
import { FILL_IN, poolOf } from './pool.ts';
import { Remarks } from './remarks.ts';
import { allowedOf, requirementsOf } from './requirements.ts';

/** Why a NodePool can be no pool at all. */
function whyNoPool(nodePool: NodePool): string | undefined {
  if (typeof nodePool.spec.replicas === 'number')
    return 'A pool keeps no fixed number of nodes. Use a node group whose minimum and maximum are the same.';
  const { requirements } = requirementsOf(nodePool, new Remarks());
  return allowedOf(requirements, OS_LABEL, ['linux']).length > 0 ? undefined : 'Pools run Linux. Use a node group.';
}

function possibleOf(all: readonly NodePool[], source: string, remarks: Remarks): NodePool[] {
  const refused = all.flatMap((pool) => {
    const why = whyNoPool(pool);
    return why ? { pool, name: `NodePool ${pool.metadata.name}`, why } : [];
  });
  const [first] = refused;
  if (first && refused.length === all.length) throw new InputError(`${source}: ${first.name}: ${first.why}`);
  for (const { name, why } of refused) remarks.drop(name, why);
  return all.filter((pool) => !refused.some((each) => each.pool === pool));
}

/** Karpenter's guide tags subnets and security groups with the cluster's name, and so does EKS. */
function clusterOf(classes: readonly NodeClass[], variables: Variables): string | undefined {
  const names = classes
    .flatMap(({ spec }) => [...(spec.subnetSelectorTerms ?? []), ...(spec.securityGroupSelectorTerms ?? [])])
    .flatMap(({ tags }) => Object.entries(tags ?? {}))
    .flatMap(([key, value]) =>
      /^(karpenter\.sh\/discovery|aws:eks:cluster-name)$/.test(key)
        ? value
        : (/^kubernetes\.io\/cluster\/(.+)$/.exec(key)?.[1] ?? []),
    );
  return sole(names.map((name) => expand(name, variables)))?.match(/^\w[\w.-]*$/)?.[0];
}

function startupTaintsOf(pools: readonly NodePool[], remarks: Remarks): string[] | undefined {
  const keys = pools.flatMap(({ spec }) => spec.template.spec.startupTaints ?? []).map(({ key }) => key);
  if (keys.length === 0) return undefined;
  remarks.note('Davit sets no startup taint. Have the launch templates register those that startup-taint names.');
  return [...new Set(keys)];
}

export function translateKarpenter(objects: readonly SourceDocument[], source: string, variables: Variables): Imported {
  const { pools: all, classes, others: unread } = readKarpenter(objects, source);
  const remarks = new Remarks();
  const nodePools = possibleOf(all, source, remarks);
  for (const kind of unread) remarks.drop(`kind ${kind}`, 'Davit reads only the kinds NodePool and EC2NodeClass.');

  const cluster = clusterOf(classes, variables);
  remarks.note(
    `Replace each ${FILL_IN} under launch-templates with the id of a template whose nodes register with the taint ${UNREGISTERED_TAINT}:NoExecute. Until then the config does not load.`,
  );
  remarks.note('Deploy with the parameter node-roles, which takes the ARNs of those templates’ roles.');
  remarks.note(
    cluster ? 'Check cluster, which is taken from the selectors’ tags.' : 'Set cluster to the cluster’s name.',
  );
  const pools = nodePools.map((pool) => poolOf(pool, classes, source, remarks));
  const others = checkLayer(
    { 'startup-taint': startupTaintsOf(nodePools, remarks), ...disruptionSettings(nodePools, source, remarks) },
    source,
  );
  return { from: 'Karpenter', config: { cloud: 'aws', ...(cluster && { cluster }), pools, ...others }, ...remarks.all };
}
