import { test } from "vitest";
import { runContract } from "./stand-ins/contract.ts";
import { gitlabStandIn } from "./stand-ins/gitlab.ts";

test("keeps the published contract on a stand-in, in a nested group", () => runContract(gitlabStandIn));
