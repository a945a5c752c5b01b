// The worker thread in which `serve` finds a file's definitions.
import { parseDefinitions } from '../lib/code/search/parse.ts';
import { answerJobs } from '../lib/code/search/threads.ts';

answerJobs(parseDefinitions);
