name: boat
parameters: {drag: 0.8}
states: [{name: x}, {name: y}, {name: vx}, {name: vy}]
controls: [{name: fx, min: -2, max: 2}, {name: fy, min: -2, max: 2}]
outputs: {speed: sqrt(vx^2 + vy^2 + 1e-4)}
dynamics: {x: vx, y: vy, vx: fx - drag*speed*vx + 0.3*sin(t), vy: fy - drag*speed*vy}
