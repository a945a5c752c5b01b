// The worker thread in which `serve` matches a query against files.
import { runScanJob } from '../lib/code/search/scan.ts';
import { answerJobs } from '../lib/code/search/threads.ts';

answerJobs(runScanJob);
