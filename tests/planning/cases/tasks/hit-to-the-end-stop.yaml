plant: edinburgh-sea
duration: 0.5
steps: 100
integrator: euler
parameters: {target: 0.593412}
costs:
  - {name: accuracy, weight: 0.6, final: 0.1*(q - target)^2}
  - {name: speed, weight: 0.3, final: -0.005*qd}
  - {name: effort, weight: 0.1, running: torque^2}
starts:
  - {q: 0.1745}
  - {q: 0.0000}
  - {q: -0.1745}
