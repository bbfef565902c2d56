name: car
parameters: {wheelbase: 2}
states: [{name: x, unit: m}, {name: y, unit: m}, {name: heading, unit: rad}, {name: speed, unit: m/s}]
controls: [{name: steer, unit: rad, min: -0.5, max: 0.5}, {name: pedal, unit: m/s^2, min: -2, max: 2}]
dynamics: {x: speed*cos(heading), y: speed*sin(heading), heading: speed*tan(steer)/wheelbase, speed: pedal}
