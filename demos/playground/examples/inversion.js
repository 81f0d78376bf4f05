const n = 96;
const a = (row, column) => Math.sin(row * 3 + column * 7) + (row === column ? n : 0);
const augmented = new Float32Array(2 * n * n).map((_, i) => {
  const [row, column] = [Math.floor(i / (2 * n)), i % (2 * n)];
  return column < n ? a(row, column) : Number(column - n === row);
});
const m = buffer(augmented);
const factors = buffer(Float32Array, n);
const inverse = buffer(Float32Array, n * n);

// Nothing waits until the read.
for (let pivot = 0; pivot < n; pivot++) {
  queue.launch(kernels.find_factors, n, m, factors, pivot);
  queue.launch(kernels.eliminate, [2 * n, n], m, factors, pivot);
}
queue.launch(kernels.scale, [n, n], m, inverse);
const result = await queue.read(inverse);

let worst = 0;
for (let row = 0; row < n; row++) {
  for (let column = 0; column < n; column++) {
    let sum = row === column ? -1 : 0;
    for (let k = 0; k < n; k++) sum += a(row, k) * result[k * n + column];
    worst = Math.max(worst, Math.abs(sum));
  }
}
print(`${2 * n + 1} launches. The corner of the inverse:\n`);
for (let row = 0; row < 8; row++) {
  print(...Array.from(result.subarray(row * n, row * n + 4), (x) => x.toExponential(2).padStart(9)));
}
print("\nLargest error in A x inverse:", worst.toExponential(1));
