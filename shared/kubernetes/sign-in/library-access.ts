import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { abortable } from '../../model/abortable.ts';
import type { Access, Credentials } from './access.ts';
import type { Choice } from './kubeconfig-file.ts';

/** Every way of signing in that kubectl has, through the Kubernetes client library. */
export function libraryAccess({ cluster, user }: Choice): Access {
  const config = new KubeConfig();
  const plainHttp = cluster.server.startsWith('http:') && { 'insecure-skip-tls-verify': true };
  config.loadFromString(
    JSON.stringify({
      'current-context': 'chosen',
      contexts: [{ name: 'chosen', context: { cluster: 'chosen', user: 'chosen' } }],
      clusters: [{ name: 'chosen', cluster: { ...cluster, ...plainHttp } }],
      users: [{ name: 'chosen', user }],
    }),
  );
  return {
    server: cluster.server,
    async credentials(signal) {
      const options: Credentials = {};
      await abortable(config.applyToHTTPSOptions(options), signal);
      // The library's own agent keeps no connection alive, so it serves only to reach a proxy.
      const { agent: _agent, ...direct } = options;
      return cluster['proxy-url'] ? options : direct;
    },
  };
}
