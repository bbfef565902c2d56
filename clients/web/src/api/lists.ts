// Whole lists of what the server holds. With a `name`, a list is of that one's revisions.
import { Plants } from "@/gen/understudy/v1/plants_pb";
import { Policies } from "@/gen/understudy/v1/policies_pb";
import { Recordings } from "@/gen/understudy/v1/recordings_pb";
import { Scenes } from "@/gen/understudy/v1/scenes_pb";
import { Studies } from "@/gen/understudy/v1/studies_pb";

import { listAll } from "./client";

export const listPlants = (signal?: AbortSignal, name = "") =>
  listAll(Plants.method.listPlants, { name }, (page) => page.plants, signal);
export const listScenes = (signal?: AbortSignal, name = "") =>
  listAll(Scenes.method.listScenes, { name }, (page) => page.scenes, signal);
export const listPolicies = (signal?: AbortSignal, name = "") =>
  listAll(Policies.method.listPolicies, { name }, (page) => page.policies, signal);
export const listRecordings = (signal?: AbortSignal) =>
  listAll(Recordings.method.listRecordings, {}, (page) => page.recordings, signal);
export const listParticipants = (signal: AbortSignal, study: string) =>
  listAll(Studies.method.listParticipants, { study }, (page) => page.participants, signal);
