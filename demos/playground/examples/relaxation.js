// Heat spreads into a cube from hot patches on its faces.
const [n, size] = [34, 384];
const faces = new Float32Array(n ** 3).map((_, i) => {
  const [x, y] = [i % n, Math.floor(i / n) % n];
  return (y === n - 1 && x > 3 && x < 20) || (x === n - 1 && y > 4 && y < 14) ? 1 : 0;
});
let [old, next] = [buffer(faces), buffer(faces)];
const pixels = buffer(Uint8Array, 4 * size * size);
const inside = { global: [n - 2, n - 2, n - 2], offset: [1, 1, 1] };

for (let frame = 0; frame < 30; frame++) {
  for (let sweep = 0; sweep < 8; sweep++) {
    queue.launch(kernels.relax, inside, old, next, 0.8);
    [old, next] = [next, old];
  }
  queue.launch(kernels.paint, [size, size], old, n, pixels);
  await show(pixels, size);
}
const cube = await queue.read(old);
print("After 240 sweeps the centre is at", cube[(n * n + n + 1) * (n / 2)].toFixed(5));
