name: harbour
plant: boat
rate: 20
body: [{at: [x, y], radius: 0.5}]
limits: {quay: 6 - abs(x), pier: 4 - abs(y)}
margin: 0.25
start: {x: [-4, -3], y: [-1, 1]}
time_limit: 40
obstacles: [{at: [1, 0], radius: 1}]
