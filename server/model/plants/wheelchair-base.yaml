name: wheelchair-base
description: Powered wheelchair whose own controller follows commands of speed and turning rate, as commercial bases do. x and y locate the middle of the drive axle. Parameters are plausible, not measured.
parameters: {speed_lag: 0.4, turn_lag: 0.3, speed_gain: 1, turn_gain: 1, most_acceleration: 1.2}
states: [{name: x, unit: m}, {name: y, unit: m}, {name: heading, unit: rad, periodic: true}, {name: speed, unit: m/s}, {name: turn, unit: rad/s}]
controls:
  - {name: speed_command, unit: m/s, min: -0.6, max: 1.2}
  - {name: turn_command, unit: rad/s, min: -1.2, max: 1.2}
outputs:
  foot_x: x + 0.4*cos(heading)
  foot_y: y + 0.4*sin(heading)
dynamics:
  x: speed*cos(heading)
  y: speed*sin(heading)
  heading: turn
  # Braking is limited too, so give the weakest that your base has, in m/s^2.
  speed: max(-most_acceleration, min(most_acceleration, (speed_gain*speed_command - speed) / speed_lag))
  turn: (turn_gain*turn_command - turn) / turn_lag
look:  # from above
  - {polygon: [[0.2, -0.16], [0.6, -0.14], [0.6, 0.14], [0.2, 0.16]], colour: "#78839b", at: &axle [x, y], angle: heading}
  - {line: [[-0.13, 0.27], [0.13, 0.27]], width: 0.07, colour: "#aeb8cc", at: *axle, angle: heading}
  - {line: [[-0.13, -0.27], [0.13, -0.27]], width: 0.07, colour: "#aeb8cc", at: *axle, angle: heading}
  - {polygon: [[-0.22, -0.21], [0.3, -0.21], [0.3, 0.21], [-0.22, 0.21]], colour: "#2f6fd0", at: *axle, angle: heading}
  - {line: [[0.48, 0.08], [-0.05, 0.12], [-0.05, -0.12], [0.48, -0.08]], width: 0.1, at: *axle, angle: heading}
  - {circle: [[-0.03, 0]], width: 0.2, colour: "#e3b341", at: *axle, angle: heading}
