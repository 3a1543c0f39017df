import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import { dump } from 'js-yaml';
import { SETTINGS_VARIABLE } from '../../shared/input/settings.ts';
import { InputError } from '../../shared/model/errors.ts';
import { functionsZip } from '../common/installation.ts';
import { noticeOf } from '../common/params.ts';
import { rbacFor, rbacNotice } from '../common/rbac.ts';
import { hooksOf, type PluginClass, type Serverless } from '../plugin/framework.ts';
import { deploymentOf } from './deployment.ts';
import { type Params, readParams } from './params.ts';
import { policyFiles } from './roles.ts';

const PACKAGE_FOLDER = '.serverless';
const HISTORY_NOTICE =
  '\n`serverless info --verbose` shows the history’s bucket, which `serverless remove` leaves in place.';

async function writeFiles(folder: string, files: Readonly<Record<string, string | Uint8Array>>): Promise<void> {
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), contents);
  }
}

/** Adds Davit to the service. What serverless.yml says of the provider, a function or a resource wins. */
function extend({ service, configurationInput }: Serverless, params: Params): void {
  const { provider, functions, resources, outputs } = deploymentOf(params);
  // The stack's exports are named after the service, and no two stacks of a region may share one.
  service.service = params.name;
  Object.assign(service.provider, { ...provider, ...service.provider });
  // CloudFormation passes a stack's tags on to what is in it.
  const { stackTags }: { name: string; stackTags?: object } = service.provider;
  Object.assign(service.provider, { stackTags: { ...params.tags, ...stackTags } });
  for (const [name, own] of Object.entries(functions)) {
    const { environment, events = [], name: _name, ...given } = service.functions[name] ?? {};
    const merged = { environment: { ...environment, ...own.environment }, events: [...(own.events ?? []), ...events] };
    service.functions[name] = { ...own, ...given, ...merged };
  }
  service.resources = {
    ...service.resources,
    Resources: { ...resources, ...service.resources?.Resources },
    Outputs: { ...outputs, ...service.resources?.Outputs },
  };
  // For `serverless print`. The resources stay out of it, as they may hold secrets.
  Object.assign(configurationInput, { service: service.service, functions: service.functions });
}

/** A service that needs no plugin, for a stage that has only the package. It can also invoke and read logs. */
function laterService(serverless: Serverless, { name }: Params, packagePath: string) {
  const aws = serverless.getProvider('aws');
  const functions = Object.entries(serverless.service.functions);
  return {
    service: name,
    provider: { name: 'aws', stage: aws.getStage(), region: aws.getRegion(), stackName: name },
    // Without this, a forgotten --package would deploy this outline in place of the stack.
    package: { path: basename(resolve(packagePath)) },
    functions: Object.fromEntries(functions.map(([key, each]) => [key, { name: each.name, handler: each.handler }])),
  };
}

/** What makes the framework's package deployable alone: the zip, the RBAC and a serverless.yml. */
async function completePackage(
  serverless: Serverless,
  params: Params,
  workFolder: string,
  packagePath = PACKAGE_FOLDER,
): Promise<void> {
  const folder = join(serverless.serviceDir, PACKAGE_FOLDER);
  const later = laterService(serverless, params, packagePath);
  const rbac = { 'rbac.yaml': rbacFor(undefined, params.settings.namespace, params.settings['surge-before-eviction']) };
  await writeFiles(join(serverless.serviceDir, workFolder, params.name), rbac);
  await writeFiles(folder, {
    // The framework looks for a zip of this name when it deploys a package.
    [`${params.name}.zip`]: await functionsZip('aws'),
    'serverless.yml': dump(later, { skipInvalid: true }),
    ...rbac,
    ...policyFiles(params, later.provider.region),
    'notice.txt': noticeOf(params) + (params['history-days'] ? HISTORY_NOTICE : ''),
  });
  serverless.service.package.artifact = join(folder, `${params.name}.zip`);
}

/** `invoke local` runs files, and has no stack whose parameters, secrets or bucket it could read. */
async function runFromFolder({ service, serviceDir }: Serverless, params: Params, folder: string): Promise<void> {
  await writeFiles(join(serviceDir, folder), unzipSync(await functionsZip('aws')));
  const credential = params.settings['prometheus-username'] ? 'prometheus-password' : 'prometheus-bearer-token';
  const secrets = { 'notification-webhook': params.webhook, [credential]: params['prometheus-credential'] };
  const settings = JSON.stringify({ ...params.written, ...secrets });
  for (const [name, each] of Object.entries(service.functions)) {
    const environment = {
      ...each.environment,
      SETTINGS_PARAMETERS: '',
      DAVIT_HISTORY: '',
      [SETTINGS_VARIABLE]: settings,
    };
    if (each.handler === `${name}.handler`) Object.assign(each, { handler: `${folder}/${each.handler}`, environment });
  }
}

/** The Serverless plugin for AWS. It keeps each cluster's files in a folder of their own under `workFolder`. */
export function awsPlugin(workFolder: string): PluginClass {
  return class DavitOnAws {
    readonly hooks;

    constructor(...[serverless, options, { log }]: ConstructorParameters<PluginClass>) {
      const read = (): Params => readParams(options.param, serverless.service.custom?.davit);
      const command = serverless.processedInput.commands.join(' ');
      const packagePath = (): string | undefined => options.package ?? serverless.service.package.path;

      async function initialize(): Promise<void> {
        // A package holds the whole service, as it was when it was made.
        if (command === 'deploy' && packagePath()) return;
        if (command === 'deploy function') {
          throw new InputError('A function’s code, settings and role change together. Use serverless deploy.');
        }
        const params = read();
        extend(serverless, params);
        if (command === 'invoke local') await runFromFolder(serverless, params, `${workFolder}/${params.name}/code`);
      }

      async function advise(): Promise<void> {
        const packaged = packagePath();
        const from = resolve(serverless.serviceDir, packaged ?? PACKAGE_FOLDER);
        const rbac = join(packaged ?? join(workFolder, serverless.service.service), 'rbac.yaml');
        log.notice(`${await readFile(join(from, 'notice.txt'), 'utf8')}\n\n${rbacNotice(rbac)}`);
      }

      this.hooks = hooksOf(serverless, {
        initialize,
        'before:package:createDeploymentArtifacts': () =>
          completePackage(serverless, read(), workFolder, packagePath()),
        'after:deploy:deploy': advise,
      });
    }
  };
}
