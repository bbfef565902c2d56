name: noisy-wrist
description: The wrist of muscle-wrist, shaken by its own net command and steadied by co-contraction.
parameters: {inertia: 0.0045125, friction: 0.005, arm: 0.025, gk: 1621.6, k0: 810.8, gb: 108.1, b0: 54.1, gr: 0.05,
             tremor: 60, spread: 60, steadying: 3}
states:
  - {name: q, unit: rad, min: -1.396263, max: 1.396263}
  - {name: qd, unit: rad/s}
controls:
  - {name: u1, min: 0, max: 1, initial: 0.1}
  - {name: u2, min: 0, max: 1, initial: 0.1}
outputs:
  f1: (k0 + gk*u1) * (gr*u1 - arm*q) - (b0 + gb*u1) * arm*qd
  f2: (k0 + gk*u2) * (gr*u2 + arm*q) + (b0 + gb*u2) * arm*qd
  torque: arm*(f1 - f2)
  stiffness: arm^2 * (2*k0 + gk*(u1 + u2))
  exertion: u1^2 + u2^2
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
noise:
  - {qd: tremor / (1 + steadying*(u1 + u2))}
  - {qd: spread*(u1 - u2) / (1 + steadying*(u1 + u2))}
