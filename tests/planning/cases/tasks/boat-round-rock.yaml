plant: boat
duration: 5
steps: 120
integrator: rk4
costs:
  - {name: arrive, weight: 20, final: "(x - 4)^2 + y^2 + vx^2 + vy^2"}
  - {name: rock, weight: 8, running: "exp(-((x - 2)^2 + (y - 0.1)^2)/0.3)"}
  - {name: effort, weight: 0.2, running: "sqrt(0.1 + fx^2 + fy^2)"}
starts:
  - {x: -0.227, y: -0.600}
  - {x: 0.133, y: -0.373}
  - {x: 0.262, y: -0.547}
