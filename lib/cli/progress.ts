import cliTruncate from 'cli-truncate';
import { printable } from '../system/text.ts';
import { columns, printWarning } from './output.ts';

interface Reporter {
  progress: (text: string) => void;
  warn: (text: string) => void;
}

const QUIET_MS = 300;
const REDRAW_MS = 100;

/** Shows a line of progress on a terminal, once the work takes long. Most work is synchronous, so no timer would fire. */
export async function withProgress<T>(work: (reporter: Reporter) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let due = Date.now() + QUIET_MS;
  let isShown = false;
  const show = (text: string): void => {
    if (text !== '' || isShown)
      stderr.write(`\r\u001B[K${cliTruncate(printable(text), columns(stderr) - 1)}`);
    isShown = text !== '';
  };
  try {
    return await work({
      progress(text) {
        if (!stderr.isTTY || Date.now() < due) return;
        due = Date.now() + REDRAW_MS;
        show(text);
      },
      warn(text) {
        show('');
        printWarning(text);
      },
    });
  } finally {
    show('');
  }
}
