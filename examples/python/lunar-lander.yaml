name: lunar-lander
description: >-
  Gymnasium's own LunarLander, kept clear of its hills, which rise up to 3.3 m above the landing pad, and of the sides
  of the screen. It starts at the top, after a random push.
plant: lander
rate: 50
limits: {hills: y - 3.3 - radius, sky: 16 - y, left: x + 10, right: 10 - x}
margin: 0.4
start: {y: 10, vx: [-4, 4], vy: [-4, 4]}
time_limit: 20
