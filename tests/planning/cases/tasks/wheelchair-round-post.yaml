plant: wheelchair
duration: 6
steps: 200
integrator: rk4
costs:
  - {name: arrive, weight: 50, final: "(x - 3)^2 + (y - 1.5)^2 + 1 - cos(heading - 1.2) + speed^2 + turn^2"}
  - {name: effort, weight: 0.002, running: "left^2 + right^2"}
constraints: {post: sqrt((x - 1.5)^2 + (y - 0.2)^2) - 0.5, speed: 0.65 - speed}
starts:
  - {x: 0.256, y: -0.250, heading: -0.391}
  - {x: 0.125, y: -0.156, heading: -0.430}
  - {x: -0.340, y: 0.027, heading: -0.332}
