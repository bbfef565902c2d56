import { expect, signIn, test } from "./fixtures";

test("a job is cancelled, run again, and followed across a restart", async ({ page, ownServer: server }) => {
  await server.stop();
  await server.start("--workers", "0");
  await signIn(page, server, "/jobs");
  await expect(page.getByText("There are no jobs yet")).toBeVisible();
  await server.cli("plan", "examples/tasks/noisy-mass.yaml", "--detach");
  await page.getByRole("button", { name: "Cancel job 1" }).click();
  await expect(page.getByRole("row", { name: "noisy-mass" })).toContainText("Cancelled");

  await page.getByRole("button", { name: "Run again job 1" }).click();
  await expect(page).toHaveURL(/\/jobs\/2$/);
  await expect(page.getByText("Waiting for a worker")).toBeVisible();
  await server.stop();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await server.start();
  await expect(page.getByRole("button", { name: "Trajectories" })).toBeVisible();

  await page.goto(`${server.url}/jobs/99`);
  await expect(page.getByRole("alert")).toContainText("99");
});

test("a robot appears with its latency, clearance and authority, and goes", async ({ page, server }) => {
  await signIn(page, server, "/robots");
  await expect(page.getByText("No robot is connected")).toBeVisible();

  // The page stands in for a robot that hovers, or dives at the ground from a height of 3.2.
  const robot = await page.evaluateHandle((token) => {
    const protocols = ["understudy.json", `bearer.${btoa(token).replaceAll("=", "")}`];
    const socket = new WebSocket(`ws://${location.host}/api/Control/Drive`, protocols);
    const robot = { socket, diving: false };
    let sequence = 0;
    socket.onopen = () => socket.send(JSON.stringify({ open: { scene: { name: "lander-open" }, lockstep: true } }));
    const tick = () => {
      const state = robot.diving ? [-6, 3.2, 0, 0, -4, 0] : [-6, 7, 0, 0, 0, 0];
      const input = [robot.diving ? 0 : 0.5722, 0];
      socket.send(JSON.stringify({ tick: { sequence: ++sequence, time: sequence / 50, state, input, delay: 0.004 } }));
    };
    socket.onmessage = () => setTimeout(tick, 20);
    return robot;
  }, server.token);

  await expect(page.getByRole("heading", { name: "admin · lander-open" })).toBeVisible();
  await expect(page.getByText("The pilot has authority")).toBeVisible();
  await expect(page.getByText("4 ms", { exact: true }).first()).toBeVisible();
  await robot.evaluate((robot) => (robot.diving = true));
  await expect(page.getByText("The autonomy has authority")).toBeVisible();
  await robot.evaluate(({ socket }) => (socket.onmessage = null));
  await expect(page.getByText("Silent")).toBeVisible();
  await robot.evaluate(({ socket }) => socket.close());
  await expect(page.getByText("No robot is connected")).toBeVisible();
});
