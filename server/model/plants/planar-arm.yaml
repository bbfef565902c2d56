name: planar-arm
description: Two torque-driven links in a horizontal plane, of the size of a human arm. The two-joint plants use it.
parameters: {m2: 1.44, m1: 1.59, l1: 0.3, l2: 0.35, lg1: 0.18, lg2: 0.21, i1: 0.0477, i2: 0.0588}
states: [{name: q1, unit: rad}, {name: q2, unit: rad}, {name: qd1, unit: rad/s}, {name: qd2, unit: rad/s}]
controls: [{name: torque1, unit: N m}, {name: torque2, unit: N m}]
outputs:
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
look:
  - {line: [[0, 0], [1, 0]], width: 0.12, scale: l1, angle: q1}
  - {line: [[0, 0], [1, 0]], width: 0.08, scale: l2, angle: q1 + q2, at: &elbow [l1*cos(q1), l1*sin(q1)]}
  - {circle: [[0, 0]], width: 0.06, colour: "#2f6fd0"}
  - {circle: [[0, 0]], width: 0.045, colour: "#2f6fd0", at: *elbow}
  - {circle: [[0, 0]], width: 0.06, colour: "#e3b341", at: [tip_x, tip_y]}
