name: link
description: One link that a torque turns against viscous friction. The one-joint plants use it.
parameters: {inertia: 0.0011, friction: 0.005}
states: [{name: q, unit: rad}, {name: qd, unit: rad/s}]
controls: [{name: torque, unit: N m}]
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
look:
  - {line: [[0, 0], [0.25, 0]], width: 0.022, angle: q}
  - {circle: [[0, 0]], width: 0.045, colour: "#2f6fd0"}
  - {circle: [[0.25, 0]], width: 0.036, colour: "#e3b341", angle: q}
