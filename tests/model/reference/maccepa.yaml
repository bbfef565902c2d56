name: maccepa
description: MACCEPA joint; one servo sets the equilibrium position, the other pre-tensions the spring.
parameters: {inertia: 0.00613, friction: 0.00335, kappa: 323, lever: 0.03, pin: 0.18, drum: 0.01}
states:
  - {name: q, unit: rad, min: -1.570796, max: 1.570796}  # 90 degrees either way
  - {name: qd, unit: rad/s}
controls:
  - {name: q0, unit: rad, min: -1.5707963267948966, max: 1.5707963267948966}
  - {name: pretension, unit: rad, min: 0, max: 3.141592653589793}
outputs:
  span: sqrt(lever^2 + pin^2 - 2*lever*pin*cos(q0 - q))
  torque: kappa*lever*pin*sin(q0 - q) * (1 + (drum*pretension - (pin - lever))/span)
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
