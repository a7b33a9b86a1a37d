import { testContract } from "./stand-ins/contract.ts";
import { gitlabStandIn } from "./stand-ins/gitlab.ts";

testContract(gitlabStandIn);
