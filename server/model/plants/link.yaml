name: link
description: One link that a torque turns against viscous friction. The one-joint plants use it.
parameters: {inertia: 0.0011, friction: 0.005}
states: [{name: q, unit: rad}, {name: qd, unit: rad/s}]
controls: [{name: torque, unit: N m}]
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
