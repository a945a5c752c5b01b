// The worker thread in which `serve` matches a query against files.
import { scanFiles } from '../lib/code/search/scan.ts';
import { answerJobs } from '../lib/code/search/threads.ts';

answerJobs(scanFiles);
