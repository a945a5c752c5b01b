import { transferCommand } from '../carrying.ts';

export const command = transferCommand('cp', 'copy', 'Copy a project with its sessions', [
  'cp app app-experiment',
  'Make a copy whose sessions never touch the original',
]);
