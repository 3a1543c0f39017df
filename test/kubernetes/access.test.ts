import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { permissionsIn, REQUEST_PERMISSIONS, SURGE_PERMISSIONS } from '../../shared/kubernetes/access.ts';

const shipped = (file) => loadAll(readFileSync(new URL(`../../infra/kubernetes/${file}`, import.meta.url), 'utf8'));
/** Davit works without these, so doctor does not ask. */
const OPTIONAL = [
  ['autoscaling.x-k8s.io', 'capacitybuffers'],
  ['scheduling.volcano.sh', 'podgroups'],
  ['scheduling.x-k8s.io', 'podgroups'],
].map(([group, resource]) => ({ verb: 'list', group, resource, neededBy: ['scaler', 'reaper'] }));
const FILES = {
  'rbac.yaml': [...permissionsIn('kube-system'), ...REQUEST_PERMISSIONS, ...OPTIONAL],
  'rbac-surge.yaml': SURGE_PERMISSIONS,
};
const ROLES = ['scaler', 'reaper', 'watcher'];

const line = ({ verb, group, resource, name, namespace }) => [verb, group, resource, name, namespace].join(' ');

function grantsOf({ rules, metadata: { namespace } }) {
  return rules.flatMap(({ verbs, apiGroups, resources, resourceNames = [undefined] }) =>
    verbs.flatMap((verb) =>
      apiGroups.flatMap((group) =>
        resources.flatMap((resource) => resourceNames.map((name) => line({ verb, group, resource, name, namespace }))),
      ),
    ),
  );
}

it.each(Object.keys(FILES).flatMap((file) => ROLES.map((role) => [file, role])))(
  'doctor asks for just what %s grants the %s',
  (file, role) => {
    const documents = shipped(file);
    const granted = documents
      .filter(({ subjects }) => subjects?.some(({ name }) => name === `davit:${role}`))
      .map(({ roleRef }) =>
        documents.find(({ kind, metadata }) => kind === roleRef.kind && metadata.name === roleRef.name),
      )
      .flatMap(grantsOf);
    const asked = FILES[file].filter(({ neededBy }) => neededBy.includes(role));
    expect(asked.map(line).sort()).toEqual([...new Set(granted)].sort());
  },
);
