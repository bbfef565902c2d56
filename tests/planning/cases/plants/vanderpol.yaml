name: vanderpol
parameters: {mu: 1}
states: [{name: x}, {name: v}]
controls: [{name: u, min: -0.75, max: 0.75}]
dynamics: {x: v, v: mu*(1 - x^2)*v - x + u}
