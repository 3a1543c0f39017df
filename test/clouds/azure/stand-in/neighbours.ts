// The services beside Resource Manager: identity, Key Vault, blobs, the queue, prices and Application Insights.
import { PRICES } from './wire.ts';

export const IDENTITY_HEADER = 'stand-in-secret';

export const tokenFor = (azure, identity, audience) =>
  azure.tokens[`${identity} ${audience}`] ?? btoa(`${identity} ${audience}`);

const denied = { status: 401, body: { error: { code: 'Unauthorized', message: 'The token is for another service.' } } };

export const NEIGHBOURS = {
  identity(azure, { url: { searchParams: query }, headers }) {
    if (headers['x-identity-header'] !== IDENTITY_HEADER) return denied;
    const resource = query.get('resource');
    const token = tokenFor(azure, query.get('client_id'), resource);
    return {
      body: {
        access_token: token,
        resource,
        token_type: 'Bearer',
        expires_on: String(Math.floor(Date.now() / 1000) + 86400),
      },
    };
  },
  secrets({ world }, { url, audience }) {
    if (audience !== `https://${url.host.replace(/^[^.]+\./, '')}`) return denied;
    const value = world.secrets[url.pathname.split('/')[2]];
    const absent = { status: 404, body: { error: { code: 'SecretNotFound', message: 'No such secret.' } } };
    return value === undefined ? absent : { body: { value } };
  },
  blobs({ world }, { url, headers }) {
    if (headers.authorization) return { status: 403 };
    const vm = world.sets.flatMap(({ vms }) => vms).find(({ vmId }) => url.pathname.endsWith(vmId));
    return { text: vm.bootLog.padEnd(512, '\0') };
  },
  wake(azure, { audience, text }) {
    if (audience !== 'https://storage.azure.com') return denied;
    azure.queue.push(
      JSON.parse(atob(/^<QueueMessage><MessageText>(.+)<\/MessageText><\/QueueMessage>$/.exec(text)[1])),
    );
    return { status: 201 };
  },
  prices(azure, { url }) {
    azure.calls.push({ name: 'prices' });
    if (azure.pricesAreDown) return { status: 503 };
    const [, size] = /armSkuName eq '(.*?)'/.exec(url.searchParams.get('$filter')) ?? [];
    const rows = PRICES.filter(({ armSkuName }) => armSkuName === (size ?? armSkuName));
    const isFirst = !url.searchParams.has('$skip');
    return {
      body: { Items: isFirst ? rows.slice(0, 3) : rows.slice(3), NextPageLink: isFirst ? `${url}&$skip=3` : null },
    };
  },
  'v2.1'(azure, { body }) {
    azure.metrics.push(...body);
    return { body: { itemsReceived: body.length, itemsAccepted: body.length, errors: [] } };
  },
};
