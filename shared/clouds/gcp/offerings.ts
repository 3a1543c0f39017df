import type { PoolOffering } from '../../model/offering.ts';
import { ARCH_LABEL, GKE_ACCELERATOR_LABEL } from '../../model/well-known.ts';
import type { Candidate } from './candidates.ts';
import { readKubeEnv } from './kube-env.ts';
import { isSpot, type Launch, osOf } from './launch.ts';
import type { Lookups } from './lookups.ts';
import { listMachines } from './machines.ts';
import { decodeMig } from './migs.ts';
import { priceOf, type Rates } from './prices.ts';
import { resourcesOf } from './resources.ts';

function offeringOf(launch: Launch, zone: string, rates: Rates): PoolOffering[] {
  const { machine } = launch;
  const hourlyPrice = priceOf(launch, rates);
  const [gpu] = machine.gpus;
  const labels = {
    [ARCH_LABEL]: machine.isArm ? 'arm64' : 'amd64',
    ...(gpu && { [GKE_ACCELERATOR_LABEL]: gpu.type }),
  };
  const capacityType = isSpot(launch) ? 'spot' : 'on-demand';
  const amounts = resourcesOf(launch, readKubeEnv(machine.name, {}));
  return hourlyPrice ? [{ type: machine.name, zone, capacityType, hourlyPrice, labels, ...amounts }] : [];
}

/** The machine types of the groups' zones, as nodes of a group like the first that runs Linux. */
export async function listOfferings(
  candidates: readonly Candidate[],
  rates: Rates,
  lookups: Lookups,
): Promise<PoolOffering[]> {
  const { api, signal } = lookups;
  const groups = await Promise.all(
    candidates
      .filter(({ optIn, mig }) => optIn && mig.raw)
      .map(async ({ mig: { raw }, pool }) => {
        const { template, zones } = decodeMig(raw);
        return { template: await lookups.template(template), pool, zones, region: api.region };
      }),
  );
  const linux = groups.filter((group) => osOf(group) === 'linux');
  const [model] = linux;
  if (!model) return [];
  const provisionings = linux.some(isSpot) ? (['standard', 'spot'] as const) : (['standard'] as const);
  // The rest of the template was set for its own machine.
  const { max_pods } = model.template.kubeEnv;
  const plain = { ...model.template, gpus: [], threadsPerCore: undefined, kubeEnv: max_pods ? { max_pods } : {} };
  const inZones = [...new Set(linux.flatMap(({ zones }) => zones))]
    .sort()
    .map(async (zone) =>
      (await listMachines(api, zone, signal)).flatMap((machine) =>
        provisionings.flatMap((provisioning) =>
          offeringOf({ ...model, machine, template: { ...plain, provisioning } }, zone, rates),
        ),
      ),
    );
  return (await Promise.all(inZones)).flat();
}
