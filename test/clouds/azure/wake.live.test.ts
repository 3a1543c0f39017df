import { afterAll, expect, test } from 'vitest';
import { triggerOf } from '../../../shared/clouds/azure/trigger.ts';
import { createAzureWake } from '../../../shared/clouds/azure/wake.ts';
import { credential, startAzurite } from './azurite.ts';

const signal = new AbortController().signal;
const { account, ask, stop } = await startAzurite('queue', 'wake');
afterAll(stop);

test('a wake-up is queued for a minute, in the base64 that the queue trigger decodes', async () => {
  await createAzureWake({ WAKE_QUEUE_URL: `${account}/wake` }, credential).wakeScaler(signal);
  const listed = await (await ask('GET', 'wake/messages?numofmessages=32')).text();
  const all = (element) => [...listed.matchAll(new RegExp(`<${element}>(.*?)</`, 'g'))].map(([, text]) => text);
  expect(all('MessageText').map((text) => triggerOf(JSON.parse(atob(text))))).toEqual([{ kind: 'Look', woken: true }]);
  expect(Date.parse(all('ExpirationTime')[0]) - Date.parse(all('InsertionTime')[0])).toBe(60_000);
});

test('a queue that is missing, or a token for another service, fails the wake-up', async () => {
  const wake = (queue, signedIn) =>
    createAzureWake({ WAKE_QUEUE_URL: `${account}/${queue}` }, signedIn).wakeScaler(signal);
  await expect(wake('other', credential)).rejects.toThrow(/answered 404/);
  const elsewhere = { getToken: () => credential.getToken(['https://vault.azure.net/.default']) };
  await expect(wake('wake', elsewhere)).rejects.toThrow(/answered 403/);
});
