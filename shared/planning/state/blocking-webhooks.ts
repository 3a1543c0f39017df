import { type Labels, selects } from '../../model/selectors.ts';
import type { Workloads } from '../../model/snapshot.ts';
import type { Webhook } from '../../model/webhook.ts';
import { NAMESPACE_NAME_LABEL } from '../../model/well-known.ts';

/** A webhook that, once its own pods are gone, stands in the way of bringing them back. */
export interface BlockingWebhook {
  readonly webhook: Webhook;
  /** What it would refuse, such as `new nodes`. */
  readonly refuses: readonly string[];
}

interface ApiCall {
  readonly what: string;
  readonly apiGroup: string;
  readonly resource: string;
  readonly operations: readonly string[];
  readonly namespace?: string;
  /** Absent when they are not known, so that any object selector may match. */
  readonly labels?: Labels;
}

function requestsToWake({ service }: Webhook, namespace: string, { boundPods }: Workloads): ApiCall[] {
  const own = { operations: ['CREATE', 'UPDATE'], namespace, labels: { 'app.kubernetes.io/name': 'davit' } };
  const creation = { apiGroup: '', operations: ['CREATE'] };
  const itsPods = boundPods.filter((pod) => pod.namespace === service.namespace);
  const podRequest = {
    ...creation,
    what: `new pods in its own namespace ${service.namespace}`,
    resource: 'pods',
    namespace: service.namespace,
  };
  return [
    { ...own, what: 'Davit’s Lease', apiGroup: 'coordination.k8s.io', resource: 'leases' },
    { ...own, what: 'Davit’s memory', apiGroup: '', resource: 'configmaps' },
    { ...creation, what: 'new nodes', resource: 'nodes' },
    ...(itsPods.length > 0 ? itsPods.map(({ labels }) => ({ ...podRequest, labels })) : [podRequest]),
  ];
}

function intercepts(webhook: Webhook, request: ApiCall, { namespaces }: Workloads): boolean {
  const covers = (listed: readonly string[], wanted: string): boolean =>
    listed.some((each) => each === wanted || each === '*' || each === '*/*');
  const { namespace, labels } = request;
  const namespaceLabels = namespaces.find(({ name }) => name === namespace)?.labels ?? {
    [NAMESPACE_NAME_LABEL]: namespace ?? '',
  };
  return (
    webhook.rules.some(
      ({ apiGroups, resources, operations }) =>
        covers(apiGroups, request.apiGroup) &&
        covers(resources, request.resource) &&
        request.operations.some((each) => covers(operations, each)),
    ) &&
    (namespace === undefined || selects(webhook.namespaceSelector, namespaceLabels)) &&
    (labels === undefined || selects(webhook.objectSelector, labels))
  );
}

/** `namespace` is Davit's own. Match conditions are not evaluated, so a webhook that has them counts as matching. */
export function blockingWebhooksIn(workloads: Workloads, namespace: string): BlockingWebhook[] {
  return (workloads.webhooks ?? []).flatMap((webhook) => {
    const requests = requestsToWake(webhook, namespace, workloads).filter((request) =>
      intercepts(webhook, request, workloads),
    );
    return requests.length > 0 ? { webhook, refuses: [...new Set(requests.map(({ what }) => what))] } : [];
  });
}
