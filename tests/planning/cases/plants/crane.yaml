name: crane
parameters: {rope: 1.5, g: 9.81}
states: [{name: x, unit: m}, {name: v, unit: m/s}, {name: swing, unit: rad}, {name: swing_rate, unit: rad/s}]
controls: [{name: push, unit: m/s^2, min: -1.5, max: 1.5}]
outputs: {load: x + rope*sin(swing)}
dynamics: {x: v, v: push, swing: swing_rate, swing_rate: -(g*sin(swing) + push*cos(swing))/rope}
