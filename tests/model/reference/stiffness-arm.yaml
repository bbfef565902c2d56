name: stiffness-arm
description: The links of muscle-arm with equilibrium angles and a full stiffness matrix commanded directly.
parameters: {m2: 1.44, m1: 1.59, l1: 0.3, l2: 0.35, lg1: 0.18, lg2: 0.21, i1: 0.0477, i2: 0.0588, damping: 0.06}
states:
  - {name: q1, unit: rad, min: -0.785398, max: 2.792527}  # -45 to 160 degrees
  - {name: q2, unit: rad, min: 0, max: 2.792527}  # 0 to 160 degrees
  - {name: qd1, unit: rad/s}
  - {name: qd2, unit: rad/s}
controls:
  - {name: q01, unit: rad, min: -1, max: 3, initial: 0.8}
  - {name: q02, unit: rad, min: -1, max: 3, initial: 1.2}
  - {name: k11, unit: N m/rad, min: 1, max: 12, initial: 5}
  - {name: k12, unit: N m/rad, min: 0, max: 5, initial: 2}
  - {name: k21, unit: N m/rad, min: 0, max: 5, initial: 2}
  - {name: k22, unit: N m/rad, min: 1, max: 12, initial: 5}
outputs:
  torque1: k11*(q01 - q1) + k12*(q02 - q2) - damping*qd1
  torque2: k21*(q01 - q1) + k22*(q02 - q2) - damping*qd2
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
