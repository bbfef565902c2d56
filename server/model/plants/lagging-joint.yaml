name: lagging-joint
description: A MACCEPA joint with servos that lag, Coulomb friction and backlash, and a 12-bit encoder as its only sensor.
parameters: {inertia: 0.00613, friction: 0.00335, coulomb: 0.004, backlash: 0.02, lag: 0.04,
             kappa: 323, lever: 0.03, pin: 0.18, drum: 0.01}
states:
  - {name: q, unit: rad, min: -1.570796, max: 1.570796}  # 90 degrees either way
  - {name: qd, unit: rad/s}
  - {name: servo, unit: rad, initial: q}  # Where each servo really is.
  - {name: winch, unit: rad, initial: 1.5}
controls:
  - {name: q0, unit: rad, min: -1.5707963267948966, max: 1.5707963267948966, max_rate: 6, initial: servo}
  - {name: pretension, unit: rad, min: 0, max: 3.141592653589793, max_rate: 6, initial: winch}
outputs:
  # The play takes up the first `backlash` of the servo's lead, either way. Its edges and the friction's are rounded.
  lead: servo - q - backlash*tanh((servo - q)/(backlash + 0.005))
  span: sqrt(lever^2 + pin^2 - 2*lever*pin*cos(lead))
  torque: kappa*lever*pin*sin(lead) * (1 + (drum*winch - (pin - lever))/span)
dynamics:
  q: qd
  qd: (torque - friction*qd - coulomb*tanh(qd/0.05)) / inertia
  servo: (q0 - servo) / lag
  winch: (pretension - winch) / lag
measurements:
  - {name: q, noise: 2*pi/4096/sqrt(12)}  # Rounding to one count.
