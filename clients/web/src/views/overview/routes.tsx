import "./overview.css";

import type { Route } from "@/shell/router";
import { Page } from "@/ui/Page";

const ways = [
  ["/fly", "Fly a lander", "Take the keys or a gamepad, and feel what the safety filter does. It takes a minute."],
  ["/tasks", "Plan a movement", "Start from an example task, change its costs, and watch the best movement."],
  [
    "/recordings",
    "Learn from a person",
    "Drop in a recording, learn the goal behind it, and transfer that to a robot.",
  ],
  ["/studies", "Run a study", "Enrol participants, follow their progress, and see the statistics."],
];

function Overview() {
  return (
    <Page title="Overview" lead="Understudy lets robots learn from people, safely. Start anywhere.">
      <div class="ways">
        {ways.map(([href, title, text]) => (
          <a key={href} class="card way" href={href}>
            <h2>{title} →</h2>
            <p class="muted">{text}</p>
          </a>
        ))}
      </div>
    </Page>
  );
}

export const routes: Route[] = [{ path: "/", title: "Overview", view: Overview }];
