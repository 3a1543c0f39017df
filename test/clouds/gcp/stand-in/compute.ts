// Compute Engine's methods, each with the permission that it takes.
import { BASE, REGION, targetOf, ZONES } from './project.ts';
import { ApiError, found, paged } from './replies.ts';

const MACHINES = {
  'e2-medium': { guestCpus: 2, memoryMb: 4096, isSharedCpu: true },
  'e2-standard-4': { guestCpus: 4, memoryMb: 16384 },
  'n1-standard-4': { guestCpus: 4, memoryMb: 15360 },
  'n2-standard-4': { guestCpus: 4, memoryMb: 16384 },
  'n2-highmem-2': { guestCpus: 2, memoryMb: 16384 },
  'n2-highcpu-8': { guestCpus: 8, memoryMb: 8192 },
  'n2-highcpu-2': { guestCpus: 2, memoryMb: 2048, deprecated: { state: 'OBSOLETE' } },
  'c3-standard-4-lssd': { guestCpus: 4, memoryMb: 16384, bundledLocalSsds: { partitionCount: 1 } },
  't2a-standard-4': { guestCpus: 4, memoryMb: 16384, architecture: 'ARM64' },
  'g2-standard-4': {
    guestCpus: 4,
    memoryMb: 16384,
    accelerators: [{ guestAcceleratorType: 'nvidia-l4', guestAcceleratorCount: 1 }],
  },
};

const scopeOf = ({ zone, region }) => (zone ? `zones/${zone}` : `regions/${region}`);
const pathOf = ({ zone, name }) => `zones/${zone}/instances/${name}`;
const invalid = (message) => new ApiError(400, 'invalid', message);

function migAt(project, params) {
  const mig = project.migs.find(({ name, scope }) => name === params.instanceGroupManager && scope === scopeOf(params));
  return found(mig, params.instanceGroupManager);
}

/** Compute works out a size for every version, also for the one that sets none. */
function describeMig(mig) {
  const { instanceTemplate, versions = [{ instanceTemplate }] } = mig.fields;
  const sized = versions.map((version) => ({
    ...version,
    targetSize: { ...version.targetSize, calculated: version.targetSize?.fixed ?? targetOf(mig) },
  }));
  return { targetSize: targetOf(mig), ...mig.fields, versions: sized };
}

const describeMember = (member) => ({
  name: member.name,
  instance: `${BASE}/${pathOf(member)}`,
  currentAction: member.action,
  targetStatus: member.standby ?? 'RUNNING',
  ...(member.vm && { id: member.vm.id, instanceStatus: member.vm.status }),
  ...(member.template && { version: { instanceTemplate: member.template } }),
  ...(member.error && { lastAttempt: { errors: { errors: [member.error] } } }),
});

function aggregatedList(project, params) {
  if (project.silentZones.length > 0 && !params.returnPartialSuccess) throw new ApiError(503, 'backendError', 'Down');
  const unreachables = project.silentZones.map((zone) => `zones/${zone}`);
  const heard = project.migs.filter(({ scope }) => !unreachables.includes(scope));
  const { migs = [], nextPageToken } = paged('migs', heard, params, project.pageSize);
  const items = { [`regions/${REGION}`]: { warning: { code: 'NO_RESULTS_ON_PAGE' } } };
  for (const [scope, own] of Map.groupBy(migs, (mig) => mig.scope)) {
    items[scope] = { instanceGroupManagers: own.map(describeMig) };
  }
  return { items, nextPageToken, ...(unreachables.length > 0 && { unreachables }) };
}

/** `prepare` checks the request and returns its effect. That comes at once, unless operations are held. */
const operation = (verb, prepare) => (project, params, body) => {
  const { requestId = project.nextId() } = params;
  if (params.requestId && !/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(requestId)) throw invalid('requestId');
  const earlier = [...project.operations.values()].find((known) => known.requestId === requestId);
  if (earlier) return earlier.fields;
  if (!(body.instances?.length > 0 && body.instances.length <= 1000)) throw invalid('Name 1 to 1000 instances.');

  const mig = migAt(project, params);
  const effect = prepare(project, mig, body);
  const operationType = `compute.instanceGroupManagers.${verb}`;
  const fields = {
    name: `operation-${project.nextId()}`,
    operationType,
    status: 'RUNNING',
    insertTime: project.timestamp(),
  };
  const apply = () => mig.operationError ?? void effect();
  const isHeld = project.holdsOperations;
  const earlyError = isHeld ? undefined : apply();
  function finish() {
    if (fields.status === 'DONE') return;
    const error = isHeld ? apply() : earlyError;
    Object.assign(fields, { status: 'DONE', endTime: project.timestamp() }, error && { error: { errors: [error] } });
  }
  project.operations.set(`${mig.scope}/${fields.name}`, { requestId, fields, finish });
  return fields;
};

function createInstances(project, mig, { instances }) {
  for (const { name } of instances) {
    if (!/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name)) throw invalid(`Invalid instance name '${name}'.`);
    if (mig.members.some((member) => member.name === name)) throw new ApiError(409, 'alreadyExists', name);
  }
  return () => instances.map(({ name }) => project.enlist(mig, name));
}

const flagging = (action) => (_project, mig, body) => {
  const members = body.instances.flatMap((url) => {
    if (!/(^|\/)zones\/[^/]+\/instances\/[^/]+$/.test(url)) throw invalid(`The URL '${url}' is malformed.`);
    const member = mig.members.find((each) => url.endsWith(pathOf(each)) && each.action !== 'DELETING');
    if (!member && !body.skipInstancesOnValidationError) throw invalid(`'${url}' is not a member of the group.`);
    return member ?? [];
  });
  return () => members.map((member) => Object.assign(member, { action }));
};

const listMembers = (project, params) =>
  paged('managedInstances', migAt(project, params).members.map(describeMember), params, project.pageSize);

const managerMethods = (collection) => ({
  [`${collection}.get`]: ['instanceGroupManagers.get', (project, params) => describeMig(migAt(project, params))],
  [`${collection}.listManagedInstances`]: ['instanceGroupManagers.list', listMembers],
  ...Object.fromEntries(
    Object.entries({
      createInstances,
      deleteInstances: flagging('DELETING'),
      recreateInstances: flagging('RECREATING'),
    }).map(([verb, prepare]) => [`${collection}.${verb}`, ['instanceGroupManagers.update', operation(verb, prepare)]]),
  ),
});

function vmsIn(project, zone) {
  if (project.silentZones.includes(zone)) throw new ApiError(503, 'backendError', `Zone ${zone} is unavailable.`);
  found(ZONES.includes(zone) || undefined, zone);
  return project.migs.flatMap(({ members }) => members).filter((member) => member.vm && member.zone === zone);
}

function listVms(project, params) {
  const vms = vmsIn(project, params.zone).map(({ name, vm }) => ({ name, ...vm }));
  return { kind: 'compute#instanceList', ...paged('items', vms, params, project.pageSize) };
}

function listMachineTypes(project, params) {
  const types = Object.entries(MACHINES).map(([name, machine]) => ({ name, zone: params.zone, ...machine }));
  return paged('items', types, params, project.pageSize);
}

function serialPort(project, { zone, instance, start = '0' }) {
  const named = vmsIn(project, zone).find(({ name }) => name === instance);
  const { vm, bootLog = '' } = found(named, instance);
  if (vm.status !== 'RUNNING') throw new ApiError(400, 'resourceNotReady', `The resource '${instance}' is not ready`);
  return { contents: Buffer.from(bootLog).subarray(Number(start)).toString() };
}

function getTemplate(project, { region, instanceTemplate: name }) {
  const path = `${region ? `regions/${region}` : 'global'}/instanceTemplates/${name}`;
  return { name, properties: found(project.templates.get(path), path) };
}

const getOperation = (project, params) =>
  found(project.operations.get(`${scopeOf(params)}/${params.operation}`), params.operation).fields;

const quotaList = (quotas) =>
  quotas ? { quotas: Object.entries(quotas).map(([metric, [usage, limit]]) => ({ metric, usage, limit })) } : {};

export const COMPUTE_METHODS = {
  ...managerMethods('instanceGroupManagers'),
  ...managerMethods('regionInstanceGroupManagers'),
  'instanceGroupManagers.aggregatedList': ['instanceGroupManagers.list', aggregatedList],
  'instances.list': ['instances.list', listVms],
  'instances.getSerialPortOutput': ['instances.getSerialPortOutput', serialPort],
  'instanceTemplates.get': ['instanceTemplates.get', getTemplate],
  'regionInstanceTemplates.get': ['instanceTemplates.get', getTemplate],
  'machineTypes.get': ['machineTypes.get', (_, { machineType }) => found(MACHINES[machineType], machineType)],
  'machineTypes.list': ['machineTypes.list', listMachineTypes],
  'zoneOperations.get': ['zoneOperations.get', getOperation],
  'regionOperations.get': ['regionOperations.get', getOperation],
  'regions.get': ['regions.get', (project) => quotaList(project.quotas)],
  'projects.get': ['projects.get', (project) => quotaList(project.projectQuotas)],
};
