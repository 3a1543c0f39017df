import { expect, test } from 'vitest';
import { parseDeviceHint, withHintedDevices } from '../../shared/model/device-hint.ts';

test('a hint gives each value its type, and lets it hold spaces', () => {
  const hint =
    ' 8 gpu.nvidia.com  productName=NVIDIA H100 80GB x.io/numa=0 mig=false driverVersion=570.1.2\r\nstring:model=100 capacity:memory=80Gi + 2 rdma.example.com\n';
  expect(parseDeviceHint(hint)).toEqual([
    {
      count: 8,
      driver: 'gpu.nvidia.com',
      attributes: {
        productName: 'NVIDIA H100 80GB',
        'x.io/numa': 0,
        mig: false,
        driverVersion: { version: '570.1.2' },
        model: '100',
      },
      capacity: { memory: '80Gi' },
    },
    { count: 2, driver: 'rdma.example.com', attributes: {}, capacity: {} },
  ]);
});

test.each(['', 'gpu.nvidia.com', '0 d', '2000 d', '8 d stray', '8 d capacity:memory=much', '8 d int:x=1', '8 d + '])(
  '%j is no hint',
  (text) => expect(parseDeviceHint(text)).toBeUndefined(),
);

test('a GPU driver takes the place of the device plugin, with as many GPUs as the machine has', () => {
  const machine = { allocatable: { cpu: 1, 'nvidia.com/gpu': 4 } };
  const withHint = (text, given = machine) => withHintedDevices(given, parseDeviceHint(text));
  expect(withHint('gpus gpu.nvidia.com')).toEqual({
    allocatable: { cpu: 1 },
    capacity: { 'nvidia.com/gpu': 4 },
    devices: [{ driver: 'gpu.nvidia.com', count: 4, attributes: {}, capacity: {} }],
  });
  expect(withHint('1 compute-domain.nvidia.com').allocatable).toEqual(machine.allocatable);
  expect(withHint('gpus gpu.nvidia.com', { allocatable: { cpu: 1 } })).toEqual({ allocatable: { cpu: 1 } });
});
