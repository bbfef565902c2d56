import { expect, signIn, test } from "./fixtures";

test("the command's link signs in once, and the session lasts until signing out", async ({ page, browser, server }) => {
  const elsewhere: string[] = [];
  page.on("request", (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()));
  await page.goto(server.url);
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();

  const { url } = await server.cli<{ url: string }>("console");
  await page.goto(url);
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  expect(page.url()).toBe(`${server.url}/`);
  await page.reload();
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(url);
  await expect(stranger.getByRole("alert")).toContainText("has been used");
  await stranger.close();

  const headers = { Authorization: `Bearer ${await page.evaluate(() => localStorage.getItem("understudy.session"))}` };
  const status = async () => (await fetch(`${server.url}/api/Access/GetCaller`, { method: "POST", headers })).status;
  expect(await status()).toBe(200);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await expect.poll(status).toBe(401);
  expect(elsewhere).toEqual([]);
});

test("an unknown address says so, and leads back", async ({ page, server }) => {
  await signIn(page, server, "/no/such%/view");
  await page.getByRole("link", { name: "Go to the overview" }).press("Enter");
  await expect(page).toHaveTitle("Overview · Understudy");
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
});
