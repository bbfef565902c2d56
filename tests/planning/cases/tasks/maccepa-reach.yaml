plant: maccepa
duration: 0.8
steps: 160
integrator: rk4
costs:
  - {name: reach, weight: 50, final: "(q - 0.8)^2 + 0.01*qd^2"}
  - {name: effort, weight: 1, running: "torque^2 + 0.01*pretension^2 + 0.01*q0^2"}
starts:
  - {q: -0.582}
  - {q: -0.231}
  - {q: -0.466}
