plant: crane
duration: 5
steps: 500
integrator: rk4
costs:
  - {name: deliver, weight: 30, final: "(load - 4)^2 + v^2 + swing^2 + swing_rate^2"}
  - {name: hurry, weight: 0.5, running: "log(exp(load - 4) + exp(4 - load))"}
  - {name: calm, weight: 2, running: "1 - cos(swing)"}
  - {name: effort, weight: 0.1, running: "push^2"}
starts:
  - {x: -0.352, swing: -0.140}
  - {x: 0.302, swing: -0.171}
  - {x: 0.072, swing: -0.054}
