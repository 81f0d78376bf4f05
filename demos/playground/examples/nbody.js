// Two galaxies pass close by each other.
const [count, group, size, dt] = [1024, 64, 384, 0.008];
const [start, speeds] = [[], []];
for (let i = 0; i < count; i++) {
  const side = i % 2 ? 1 : -1;
  const heavy = i < 2;
  const r = heavy ? 0 : 0.1 + 0.4 * Math.random();
  const angle = 2 * Math.PI * Math.random();
  const v = r * Math.sqrt(0.5 / (r * r + 0.002) ** 1.5);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  start.push(0.75 * side + r * cos, 0.3 * side + r * sin, side, heavy ? 0.5 : 0.02 / count);
  speeds.push(-0.3 * side - v * sin, 0.15 * side + v * cos);
}
const bodies = buffer(new Float32Array(start));
const velocities = buffer(new Float32Array(speeds));
const pixels = buffer(Uint8Array, 4 * size * size);

for (let frame = 0; frame < 100; frame++) {
  queue.launch(kernels.fade, size * size, pixels);
  for (let step = 0; step < 3; step++) {
    const range = { global: count, local: group };
    queue.launch(kernels.accelerate, range, bodies, velocities, { localBytes: 16 * group }, dt);
    queue.launch(kernels.drift, count, bodies, velocities, dt, pixels, size);
  }
  await show(pixels, size);
}
print(`${count} bodies, 300 steps`);
