import { downloaded, expect, signIn, test } from "./fixtures";

test("a policy is cloned from recorded trials", async ({ page, server }) => {
  await signIn(page, server, "/trials?scene=lander-open&pilot=competent&assist=none");
  await page.getByLabel("Episodes").fill("5");
  await page.getByText("More options").click();
  await page.getByLabel("Record as").fill("five-flights");
  await page.getByRole("button", { name: "Run trials" }).click();
  await page.getByRole("link", { name: "five-flights" }).click();

  await page.getByRole("main").getByRole("link", { name: "Clone" }).click();
  await page.getByLabel("Scene").selectOption("lander-open");
  await page.getByLabel("Name of the policy").fill("pupil");
  await page.getByText("More options").click();
  await page.getByLabel("Most epochs").fill("2");
  await page.getByLabel("Episodes to try").fill("2");
  await page.getByRole("button", { name: "Clone" }).click();
  await page.getByRole("link", { name: "pupil" }).click();
  await expect(page.getByText("five-flights")).toBeVisible();
  expect(await downloaded(page, "ONNX")).toContain("observation");
});
