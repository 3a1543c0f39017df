// The world's objects as Resource Manager sends them.
import { CLUSTER, CLUSTER_ID, NODE_GROUP, REGION } from './world.ts';

const time = (instant) => new Date(instant).toISOString();
export const etagOf = (set) => `"${set.revision}"`;

const GALLERY = '/subscriptions/0/resourceGroups/AKS-Ubuntu/providers/Microsoft.Compute/galleries/AKSUbuntu';
const imageOf = ({ image }) => ({ id: `${GALLERY}/images/2404gen2containerd/versions/${image}` });

/** Old and new VMs alike show their scale set's tags. */
const aksTags = (set) => ({
  ...set.tags,
  'aks-managed-poolName': set.name,
  'aks-managed-orchestrator': `Kubernetes:${set.model.version}`,
});

export function scaleSet(world, set) {
  return {
    id: set.id,
    name: set.setName,
    location: REGION,
    etag: etagOf(set),
    zones: set.zones,
    tags: world.kind === 'AKS' ? aksTags(set) : set.tags,
    sku: { name: set.vmSize, tier: 'Standard', capacity: set.capacity },
    properties: {
      provisioningState: set.state,
      orchestrationMode: world.kind === 'Flexible' ? 'Flexible' : 'Uniform',
      upgradePolicy: { mode: world.kind === 'AKS' ? 'Manual' : 'Rolling' },
      virtualMachineProfile: {
        storageProfile: {
          imageReference: imageOf(set.model),
          osDisk: {
            createOption: 'FromImage',
            osType: 'Linux',
            diskSizeGB: 128,
            managedDisk: { storageAccountType: 'Premium_LRS' },
          },
        },
        ...set.profile,
      },
      ...set.properties,
    },
  };
}

function instanceView(vm) {
  const provisioning = vm.error
    ? { code: `ProvisioningState/failed/${vm.error.code}`, level: 'Error', message: vm.error.message }
    : { code: `ProvisioningState/${vm.state.toLowerCase()}`, level: 'Info' };
  const power = vm.power ? [{ code: `PowerState/${vm.power}`, level: 'Info' }] : [];
  const statuses = [{ ...provisioning, time: time(vm.failedAt ?? vm.createdAt) }, ...power];
  return { statuses, extensions: vm.extensions, vmAgent: vm.vmAgent };
}

/** The resource group comes back in upper case, as it often does. */
export function vm(world, set, one, query) {
  const shouted = (id) => id.replace(set.resourceGroup, set.resourceGroup.toUpperCase());
  const tags = world.kind === 'AKS' ? aksTags(set) : one.tags;
  const common = { id: shouted(one.id), name: one.name, location: REGION, tags, zones: one.zone && [one.zone] };
  const properties = {
    vmId: one.vmId,
    provisioningState: one.state,
    timeCreated: time(one.createdAt),
    osProfile: { computerName: one.computerName },
    hardwareProfile: { vmSize: one.vmSize ?? set.vmSize },
    storageProfile: { imageReference: imageOf(one.model) },
    instanceView: query.get('$expand') === 'instanceView' ? instanceView(one) : undefined,
    ...one.properties,
  };
  return world.kind === 'Flexible'
    ? { ...common, properties: { ...properties, virtualMachineScaleSet: { id: shouted(set.id) } } }
    : { ...common, instanceId: one.handle, properties: { latestModelApplied: one.model === set.model, ...properties } };
}

export const cluster = (world) => ({
  id: CLUSTER_ID,
  name: CLUSTER,
  location: REGION,
  properties: { nodeResourceGroup: NODE_GROUP, ...world.cluster },
});

export const pool = (set) => ({
  id: `${CLUSTER_ID}/agentPools/${set.name}`,
  name: set.name,
  properties: {
    eTag: etagOf(set),
    count: set.count,
    vmSize: set.vmSize,
    type: 'VirtualMachineScaleSets',
    mode: 'User',
    osType: 'Linux',
    maxPods: 110,
    osDiskSizeGB: 128,
    osDiskType: 'Managed',
    osSKU: 'Ubuntu',
    orchestratorVersion: (set.wanted ?? set.model).version,
    currentOrchestratorVersion: (set.wanted ?? set.model).version,
    nodeImageVersion: `AKSUbuntu-2404gen2containerd-${(set.wanted ?? set.model).image}`,
    availabilityZones: set.zones,
    tags: set.tags,
    powerState: { code: 'Running' },
    provisioningState: set.upgrading ? 'Upgrading' : set.state === 'Updating' ? 'Scaling' : set.state,
    ...set.pool,
  },
});

const sku = (name, family, capabilities, restrictions = []) => ({
  resourceType: 'virtualMachines',
  name,
  family,
  locations: [REGION],
  locationInfo: [{ location: REGION, zones: ['1', '2', '3'] }],
  restrictions,
  capabilities: Object.entries({ CpuArchitectureType: 'x64', ...capabilities }).map(([key, value]) => ({
    name: key,
    value: String(value),
  })),
});

const closed = (type, zones = undefined) => ({
  type,
  values: [REGION],
  restrictionInfo: { locations: [REGION], zones },
  reasonCode: 'NotAvailableForSubscription',
});

export const SKUS = [
  { resourceType: 'disks', name: 'Premium_LRS' },
  sku('Standard_D4s_v5', 'standardDSv5Family', { vCPUs: 4, MemoryGB: 16 }),
  sku('Standard_D16s_v5', 'standardDSv5Family', { vCPUs: 16, MemoryGB: 64 }),
  sku('Standard_D2ps_v5', 'standardDPSv5Family', { vCPUs: 2, MemoryGB: 8, CpuArchitectureType: 'Arm64' }),
  sku('Standard_E8-2s_v5', 'standardESv5Family', { vCPUs: 8, vCPUsAvailable: 2, MemoryGB: 64 }),
  sku('Standard_NC4as_T4_v3', 'Standard NCASv3_T4 Family', { vCPUs: 4, MemoryGB: 28, GPUs: 1 }),
  sku('Standard_NP10s', 'standardNPSFamily', { vCPUs: 10, MemoryGB: 168, GPUs: 1 }),
  sku('Standard_F4s_v2', 'standardFSv2Family', { vCPUs: 4, MemoryGB: 8 }, [closed('Zone', ['2'])]),
  sku('Standard_F8s_v2', 'standardFSv2Family', { vCPUs: 8, MemoryGB: 16 }, [closed('Location')]),
  sku('Standard_B4ms', 'standardBSFamily', { vCPUs: 4, MemoryGB: 16 }),
];

export const PRICES = [
  ['D4s v5 Low Priority', 'Dsv5 Series', 0.046],
  ['D4s v5', 'Dsv5 Series Windows', 0.414],
  ['D4s v5 Spot', 'Dsv5 Series Windows', 0.08],
  ['D4s v5 Spot', 'Dsv5 Series', 0.04],
  ['D4s v5', 'Dsv5 Series', 0.23],
  ['F4s v2', 'FSv2 Series', 0.19],
  ['F8s v2', 'FSv2 Series', 0.38],
  ['B4ms', 'BS Series', 0.18],
].map(([skuName, series, retailPrice]) => ({
  armSkuName: `Standard_${skuName.replace(/ (Spot|Low Priority)$/, '').replace(' ', '_')}`,
  skuName,
  productName: `Virtual Machines ${series}`,
  retailPrice,
}));
