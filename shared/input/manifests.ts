import * as z from 'zod';
import { annotations, flag, labels, listOf, name, onlyKeys, part, size, text } from '../kubernetes/objects/fields.ts';
import { podSpecSchema } from '../kubernetes/objects/pod-schema.ts';
import { claimSchema } from '../kubernetes/objects/storage.ts';

export const HELM_HOOK = 'helm.sh/hook';

const claimTemplate = { spec: claimSchema.shape.spec };

const metadata = z
  .object({
    name: name.nullish(),
    generateName: name.nullish(),
    namespace: text.nullish(),
    annotations: onlyKeys((key) => key === HELM_HOOK),
  })
  .refine((given) => given.name || given.generateName, { path: ['name'], error: 'is missing; give a name' });

export const headerSchema = z.object({ metadata });

export const templateSchema = z.object({ metadata: part({ labels, annotations }), spec: podSpecSchema });

/** A snapshot holds these claims as objects, so the pod's own schema does not keep their templates. */
export const ephemeralSchema = z.object({
  spec: z.object({
    volumes: listOf(z.object({ name, ephemeral: part({ volumeClaimTemplate: z.object(claimTemplate) }) })),
  }),
});

/** What Deployments, ReplicaSets, ReplicationControllers, StatefulSets and Jobs say about their pods. */
export const controllerSchema = <Template extends z.ZodType>(template: Template) =>
  z.object({
    spec: z.object({
      template,
      replicas: size.nullish(),
      ordinals: part({ start: size.nullish() }),
      volumeClaimTemplates: listOf(z.object({ metadata: claimSchema.shape.metadata, ...claimTemplate })),
      parallelism: size.nullish(),
      completions: size.nullish(),
      suspend: flag.nullish(),
    }),
  });

export const autoscalerSchema = z.object({
  spec: z.object({ scaleTargetRef: z.object({ kind: name, name }), minReplicas: size.nullish() }),
});

type Controller = z.infer<ReturnType<typeof controllerSchema<typeof templateSchema>>>['spec'];

/** A workload as its file has it. A lone pod is its own template. */
export interface Manifest extends Controller {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly volumes?: z.infer<typeof ephemeralSchema>['spec']['volumes'];
}
