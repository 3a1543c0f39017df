// Builders for gangs: as documents, and in a simulated world.
import { ATOMIC_SCALE_UP } from '../../shared/model/gangs.ts';
import { Deployed } from '../../shared/simulation/cluster/apps.ts';
import { minutesAgo, pod, repeat } from './documents.ts';

export const SERVING = { 'enable-provisioning-requests': true };
export const CONSUMES = 'autoscaling.x-k8s.io/consume-provisioning-request';
const VOLCANO_GROUP = 'scheduling.k8s.io/group-name';

const metadataOf = (name) => ({ name, namespace: 'default' });

/** Its pods ask for 3 cores unless told, so each needs a node of its own. */
export function podTemplate(name, options) {
  const { metadata, spec } = pod(name, { cpu: '3', ...options });
  return {
    apiVersion: 'v1',
    kind: 'PodTemplate',
    metadata: metadataOf(name),
    template: { metadata: { labels: metadata.labels }, spec },
  };
}

/** A PodTemplate and the request for `count` of its pods. `since` maps true conditions to their age in minutes. */
export function request(name, count, { className = ATOMIC_SCALE_UP, parameters, age = 1, since, ...ofPods } = {}) {
  const conditions = Object.entries(since ?? {}).map(([type, minutes]) => ({
    type,
    status: 'True',
    reason: type,
    lastTransitionTime: minutesAgo(minutes),
  }));
  return [
    podTemplate(name, ofPods),
    {
      apiVersion: 'autoscaling.x-k8s.io/v1',
      kind: 'ProvisioningRequest',
      metadata: { ...metadataOf(name), creationTimestamp: minutesAgo(age) },
      spec: { provisioningClassName: className, parameters, podSets: [{ count, podTemplateRef: { name } }] },
      status: since && { conditions },
    },
  ];
}

/** Volcano's, followed by its pending pods. */
export const podGroup = (name, minMember, pending = minMember, options = {}) => [
  { apiVersion: 'scheduling.volcano.sh/v1beta1', kind: 'PodGroup', metadata: metadataOf(name), spec: { minMember } },
  ...repeat(pending, (index) => member(name, index, options)),
];

export const member = (name, index, options) =>
  pod(`${name}-${index}`, { cpu: '3', annotations: { [VOLCANO_GROUP]: name }, ...options });

export const buffer = (name, spec) => ({
  apiVersion: 'autoscaling.x-k8s.io/v1beta1',
  kind: 'CapacityBuffer',
  metadata: metadataOf(name),
  spec,
});

/** Each condition that the plan sets, such as `Provisioned=True CapacityIsFound`. */
export const answered = ({ answer }) =>
  answer.flatMap(({ conditions }) => conditions.map(({ type, status, reason }) => `${type}=${status} ${reason}`));

/** Asks a world for room for the app's replicas. */
export function submitRequest(world, app) {
  const { name, replicas: count } = app;
  const [id, { templates, requests }] = [`default/${name}`, world.cluster.gangs];
  templates.set(id, { ...new Deployed(app).newPod(world), id, name });
  const podSets = [{ count, template: id }];
  const state = { resourceVersion: '1', createdAt: world.now, conditions: [] };
  requests.set(id, { id, ...metadataOf(name), className: ATOMIC_SCALE_UP, parameters: {}, podSets, ...state });
}

/** Starts the app's replicas as a PodGroup that needs them all. */
export function submitPodGroup(world, app) {
  const id = `default/${app.name}`;
  world.cluster.gangs.podGroups.set(id, { id, minMember: app.replicas, succeeded: 0 });
  world.deploy({ ...app, annotations: { [VOLCANO_GROUP]: app.name } });
}

export const conditionOf = (world, name, wanted) =>
  world.cluster.gangs.requests.get(`default/${name}`)?.conditions.find(({ type }) => type === wanted);
