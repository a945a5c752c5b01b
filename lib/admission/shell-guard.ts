import type { Objection } from '../agents/contract/events.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { commandCall } from '../guard/command-call.ts';
import type { Root } from '../store/root.ts';
import { admit } from './admit.ts';

export const inspectCommand = (
  root: Root,
  { command, cwd, own }: { command: string; cwd: string; own: Checkout },
): Promise<{ objection?: Objection | undefined }> =>
  admit(
    root,
    commandCall(root, {
      caller: undefined,
      cwd: own.path,
      canAsk: true,
      command,
      folder: cwd,
      shell: 'bash',
    }),
  );
