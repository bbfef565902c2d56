import type { Page } from "@playwright/test";

import { expect, signIn, test } from "./fixtures";
import { enrol, expectPause, expectPhase, flyToTheEnd, flyUntil, tickOf } from "./flying";
import type { Server } from "./server";

const heading = (page: Page, name: string) => expect(page.getByRole("heading", { name, exact: true })).toBeVisible();

async function outcomesOf(server: Server, study: string) {
  const { trials } = await server.call<{ trials: { outcome: string }[] }>("Studies/ListTrials", { study });
  return trials.map((trial) => trial.outcome);
}

test("a participant completes a study by keyboard, and resumes after a reload", async ({ page, server }) => {
  const { link, participant } = await enrol(
    server,
    "by-keyboard",
    `conditions: [{name: alone, assist: none}, {name: helped, assist: filter}]
trials: 1
practice: {trials: 1}
instructions: Go <b>right</b>.
questionnaires:
  - {name: last, when: end, questions: [{name: effort, text: How hard, scale: [1, 7]}, {name: remark, text: Anything else}]}`,
  );
  const { keyboard } = page;
  async function flyRight() {
    await keyboard.down("ArrowRight");
    await flyToTheEnd(page);
    await keyboard.up("ArrowRight");
    await heading(page, "✓ Goal reached");
    await keyboard.press("Space");
  }

  await page.goto(link);
  await expect(page.getByText("Go <b>right</b>.")).toBeVisible();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await heading(page, "Check your controls");
  for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]) await keyboard.press(key);
  await expect(page.getByRole("button", { name: "Continue" })).toBeVisible();
  await keyboard.press("Space");
  await heading(page, "Practice trial 1 of 1");
  await keyboard.press("Space");
  await flyRight();

  await heading(page, "Part 1 of 2");
  await keyboard.press("Space");
  await flyUntil(page, async () => (await tickOf(page)) > 5);
  await page.reload();
  await heading(page, "Trial 1 of 2");
  await keyboard.press("Space");
  await flyRight();
  await heading(page, "Part 2 of 2");
  await keyboard.press("Space");
  await flyRight();

  await expect(page.getByText("How hard")).toBeVisible();
  for (const key of ["Tab", "ArrowRight", "ArrowRight", "Tab"]) await keyboard.press(key);
  await keyboard.type("we saw a difference");
  for (const key of ["Tab", "Enter"]) await keyboard.press(key);
  await heading(page, "You have finished");
  expect(await outcomesOf(server, "by-keyboard")).toEqual(["success", "interrupted", "success", "success"]);

  await signIn(page, server, "/studies/by-keyboard");
  await expect(page.getByText(participant.code).first()).toBeVisible();
});

test("a gamepad flies a trial, which pauses when it is unplugged or the tab is hidden", async ({ page, server }) => {
  const { link } = await enrol(server, "by-gamepad", "conditions: [{assist: filter}]\ntrials: 1");
  await page.addInitScript(() => {
    const pad = { connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons: [{ pressed: false }] };
    Object.assign(navigator, { pad, getGamepads: () => [null, pad] });
  });
  // Returns once the page has read it.
  const set = (change: object) =>
    page.evaluate((change) => {
      const { pad } = navigator as unknown as { pad: object };
      Object.assign(pad, change);
      return new Promise<void>((read) => {
        navigator.getGamepads = () => (read(), [null, pad as Gamepad]);
      });
    }, change);
  const pressA = async () => {
    for (const pressed of [true, false]) await set({ buttons: [{ pressed }] });
  };

  await page.goto(link);
  await expect(page.getByText("A gamepad is connected")).toBeVisible();
  for (const axes of [
    [-1, 0],
    [1, 0],
    [0, -1],
    [0, 1],
    [0, 0],
  ])
    await set({ axes });
  await expect(page.getByRole("button", { name: "Continue" })).toBeVisible();
  await pressA();
  await heading(page, "Trial 1 of 1");
  await pressA();

  await expectPause(page, /gamepad was unplugged.*does not count against you/, async () => {
    for (const connected of [false, true]) await set({ connected });
  });
  await expectPause(page, /page was hidden/, () =>
    page.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      Object.defineProperty(document, "hidden", { value: false });
    }),
  );
  await set({ axes: [0.75, -0.25] });
  await pressA();
  await flyToTheEnd(page);
  await set({ buttons: [{ pressed: true }] }); // The last screen never reads the release.
  await heading(page, "You have finished");

  const { trials } = await server.call<{ trials: { recording: string }[] }>("Studies/ListTrials", {
    study: "by-gamepad",
  });
  const { frames } = await server.cli<{ frames: { asked: number[] }[] }>("replay", trials[0]!.recording);
  expect(frames.at(-1)!.asked).toEqual([0.75, 0.25]);
});

test("a link that stalls pauses the trial, and one that breaks voids it", async ({ page, server }) => {
  const { link, participant } = await enrol(server, "by-slow-link", "conditions: [{assist: none}]\ntrials: 1");
  let stalled = false;
  let cut = () => {};
  await page.routeWebSocket(/FlyTrial/, (socket) => {
    const far = socket.connectToServer();
    socket.onMessage((message) => stalled || far.send(message));
    cut = () => void Promise.all([far.close(), socket.close({ code: 4000 })]);
  });
  await page.addInitScript((code) => sessionStorage.setItem(`understudy.checked.${code}`, ""), participant.code);
  await page.goto(link);
  await page.getByRole("button", { name: "Start" }).click();
  await flyUntil(page, async () => (await tickOf(page)) > 5);
  stalled = true;
  await expect(page.getByText(/too slow to keep up.*does not count against you/)).toBeVisible();
  cut();
  await expectPhase(page, "failed");
  await expect.poll(() => outcomesOf(server, "by-slow-link")).toEqual(["interrupted"]);
  await page.reload();
  await expect(page.getByText("That attempt did not count")).toBeVisible();
});

test("a link without a participant's token opens nothing", async ({ page, server }) => {
  for (const fragment of ["", "#token=wrong"]) {
    await page.goto(`${server.url}/station${fragment}`);
    await heading(page, "This link does not work");
  }
});
