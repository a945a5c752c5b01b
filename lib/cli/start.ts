// yargs asks for the current folder as it loads, and would crash if that has been deleted.
import { leaveDeletedFolder } from './current-folder.ts';

leaveDeletedFolder();
await import('./main.ts');
