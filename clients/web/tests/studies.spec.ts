import { readFileSync } from "node:fs";

import type { Page } from "@playwright/test";

import { expect, signIn, test } from "./fixtures";
import type { Server } from "./server";

const protocol = (name: string, scenes: string) => `name: ${name}
scenes: [${scenes}]
conditions: [{name: alone, assist: none}, {name: helped, assist: mda}]
trials: 1
questionnaires: [{name: last, when: end, questions: [{name: remark, text: Anything else}]}]
`;

const tab = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).press("Enter");

/** Runs a participant's next trial as a robot would, in one tick. */
async function runTrial(page: Page, server: Server, participant: string, outcome: string) {
  const messages = [
    { open: { participant, lockstep: true } },
    { tick: { sequence: 1, state: [0, 6, 0, 0, 0, 0], input: [0.5, 0] } },
    { end: { outcome, applied: { control: [0.5, 0] }, time: 0.04, state: [0.1, 6, 0, 0, 0, 0] } },
  ];
  const bearer = `bearer.${Buffer.from(server.token).toString("base64url")}`;
  const code = await page.evaluate(
    ([bearer, texts]) => {
      const socket = new WebSocket(`ws://${location.host}/api/Control/Drive`, ["understudy.json", bearer]);
      socket.onopen = () => [...texts, ""].forEach((text) => socket.send(text));
      return new Promise<number>((resolve) => (socket.onclose = (event) => resolve(event.code)));
    },
    [bearer, messages.map((message) => JSON.stringify(message))] as const,
  );
  expect(code).toBe(1000);
}

test("a protocol's mistake is shown at its line, and a dry run says that it is simulated", async ({ page, server }) => {
  await signIn(page, server, "/studies");
  await page.getByRole("link", { name: "New study" }).press("Enter");
  const editor = page.getByRole("textbox", { name: "Protocol" });
  await expect(editor).toHaveValue(/name: safe-shared-control/);

  await editor.fill(protocol("tried", "lander-opne"));
  await page.getByRole("button", { name: "Dry run" }).click();
  await expect(page.getByRole("alert")).toContainText("protocol.yaml:2: scenes[0]");

  await editor.fill(protocol("tried", "lander-open"));
  await page.getByLabel("Simulated participants").fill("6");
  await page.getByLabel("Simulated participants").press("Enter");
  await expect(page.getByText("6 simulated participants flew 12 trials.")).toBeVisible();
  await page.reload();
  await expect(editor).toHaveValue(/name: tried/);
  await expect(page.getByRole("table", { name: "Wilcoxon signed-rank tests of success" })).toContainText(
    "helped less alone",
  );
});

test("a researcher enrols a participant, sees their result, exports it and withdraws them", async ({
  page,
  server,
}) => {
  await signIn(page, server, "/studies/new/protocol");
  await page.getByRole("textbox", { name: "Protocol" }).fill(protocol("real", "lander-open") + "robots: [admin]\n");
  await page.getByRole("button", { name: "Create study" }).click();
  await expect(page.getByRole("heading", { name: "Nobody is enrolled" })).toBeVisible();
  await page.getByRole("button", { name: "Enrol a participant" }).press("Enter");
  const link = new URL(await page.getByRole("textbox", { name: "Participant’s link" }).inputValue());
  const participants = page.getByRole("table", { name: "Participants" });
  const code = await participants.getByRole("link").innerText();

  for (const outcome of ["<b>flat</b> battery", "crash", "success"]) await runTrial(page, server, code, outcome);
  await expect(participants).toContainText("2 of 2 trials");
  const answered = await fetch(`${server.url}/api/Participation/CompleteStep`, {
    method: "POST",
    headers: { Authorization: `Bearer ${new URLSearchParams(link.hash.slice(1)).get("token")}` },
    body: JSON.stringify({ number: 3, answers: { remark: "=1+1" } }),
  });
  expect(answered.status).toBe(200);
  await expect(participants).toContainText("Finished");

  await participants.getByRole("link", { name: code }).press("Enter");
  const rows = page.getByRole("table", { name: "Trials" }).locator("tbody tr");
  await expect(rows).toHaveText([/helped.*Success/, /alone.*Crash/, /alone.*Interrupted <b>flat<\/b> battery/]);
  await page.getByLabel("Outcome").selectOption("success");
  await expect(rows.getByRole("link", { name: "Replay" })).toHaveAttribute("href", `/replay/real-${code}-002`);

  await tab(page, "Results");
  await expect(page.getByText("Success was 0% under alone, 100% under helped.")).toBeVisible();

  await tab(page, "Export");
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download answers" }).click();
  expect(readFileSync(await (await saved).path(), "utf8")).toContain(`${code},last,,,remark,,'=1+1\n`);

  await tab(page, "Participants");
  await page.getByRole("button", { name: "Withdraw" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Withdraw" }).click();
  await expect(page.getByText("Erased 3 trials, 3 recordings and 1 answer.")).toBeVisible();
  await tab(page, "Results");
  await expect(page.getByText("Nobody has finished a trial yet")).toBeVisible();

  await tab(page, "Protocol");
  await expect(page.getByRole("table", { name: "Pinned scenes" })).toContainText("lander-open, revision 1");
  await page.getByRole("button", { name: "Delete study" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete study" }).click();
  await expect(page.getByRole("heading", { name: "real is deleted" })).toBeVisible();
});
