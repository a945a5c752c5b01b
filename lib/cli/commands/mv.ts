import { transferCommand } from '../carrying.ts';

export const command = transferCommand('mv', 'move', 'Move a project with its sessions', [
  'mv app shop',
  'Rename a project, and keep its conversations',
]);
