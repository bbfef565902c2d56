import { listAll } from "@/api/client";
import { Policies } from "@/gen/understudy/v1/policies_pb";

export const listPolicies = (signal?: AbortSignal, name = "") =>
  listAll(Policies.method.listPolicies, { name }, (page) => page.policies, signal);
