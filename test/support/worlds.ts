// Small ways to fill, disturb and read a simulated world.

export const CLOUDS = ['aws', 'azure', 'gcp'];

export const web = (replicas, cpu, more) => ({ name: 'web', replicas, requests: { cpu }, ...more });

/** Options for a run in which `act` stands before each call of one method. */
export const on = (method, act) => ({
  intercept: (call, send, clock) => (call.method === method ? act(send, clock) : send()),
});
export const sent = (calls, method) => calls.filter((call) => call.method === method);

export const targets = ({ cloud }) => [...cloud.groups.values()].map(({ target }) => target);
export const taintsIn = ({ cluster }) =>
  [...cluster.nodes.values()].flatMap(({ taints }) => taints.map(({ key }) => key));
export const memoryOf = ({ cluster }) => JSON.parse(cluster.stores.memory.current.value);
