plant: cartpole
duration: 2.0
steps: 100
integrator: rk4
costs:
  - {name: upright, weight: 100, final: (angle - pi)^2 + x^2}
  - {name: stop, weight: 10, final: v^2 + rate^2}
  - {name: centre, weight: 1, running: x^2}
  - {name: effort, weight: 0.05, running: force^2}
constraints: {left: x + 0.45, right: 0.45 - x}
starts:
  - {x: 0.050, angle: 0.159, v: 0.055, rate: -0.055}
  - {x: -0.080, angle: 0.149, v: -0.099, rate: 0.064}
  - {x: 0.119, angle: -0.013, v: -0.039, rate: -0.044}
