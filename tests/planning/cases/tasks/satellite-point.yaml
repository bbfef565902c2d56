plant: satellite
duration: 20
steps: 100
integrator: rk4
costs:
  - {name: point, weight: 1000, final: "a^2 + b^2 + c^2 + 10*(p^2 + q^2 + r^2)"}
  - {name: drift, weight: 1, running: "log(1 + a^2 + b^2 + c^2)"}
  - {name: fuel, weight: 0.01, running: "mx^2 + my^2 + mz^2"}
starts:
  - {a: -0.498, b: -0.535, c: -0.268, p: 0.063, r: -0.064}
  - {a: 0.114, b: 0.194, c: -0.179, p: 0.010, r: -0.087}
  - {a: -0.617, b: -0.412, c: 0.253, p: -0.014, r: -0.037}
