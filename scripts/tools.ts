import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

/** The Kubernetes of the test servers, unless `TEST_KUBERNETES` names another. */
const DEFAULT_KUBERNETES = '1.34';

/** Programs that tests need, by the folder under `.tools/` that they are installed in. */
export const TOOLSETS = {
  servers: {
    packages: ['kubernetes-server', 'kubernetes-client', 'etcd', 'moto', 'flask', 'flask-cors', 'jsonpath-ng'],
    programs: ['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager', 'kubectl', 'moto_server'],
  },
  prometheus: { packages: ['prometheus'], programs: ['prometheus'] },
  deploy: {
    packages: [
      'opentofu',
      'terraform-provider-aws',
      'terraform-provider-google',
      'terraform-provider-azurerm',
      'cfn-lint',
    ],
    programs: ['tofu', 'cfn-lint'],
  },
} as const;

export type Toolset = keyof typeof TOOLSETS;

export interface Machine {
  /** The folder that holds one conda environment per toolset. */
  readonly home: string;
  readonly path: string;
  /** The version of Kubernetes that was asked for, such as 1.31. */
  readonly kubernetes?: string;
}

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];
const THIS_MACHINE: Machine = {
  home: join(import.meta.dirname, '../.tools'),
  path: process.env.PATH ?? '',
  kubernetes: process.env.TEST_KUBERNETES?.trim(),
};

function chosenVersion(toolset: Toolset, { kubernetes }: Machine): string | undefined {
  if (toolset !== 'servers' || !kubernetes) return undefined;
  const version = /^v?(\d+\.\d+(\.\d+)?)$/.exec(kubernetes)?.[1];
  if (!version) throw new Error(`TEST_KUBERNETES is "${kubernetes}". Give a version such as 1.31.`);
  return version;
}

export function prefixOf(toolset: Toolset, machine: Machine = THIS_MACHINE): string {
  const version = chosenVersion(toolset, machine) ?? DEFAULT_KUBERNETES;
  return join(machine.home, version === DEFAULT_KUBERNETES ? toolset : `${toolset}-${version}`);
}

const onPath = (program: string, path: string): string | undefined =>
  path
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((file) => existsSync(file));

/** The installed copy of a program, or else the one on PATH. When a version was asked for, PATH may hold another. */
export function findProgram(toolset: Toolset, program: string, machine: Machine = THIS_MACHINE): string | undefined {
  const installed = onPath(program, join(prefixOf(toolset, machine), 'bin'));
  return installed ?? (chosenVersion(toolset, machine) ? undefined : onPath(program, machine.path));
}

/** Present while an install runs, so that an interrupted one is never taken for a whole one. */
const unfinishedMarker = (toolset: Toolset, machine: Machine): string => `${prefixOf(toolset, machine)}.unfinished`;

/** Where conda puts the versions of a Terraform provider, such as `aws`. */
export const providerFolder = (name: string, machine: Machine = THIS_MACHINE): string =>
  join(prefixOf('deploy', machine), 'plugins/registry.terraform.io/hashicorp', name);

/** A provider is no program, so an install that is older than the list could lack one unnoticed. */
function lacksProvider(toolset: Toolset, machine: Machine): boolean {
  const providers = TOOLSETS[toolset].packages.flatMap((name) => /^terraform-provider-(.+)/.exec(name)?.[1] ?? []);
  const found = providers.filter((name) => existsSync(providerFolder(name, machine)));
  return found.length > 0 && found.length < providers.length;
}

export function hasToolset(toolset: Toolset, machine: Machine = THIS_MACHINE): boolean {
  if (existsSync(unfinishedMarker(toolset, machine)) || lacksProvider(toolset, machine)) return false;
  return TOOLSETS[toolset].programs.every((program) => findProgram(toolset, program, machine));
}

/** Installs a toolset from conda-forge unless it is there. Returns false when the machine has no conda client. */
export function ensureToolset(toolset: Toolset, machine: Machine = THIS_MACHINE): boolean {
  if (hasToolset(toolset, machine)) return true;
  const client = CONDA_CLIENTS.map((name) => onPath(name, machine.path)).find(Boolean);
  if (!client) return false;

  const prefix = prefixOf(toolset, machine);
  const version = chosenVersion(toolset, machine) ?? DEFAULT_KUBERNETES;
  const packages = TOOLSETS[toolset].packages.map((name) =>
    name.startsWith('kubernetes-') ? `${name}=${version}` : name,
  );
  console.error(`Installing ${packages.join(', ')} into ${prefix}. This happens once.`);
  mkdirSync(dirname(prefix), { recursive: true });
  writeFileSync(unfinishedMarker(toolset, machine), '');
  rmSync(prefix, { recursive: true, force: true });
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const { status, error } = spawnSync(client, ['create', ...options, ...packages], { stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`${client} could not install the ${toolset} tools.`, { cause: error });
  rmSync(unfinishedMarker(toolset, machine));
  return true;
}

export function howToGet(toolset: Toolset): string {
  const programs = TOOLSETS[toolset].programs.join(', ');
  return `Install micromamba, mamba or conda, and the next run fetches the tools itself; or put these on PATH: ${programs}.`;
}
