name: stiffness-joint
description: The link of edinburgh-sea with equilibrium position and stiffness commanded directly.
parameters: {inertia: 0.0011, friction: 0.005}
states:
  - {name: q, unit: rad, min: -1.570796, max: 1.570796}  # 90 degrees either way
  - {name: qd, unit: rad/s}
controls:
  - {name: q0, unit: rad, min: -1.5707963267948966, max: 1.5707963267948966}
  - {name: k, unit: N m/rad, min: 0.05, max: 1}
outputs:
  torque: k*(q0 - q)
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
