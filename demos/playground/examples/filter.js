const size = 448;
const canvas = new OffscreenCanvas(size, size).getContext("2d");
canvas.fillStyle = "#1d2b4a";
canvas.fillRect(0, 0, size, size);
for (let i = 180; i > 0; i--) {
  const [r, angle] = [16 * Math.sqrt(i), 2.39996 * i];
  canvas.fillStyle = `hsl(${20 + 1.6 * i} 85% 60%)`;
  canvas.beginPath();
  canvas.arc(size / 2 + r * Math.cos(angle), size / 2 + r * Math.sin(angle), 6 + r / 22, 0, 7);
  canvas.fill();
}

const before = image({ size: [size, size], data: canvas.getImageData(0, 0, size, size).data });
const after = image({ size: [size, size] });
queue.launch(kernels.edges, [size, size], before, after);
await show(after, size);
