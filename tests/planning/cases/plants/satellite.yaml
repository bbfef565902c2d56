name: satellite
parameters: {ix: 120, iy: 200, iz: 260}
states: [{name: a}, {name: b}, {name: c}, {name: p, unit: rad/s}, {name: q, unit: rad/s}, {name: r, unit: rad/s}]
controls: [{name: mx, unit: N m}, {name: my, unit: N m}, {name: mz, unit: N m}]
outputs: {along: a*p + b*q + c*r}
dynamics:
  a: (p + b*r - c*q + a*along)/2
  b: (q + c*p - a*r + b*along)/2
  c: (r + a*q - b*p + c*along)/2
  p: (mx + (iy - iz)*q*r)/ix
  q: (my + (iz - ix)*p*r)/iy
  r: (mz + (ix - iy)*p*q)/iz
