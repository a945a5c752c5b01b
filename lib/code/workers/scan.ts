// The worker thread in which `serve` matches a query against files.
import { runScanJob } from '../search/scan.ts';
import { answerJobs } from '../search/threads.ts';

answerJobs(runScanJob);
