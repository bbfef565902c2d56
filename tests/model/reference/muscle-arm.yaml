name: muscle-arm
description: Planar two-joint human arm driven by six muscles; relaxed, it rests at 45 and 70 degrees.
parameters: {m2: 1.44, m1: 1.59, l1: 0.3, l2: 0.35, lg1: 0.18, lg2: 0.21, i1: 0.0477, i2: 0.0588,
             gk: 1621.6, k0: 810.8, gb: 108.1, b0: 54.1, gr_s: 0.03491, gr_e: 0.02182, gr_b: 0.05498,
             rest1: 0.7853981633974483, rest2: 1.2217304763960306}
states:
  - {name: q1, unit: rad, min: -0.785398, max: 2.792527}  # -45 to 160 degrees
  - {name: q2, unit: rad, min: 0, max: 2.792527}  # 0 to 160 degrees
  - {name: qd1, unit: rad/s}
  - {name: qd2, unit: rad/s}
controls:
  - {name: u1, min: 0, max: 1, initial: 0.1}
  - {name: u2, min: 0, max: 1, initial: 0.1}
  - {name: u3, min: 0, max: 1, initial: 0.1}
  - {name: u4, min: 0, max: 1, initial: 0.1}
  - {name: u5, min: 0, max: 1, initial: 0.1}
  - {name: u6, min: 0, max: 1, initial: 0.1}
outputs:
  es: 0.04*(q1 - rest1)
  ee: 0.025*(q2 - rest2)
  eb: 0.028*(q1 - rest1) + 0.035*(q2 - rest2)
  vs: 0.04*qd1
  ve: 0.025*qd2
  vb: 0.028*qd1 + 0.035*qd2
  f1: (k0 + gk*u1) * (gr_s*u1 - es) - (b0 + gb*u1) * vs
  f2: (k0 + gk*u2) * (gr_s*u2 + es) + (b0 + gb*u2) * vs
  f3: (k0 + gk*u3) * (gr_e*u3 - ee) - (b0 + gb*u3) * ve
  f4: (k0 + gk*u4) * (gr_e*u4 + ee) + (b0 + gb*u4) * ve
  f5: (k0 + gk*u5) * (gr_b*u5 - eb) - (b0 + gb*u5) * vb
  f6: (k0 + gk*u6) * (gr_b*u6 + eb) + (b0 + gb*u6) * vb
  torque1: 0.04*(f1 - f2) + 0.028*(f5 - f6)
  torque2: 0.025*(f3 - f4) + 0.035*(f5 - f6)
  m22: i2 + m2*lg2^2
  m12: m22 + m2*l1*lg2*cos(q2)
  m11: i1 + m1*lg1^2 + m22 + m2*l1^2 + 2*m2*l1*lg2*cos(q2)
  h: m2*l1*lg2*sin(q2)
  r1: torque1 + h*qd2*(2*qd1 + qd2)
  r2: torque2 - h*qd1^2
  det: m11*m22 - m12^2
  tip_x: l1*cos(q1) + l2*cos(q1 + q2)
  tip_y: l1*sin(q1) + l2*sin(q1 + q2)
  tip_vx: -l1*sin(q1)*qd1 - l2*sin(q1 + q2)*(qd1 + qd2)
  tip_vy: l1*cos(q1)*qd1 + l2*cos(q1 + q2)*(qd1 + qd2)
dynamics:
  q1: qd1
  q2: qd2
  qd1: (m22*r1 - m12*r2) / det
  qd2: (m11*r2 - m12*r1) / det
