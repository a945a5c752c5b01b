// The worker thread in which `serve` finds a file's definitions.
import { parseDefinitions } from '../search/parse.ts';
import { answerJobs } from '../search/threads.ts';

answerJobs(parseDefinitions);
