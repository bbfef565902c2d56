plant: vanderpol
duration: 10
steps: 500
integrator: rk4
costs:
  - {name: state, weight: 1, running: "x^2 + v^2"}
  - {name: effort, weight: 1, running: "u^2"}
starts:
  - {x: -1.068, v: -0.538}
  - {x: -1.125, v: -0.081}
  - {x: -0.841, v: -0.957}
