name: muscle-wrist
description: One-joint wrist driven by a flexor and an extensor.
parameters: {inertia: 0.0045125, friction: 0.005, arm: 0.025, gk: 1621.6, k0: 810.8, gb: 108.1, b0: 54.1, gr: 0.05}
states:
  - {name: q, unit: rad, min: -1.396263, max: 1.396263}  # 80 degrees either way
  - {name: qd, unit: rad/s}
controls:
  - {name: u1, min: 0, max: 1, initial: 0.1}
  - {name: u2, min: 0, max: 1, initial: 0.1}
outputs:
  f1: (k0 + gk*u1) * (gr*u1 - arm*q) - (b0 + gb*u1) * arm*qd
  f2: (k0 + gk*u2) * (gr*u2 + arm*q) + (b0 + gb*u2) * arm*qd
  torque: arm*(f1 - f2)
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
