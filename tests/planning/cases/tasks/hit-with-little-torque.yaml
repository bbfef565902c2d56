plant: edinburgh-sea
duration: 0.3
steps: 100
integrator: euler
parameters: {target: 0.523599}
costs:
  - {name: accuracy, weight: 0.25, final: 0.1*(q - target)^2}
  - {name: speed, weight: 0.15, final: -0.005*qd}
  - {name: effort, weight: 0.6, running: torque^2}
constraints: {up: 0.12 - torque, down: torque + 0.12}
starts:
  - {q: -0.1663}
  - {q: 0.1400}
  - {q: -0.4230}
