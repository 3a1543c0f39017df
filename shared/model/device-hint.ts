// The devices of a node in one line, in no other characters than a tag of any cloud may hold:
// `8 gpu.nvidia.com type=gpu productName=NVIDIA H100 capacity:memory=80Gi + 2 rdma.example.com`
import { type Attribute, type DeviceSet, isGpuDriver, MOST_DEVICES } from './devices.ts';
import { GPU_RESOURCES, gpuCount, parseThousandths, type Resources } from './quantity.ts';

export const DEVICES_TAG = 'davit-devices';

export const DEVICE_HINT_FORM =
  'COUNT DRIVER NAME=VALUE capacity:NAME=QUANTITY, such as 8 gpu.nvidia.com type=gpu capacity:memory=80Gi';

/** `gpus` stands for as many as the machine type has. */
export type DeviceHint = readonly (Omit<DeviceSet, 'count'> & { readonly count: number | 'gpus' })[];

const HEAD = /^(gpus|\d{1,4})\s+([a-z\d][a-z\d.-]*)$/;
const FIELD = /^(?:(capacity|string):)?((?:[a-z\d.-]+\/)?[A-Za-z_]\w*)=(.*)$/;

function attributeOf(text: string): Attribute {
  if (/^(0|-?[1-9]\d{0,14})$/.test(text)) return Number(text);
  if (text === 'true' || text === 'false') return text === 'true';
  return /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}([-+][\w.+-]+)?$/.test(text) ? { version: text } : text;
}

function parseSet(text: string): DeviceHint[number] | undefined {
  // A value may hold spaces, so it ends where the next name begins.
  const [head = '', ...fields] = text.split(/ (?=\S+=)/);
  const [, count, driver] = HEAD.exec(head) ?? [];
  if (!count || !driver || Number(count) === 0 || Number(count) > MOST_DEVICES) return undefined;
  const attributes = new Map<string, Attribute>();
  const capacity = new Map<string, string>();
  for (const field of fields) {
    const [, kind, name, value = ''] = FIELD.exec(field) ?? [];
    if (!name || (kind === 'capacity' && parseThousandths(value) === undefined)) return undefined;
    if (kind === 'capacity') capacity.set(name, value);
    else attributes.set(name, kind ? value : attributeOf(value));
  }
  const traits = { driver, attributes: Object.fromEntries(attributes), capacity: Object.fromEntries(capacity) };
  return { ...traits, count: count === 'gpus' ? count : Number(count) };
}

export function parseDeviceHint(text: string): DeviceHint | undefined {
  const sets = text.trim().replace(/\s+/g, ' ').split(' + ').map(parseSet);
  return sets.every((set) => set !== undefined) ? sets : undefined;
}

/** Whether the driver is the one that hands out these GPUs in place of a device plugin, as gpu.nvidia.com does nvidia.com/gpu. */
export const replaces = (driver: string, resource: string): boolean =>
  GPU_RESOURCES.includes(resource) &&
  driver.replace(/^gpu\./, '') === resource.replace(/^gpu\.|\/.*$/g, '') &&
  isGpuDriver(driver);

interface Amounts {
  readonly allocatable: Resources;
  readonly capacity?: Resources;
  readonly devices?: readonly DeviceSet[];
}

/** A machine with the hinted devices. GPUs that their driver hands out are not allocatable, and still count toward limits. */
export function withHintedDevices<Machine extends Amounts>(machine: Machine, hint: DeviceHint | undefined): Machine {
  const devices = (hint ?? [])
    .map((set) => ({ ...set, count: set.count === 'gpus' ? gpuCount(machine.allocatable) : set.count }))
    .filter(({ count }) => count > 0);
  if (devices.length === 0) return machine;
  const { handedOut = [], kept = [] } = Object.groupBy(Object.entries(machine.allocatable), ([resource]) =>
    devices.some(({ driver }) => replaces(driver, resource)) ? 'handedOut' : 'kept',
  );
  const capacity = handedOut.length > 0 ? { ...machine.capacity, ...Object.fromEntries(handedOut) } : machine.capacity;
  return { ...machine, allocatable: Object.fromEntries(kept), capacity, devices };
}
