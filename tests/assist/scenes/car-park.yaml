name: car-park
plant: car
rate: 50
body: [{at: [x, y], radius: 1}, {at: [x + 2*cos(heading), y + 2*sin(heading)], radius: 1}]
limits: {fence: 15 - abs(x), hedge: 10 - abs(y)}
margin: 0.3
start: {x: [-8, -6], y: [-2, 2], heading: [-1, 1]}
time_limit: 30
obstacles: [{at: [3, 2], radius: 1.5}]
