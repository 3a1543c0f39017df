export const closed = (logs, kind) => logs.filter(({ fields }) => fields?.closing === kind);
export const statusOf = ({ cluster }) => cluster.stores.status.current.value;

export function editStatus({ cluster }, key, edit) {
  const { value, version } = cluster.stores.status.current;
  cluster.stores.status.swap({ ...value, [key]: edit(value[key]) }, version);
}

/** `method` is `readStore` or `writeStore`. */
export const statusFails = (method, { takesEffect = false } = {}) => ({
  async intercept(call, send) {
    if (call.method !== method || call.store !== 'status') return send();
    if (takesEffect) await send();
    throw new Error('Broken.');
  },
});

export const DAMAGED = ['', '{', 'null', '7', '[null, {"action": 3}]', '{"at": -1}', '{"at": 1, "courses": [7]}'];
