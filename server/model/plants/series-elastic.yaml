name: series-elastic
description: One link that a geared motor drives through a linear spring. Parameters are plausible, not measured.
use: [{plant: link, with: {torque: torque}}]
parameters: {inertia: 0.05, friction: 0.02, spring: 50, motor_inertia: 0.05, motor_damping: 1}
states:
  - {name: q}
  - {name: qd}
  - {name: deflection, unit: rad}  # the motor's angle less the link's
  - {name: motor_rate, unit: rad/s}
controls: [{name: motor, unit: N m, min: -10, max: 10}]
outputs:
  torque: spring*deflection
dynamics:
  deflection: motor_rate - qd
  motor_rate: (motor - torque - motor_damping*motor_rate) / motor_inertia
