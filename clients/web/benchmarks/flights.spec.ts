// How soon a key shows, in a real browser, and how many stations one server keeps at full rate.
import { signIn, test } from "../tests/fixtures";
import { expectPhase } from "../tests/flying";

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(share * values.length), values.length - 1)]!.toFixed(1);

const spread = (values: number[]) =>
  `median ${quantile(values, 0.5)} ms, 95th percentile ${quantile(values, 0.95)} ms, longest ${quantile(values, 1)} ms`;

test("a key press to the drawn frame", async ({ page, server }) => {
  await signIn(page, server, "/fly?scene=lander-open&seed=1");
  await expectPhase(page, "ready");
  // Each change of the keys has the next number, which comes back in the frames that it acted on.
  const measured = await page.evaluateHandle(() => {
    const canvas = document.querySelector("canvas")!;
    const found = { delays: [] as number[], intervals: [] as number[] };
    const pressed = new Map<number, number>();
    let sequence = 1;
    let drawnAt = 0;
    for (const type of ["keydown", "keyup"])
      addEventListener(type, (event) => pressed.set(++sequence, event.timeStamp));
    new MutationObserver(() => {
      const now = performance.now();
      if (drawnAt) found.intervals.push(now - drawnAt);
      drawnAt = now;
      for (const [number, time] of pressed) {
        if (number <= Number(canvas.dataset.sequence) && pressed.delete(number)) found.delays.push(now - time);
      }
    }).observe(canvas, { attributeFilter: ["data-tick"] });
    return found;
  });
  for (let press = 0; press < 200; ++press) {
    await page.keyboard[press % 2 ? "up" : "down"](press % 4 < 2 ? "ArrowUp" : "ArrowDown");
    await page.waitForTimeout(50 + 30 * Math.random());
  }
  await expectPhase(page, "flying");
  const { delays, intervals } = await measured.jsonValue();
  const within = delays.filter((delay) => delay <= 20 + 1000 / 60).length;
  console.log(`Key to drawn frame, ${delays.length} times: ${spread(delays)}; ${within} within a tick and a frame`);
  console.log(`Between drawn frames: ${spread(intervals.slice(1))}`);
});

for (const stations of [20, 50]) {
  test(`${stations} stations at once`, async ({ page, server }) => {
    await signIn(page, server, "/fly?scene=lander-gap");
    await expectPhase(page, "ready");
    await page.goto(`${server.url}/healthz`);
    // They draw nothing, since real stations do that on computers of their own. They speak JSON, the dearer format.
    const flights = await page.evaluate(
      ({ stations, token, seconds }) => {
        const fly = (seed: number) =>
          new Promise<{ times: number[]; outcome: string }>((resolve) => {
            const bearer = `bearer.${btoa(token).replace(/=+$/, "")}`;
            const socket = new WebSocket(`ws://${location.host}/api/Flights/Fly`, ["understudy.json", bearer]);
            const send = (request: object) => socket.send(JSON.stringify(request));
            const times: number[] = [];
            socket.onopen = () =>
              send({
                open: {
                  scene: { name: "lander-gap" },
                  seed,
                  time_limit: seconds,
                  record: { name: "load", if_taken: "NUMBER" },
                },
              });
            socket.onmessage = ({ data }) => {
              const { opened, frame, paused, ended } = JSON.parse(data);
              if (opened) send({ resume: true });
              if (paused || ended) resolve({ times, outcome: ended?.outcome ?? "paused" });
              if (!frame) return;
              times.push(performance.now());
              // A pilot who keeps heading for the ground and the wall, so that the filter has work to do.
              if (frame.tick % 3 === 0)
                send({ input: { axes: [Math.random() - 0.7, Math.random() - 0.7], seen: frame.tick } });
            };
            socket.onclose = () => resolve({ times, outcome: "closed" });
          });
        return Promise.all(Array.from({ length: stations }, (_, seed) => fly(seed)));
      },
      { stations, token: server.token, seconds: 10 },
    );
    const rates = flights.map(({ times }) => (1000 * (times.length - 1)) / (times.at(-1)! - times[0]!));
    const gaps = flights.flatMap(({ times }) => times.slice(1).map((time, index) => time - times[index]!));
    const whole = flights.filter(({ outcome }) => outcome === "timeout").length;
    console.log(
      `${stations} stations, ${whole} flown to the end: the slowest had ${quantile(rates, 0)} of 50 ticks a second`,
    );
    console.log(`Between frames: ${spread(gaps)}`);
  });
}
