// As much of the Serverless Framework as the plugins touch.
import { describeError } from '../../shared/model/errors.ts';
import type { Options } from './options.ts';

export interface ServiceFunction {
  readonly [key: string]: unknown;
  readonly environment?: object;
  readonly events?: readonly object[];
}

export interface Serverless {
  readonly serviceDir: string;
  readonly configurationInput: object;
  readonly processedInput: { readonly commands: readonly string[] };
  readonly service: {
    service: string;
    readonly provider: { readonly name: string };
    readonly custom?: { readonly davit?: unknown };
    readonly functions: Record<string, ServiceFunction>;
    resources?: { readonly Resources?: object; readonly Outputs?: object };
    readonly package: { artifact?: string; readonly path?: string };
  };
  readonly classes: { readonly Error: new (message: string) => Error };
  readonly configSchemaHandler: { defineProvider(name: string, schema: object): void };
  setProvider(name: string, provider: object): void;
  getProvider(name: 'aws'): { getStage(): string; getRegion(): string };
}

type Hooks = Record<string, () => Promise<void>>;

interface Output {
  writeText(text: string): void;
  readonly log: { notice(text: string): void };
}

export type PluginClass = new (serverless: Serverless, options: Options, output: Output) => { readonly hooks: Hooks };

/** The hooks, throwing the framework's own kind of error, which it prints without a stack trace. */
export function hooksOf(serverless: Serverless, hooks: Hooks): Hooks {
  const fail = (error: unknown): never => {
    throw new serverless.classes.Error(describeError(error));
  };
  return Object.fromEntries(Object.entries(hooks).map(([event, hook]) => [event, () => Promise.try(hook).catch(fail)]));
}
