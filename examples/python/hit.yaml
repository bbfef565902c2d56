# The wrist's hit of examples/tasks, in steps of 5 ms, so that a robot may follow it at 200 ticks a second.
plant: muscle-wrist
duration: 0.2
steps: 40
integrator: rk4
parameters: {target: 0.593412}
costs:
  - {name: accuracy, weight: 0.6, final: 0.1*(q - target)^2}
  - {name: speed, weight: 0.3, final: -0.005*qd}
  - {name: effort, weight: 0.1, running: torque^2}
starts: [{q: -0.35}, {q: -0.2}, {q: -0.05}]
