name: ball-beam
states: [{name: r, unit: m}, {name: v, unit: m/s}, {name: tilt, unit: rad}, {name: w, unit: rad/s}]
controls: [{name: spin, unit: rad/s^2, min: -8, max: 8}]
dynamics: {r: v, v: (r*w^2 - 9.81*sin(tilt))/1.4, tilt: w, w: spin}
