name: quiet-joint
description: A robot joint with the wrist's inertia and range of stiffness, and no noise.
parameters: {inertia: 0.0045125, friction: 0.07}
states:
  - {name: q, unit: rad, min: -1.396263, max: 1.396263}
  - {name: qd, unit: rad/s}
controls:
  - {name: q0, unit: rad, min: -1.4, max: 1.4}
  - {name: k, unit: N m/rad, min: 1, max: 3}
outputs:
  torque: k*(q0 - q)
  stiffness: k
  exertion: torque^2 + (k - 1)^2/2
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
