// Usage: npm run worker [-- OPTIONS_MODULE]
import { hostname } from "node:os";
import { fileURLToPath, pathToFileURL } from "node:url";
import { NativeConnection, Worker } from "@temporalio/worker";
import { capabilities } from "everyline";
import { createActivities } from "./activities.ts";
import { DISPATCH_QUEUE, identityOf, runQueue } from "./queues.ts";

const { default: options } = await import(process.argv[2] ? pathToFileURL(process.argv[2]).href : "./options.ts");
const { admit, execute } = createActivities(options);
const runner = { id: `${process.pid}@${hostname()}`, capabilities };
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const shared = { connection, identity: identityOf(runner) };

const workers = await Promise.all([
  Worker.create({
    ...shared,
    taskQueue: DISPATCH_QUEUE,
    workflowsPath: fileURLToPath(new URL("workflows.ts", import.meta.url)),
    activities: { admit },
  }),
  Worker.create({
    ...shared,
    taskQueue: runQueue(runner),
    activities: { execute },
    // Lines often share an installed environment, and so do runs.
    maxConcurrentActivityTaskExecutions: 1,
    // Otherwise a cancellation could take most of the heartbeat timeout to arrive.
    maxHeartbeatThrottleInterval: "2 seconds",
  }),
]);
await Promise.all(workers.map((worker) => worker.run()));
await connection.close();
