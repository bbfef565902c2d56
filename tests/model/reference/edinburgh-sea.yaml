name: edinburgh-sea
description: One link pulled by two opposed springs, each tensioned by a lever on its own servo.
parameters: {inertia: 0.0011, friction: 0.005, kappa: 424, s0: 0.02737, a: 0.026, lever: 0.026, h: 0.027, d: 0.081}
states:
  - {name: q, unit: rad, min: -1.134464, max: 1.134464}  # 65 degrees either way
  - {name: qd, unit: rad/s}
controls:
  - {name: alpha, unit: rad, min: 0, max: 3.141592653589793}
  - {name: beta, unit: rad, min: 0, max: 3.141592653589793}
outputs:
  ax: a*cos(q)
  ay: a*sin(q)
  s1x: -h - lever*sin(alpha) + ax
  s1y: -d + lever*cos(alpha) + ay
  s2x: h + lever*sin(beta) - ax
  s2y: -d + lever*cos(beta) - ay
  c1: kappa * (1 - s0/sqrt(s1x^2 + s1y^2))
  c2: kappa * (1 - s0/sqrt(s2x^2 + s2y^2))
  torque: ax*(c2*s2y - c1*s1y) - ay*(c2*s2x - c1*s1x)
dynamics:
  q: qd
  qd: (torque - friction*qd) / inertia
