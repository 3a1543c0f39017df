import type { Cloud } from '../../model/ports/cloud.ts';

/** Loads a driver on first use. The watcher only signs in, and so never holds a cloud's large compute client. */
export function lazyCloud(driver: () => Promise<Cloud>): Omit<Cloud, 'protect' | 'launch'> {
  return {
    discover: async (...given) => (await driver()).discover(...given),
    readQuotas: async (...given) => (await driver()).readQuotas(...given),
    reread: async (...given) => (await driver()).reread(...given),
    confirmGone: async (...given) => (await driver()).confirmGone(...given),
    inspect: async (...given) => (await driver()).inspect(...given),
    checkAccess: async (...given) => (await driver()).checkAccess(...given),
    listOfferings: async (signal) => (await driver()).listOfferings?.(signal) ?? [],
    grow: async (...given) => (await driver()).grow(...given),
    remove: async (...given) => (await driver()).remove(...given),
    withdraw: async (...given) => (await driver()).withdraw(...given),
  };
}
