// In scope: kernels, queue, buffer(), image(), show() and print().
const size = 512;
const pixels = buffer(Uint8Array, 4 * size * size);
const [centre, span, limit] = [[-0.7453, 0.1127], 0.0065, 600];
queue.launch(kernels.mandelbrot, [size, size], pixels, centre, span, limit);
await show(pixels, size);
